// Proof of play, against what is seen from outside the screen.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { videoFile } from "../support/media.mjs";
import { until } from "../support/wait.mjs";
import { rig } from "./rig.mjs";
import { BLUE, box, document, film, GREEN, photo, plain, png, RED, widget, YELLOW } from "./scenes.mjs";
import { BLACK, site } from "./site.mjs";

/** The scenes' own background is green. */
const WHEAT = [245, 222, 179];

/** Counts how often one pixel takes each colour, and for how many milliseconds. */
function watch(read) {
  const seen = { plays: {}, ms: {}, color: undefined };
  let then = performance.now();
  const timer = setInterval(() => {
    const [color, now] = [String(read()), performance.now()];
    seen.ms[seen.color] = (seen.ms[seen.color] ?? 0) + now - then;
    if (color !== seen.color) seen.plays[color] = (seen.plays[color] ?? 0) + 1;
    [seen.color, then] = [color, now];
  }, 2);
  return Object.assign(seen, { stop: () => clearInterval(timer) });
}

/** The sum of one count over the last of each tally, whatever size its content was shown at. */
function total(tallies, count, contentIds) {
  const last = new Map(tallies.map((tally) => [[tally.run, tally.hourMs, tally.contentId].join(), tally]));
  return [...last.values()].filter((it) => contentIds.includes(it.contentId.split("#")[0])).reduce((sum, it) => sum + it[count], 0);
}

test("plays counted from outside equal the report, across a disconnection and a kill of either side", async (t) => {
  const { server, post, plain, publish, display, owned } = await site(t);
  const colors = [RED, WHEAT, YELLOW];
  const ids = await Promise.all(colors.map(plain));
  // The standby card would fade out over the first item.
  const own = await display({ contentId: await plain(BLACK) }, { stalls: () => false });
  await own.turns(BLACK);
  const seen = owned(watch(own.corner));
  const items = ids.map((contentId, index) => ({ contentId, durationSeconds: 2, fullscreen: index === 2 }));
  const { id: playlistId } = await post("playlists", { name: "Promos", items });
  const layout = await publish(document([box([0, 0, 640, 360], BLUE), widget("playlist", [0, 0, 320, 180], { playlistId })]));
  await post("programs", { target: own.target, contentId: layout });

  const outside = () => colors.map((color) => seen.plays[color] ?? 0);
  const sum = (numbers) => numbers.reduce((a, b) => a + b);
  async function more(turns) {
    const goal = sum(outside()) + turns;
    await until(`${turns} more turns`, () => sum(outside()) >= goal, { everyMs: 5 });
  }
  const saved = () => readFileSync(join(own.state, "plays.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
  await more(2);
  own.line.cut();
  await more(2);
  await until("the last play to be saved", () => total(saved(), "plays", ids) === sum(outside()), { everyMs: 5 });
  await own.reboot();
  await more(2);
  own.line.cut(false);
  await own.player.logged(/connected to/);
  await more(1);
  await server.stop("SIGKILL");
  await more(1);
  await server.start();
  await until("the player to be back", () => own.player.stderr().match(/connected to/g).length > 1);
  await more(1);
  await post("commands", { target: own.target, command: "screen_off" });
  await own.turns(BLACK);

  const report = async () => {
    const { items } = await server.call("GET", "/v1/reports/plays");
    return [...ids, layout].map((id) => items.find((row) => row.id === id));
  };
  const rows = await until("the report to catch up", async () => {
    const rows = await report();
    assert.deepEqual(rows.map((row) => row.plays), [...outside(), 2]);
    const seconds = [...colors.map((color) => seen.ms[color]), seen.ms[RED] + seen.ms[WHEAT]].map((ms) => ms / 1000);
    assert.ok(rows.every((row, index) => Math.abs(row.seconds - seconds[index]) < 2), `${JSON.stringify(rows)} for ${seconds}`);
    return rows;
  });
  t.diagnostic(`plays and seconds: ${rows.map((row) => `${row.plays}, ${row.seconds}`).join("; ")}`);
  await until("the first run's tallies to be settled", () => new Set(saved().map((tally) => tally.run)).size === 1);
});

test("a lone video counts a play for each time round, and a missing or broken item a skip or a failure", async (t) => {
  const { mock, start } = await rig(t);
  start();
  const count = (name, contentId) => total(mock.checkIns.flatMap(({ plays }) => plays), name, [contentId]);
  await mock.shows(mock.play({ med_1: film(mock.blob(videoFile(RED, 1)), { config: { loop: true } }) }));
  await until("three times round", async () => (await mock.screenshot(), count("plays", "med_1") >= 3));
  assert.ok(count("plays", "med_1") <= count("shownMs", "med_1") / 1000 + 2);

  const absent = { ...mock.blob(png(GREEN)), hash: "0".repeat(64) };
  const sources = { scn_1: plain(BLUE), scn_2: photo(absent), scn_3: plain(YELLOW), scn_4: photo(mock.blob(Buffer.from("no"))) };
  mock.play(sources, { durationMs: 500 });
  await until("two rounds", () => count("skips", "scn_2") >= 2 && count("failures", "scn_4") >= 2);
  assert.deepEqual([count("plays", "scn_2"), count("failures", "scn_2"), count("plays", "scn_4"), count("skips", "scn_1")], [0, 0, 0, 0]);
});
