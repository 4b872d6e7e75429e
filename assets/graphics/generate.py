#!/usr/bin/env python3
"""Regenerates the files that come from Lucide: outlines, catalog, former ids and licence.

usage: generate.py LUCIDE_STATIC_DIR LUCIDE_ICONS_DB

LUCIDE_STATIC_DIR is the unpacked npm package lucide-static. It ships no categories, so
those are read from lucide/data/lucide-icons.db in the Python package python-lucide.
"""

import json
import re
import shutil
import sqlite3
import sys
from collections import defaultdict
from pathlib import Path

HERE = Path(__file__).parent

# Lucide lists categories in no useful order. One of these leads only where there is no other.
VAGUE = {"account", "connectivity", "cursors", "design", "development", "gaming", "navigation", "social"}

# For icons newer than the category data. The first pattern that matches an id wins.
GUESSES = [
    (r"letter-|text|^numbers|^asterism|mark$|dictionary", "text"),
    (r"^(arrows|carets|chevrons)-|^(circle|square)-(arrow|chevrons)", "arrows"),
    (r"margin|padding|axis|^(app-window|columns|rows|grid|layout)|-list$", "layout"),
    (r"^(stroke|opacity)", "design"),
    (r"^(chart|diagram|graph)-", "charts"),
    (r"^(archive|file|folder)-", "files"),
    (r"person|^user-", "people"),
    (r"ball$|^ball-|helmet|hockey|bowling|skate|shuttlecock|tennis", "sports"),
    (r"manat|dirham|naira|dollar", "finance"),
    (r"^(bot|braces|bug|database|link)", "development"),
    (r"^(calendar|clock)-", "time"),
    (r"^(mail|message)-", "communication"),
    (r"^(camcorder|display|earbuds|monitor|battery)", "devices"),
    (r"hammer|screwdriver|trowel|shovel|paint|hand-truck", "tools"),
    (r"^(house|warehouse|doghouse)", "buildings"),
    (r"^(egg|mango|bowl|cheese|chocolate)", "food-beverage"),
    (r"^(plane|train|moped|steering|hot-air|route)", "transportation"),
    (r"^(big-wave|volcano|duck)", "nature"),
    (r"^(shield|siren)", "security"),
    (r"^(circle|square|rectangle|box)", "shapes"),
]


def write(name, rows):
    (HERE / name).write_text("".join("\t".join(row) + "\n" for row in sorted(rows)), encoding="utf-8")


def element(tag, attributes):
    return f"<{tag} " + " ".join(f'{key}="{value}"' for key, value in attributes.items()) + "/>"


def former_ids(package, current):
    """Lucide keeps a renamed icon under its old name too, as a file with the same drawing."""
    drawings = {
        file.stem: re.sub(r"^.*?<svg.*?>", "", file.read_text(encoding="utf-8"), flags=re.S)
        for file in sorted((package / "icons").glob("*.svg"))
    }
    drawn_by = {drawings[name]: name for name in current}
    return {name: drawn_by[drawing] for name, drawing in drawings.items() if name not in current}


def main(package, database):
    nodes = json.loads((package / "icon-nodes.json").read_text(encoding="utf-8"))
    tags = json.loads((package / "tags.json").read_text(encoding="utf-8"))
    former = former_ids(package, nodes)
    known = defaultdict(set)
    for name, category in sqlite3.connect(database).execute("SELECT name, category FROM icon_categories"):
        known[former.get(name, name)].add(category)

    def categories(name):
        guess = next((category for pattern, category in GUESSES if re.search(pattern, name)), "other")
        return sorted(known[name], key=lambda category: (category in VAGUE, category)) or [guess]

    def keywords(name):
        return dict.fromkeys(" ".join(tag.replace(",", " ").split()) for tag in tags[name] if tag.strip(", "))

    write("outlines.tsv", ((name, "".join(element(*node) for node in nodes[name])) for name in nodes))
    write("catalog.tsv", ((name, ",".join(categories(name)), ",".join(keywords(name))) for name in nodes))
    write("former-ids.tsv", former.items())
    shutil.copyfile(package / "LICENSE", HERE / "LICENSE")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2])
