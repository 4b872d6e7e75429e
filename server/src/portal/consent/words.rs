//! Every word of the consent page, in English and German. `{}` stands for a name or a number.

use axum::http::{HeaderMap, header};

use crate::operation::{Area, Level};

pub struct Words {
    pub tag: &'static str,
    pub title: &'static str,
    pub heading: &'static str,
    pub published_by: &'static str,
    pub self_named: &'static str,
    pub organization: &'static str,
    pub location: &'static str,
    pub all_locations: &'static str,
    pub location_hint: &'static str,
    pub find_location: &'static str,
    pub search: &'static str,
    pub more_locations: &'static str,
    pub no_location_found: &'static str,
    pub level: &'static str,
    /// Each with its name and one sentence.
    pub levels: [(Level, &'static str, &'static str); 3],
    pub beyond_role: &'static str,
    pub area: &'static str,
    pub areas: [(Area, &'static str, &'static str); 5],
    pub returns_to_site: &'static str,
    pub returns_to_program: &'static str,
    pub allow: &'static str,
    pub deny: &'static str,
    pub signed_in_as: &'static str,
    pub no_area: &'static str,
    pub choice_is_gone: &'static str,
    pub refused: &'static str,
    pub unknown_app: &'static str,
    pub unknown_return: &'static str,
    pub faulty_request: &'static str,
    pub for_developers: &'static str,
    pub go_back_to: &'static str,
}

static ENGLISH: Words = Words {
    tag: "en",
    title: "Connect an app",
    heading: "Connect {} to Placard?",
    published_by: "The app's name comes from {}.",
    self_named: "The app chose this name itself. Allow it only if you have just asked it to connect.",
    organization: "Organization",
    location: "Location",
    all_locations: "All locations",
    location_hint: "The app reaches only the displays there and below. Content is shared by all locations.",
    find_location: "Name or number",
    search: "Search",
    more_locations: "The list leaves out {} more. Search to find them.",
    no_location_found: "No location matches.",
    level: "What it may do",
    levels: [
        (Level::Read, "Read", "It can look, and changes nothing."),
        (Level::Propose, "Propose", "It can make drafts, and a person approves every other change."),
        (Level::Manage, "Manage", "It can change what displays show, without asking."),
    ],
    beyond_role: "Your role does not allow this.",
    area: "In which areas",
    areas: [
        (Area::Scenes, "Scenes", "The designs that displays show, with their drafts and versions."),
        (Area::Programs, "Playlists & schedules", "What plays where and when, campaigns and emergency messages too."),
        (Area::Media, "Media", "The pictures, videos, documents and fonts in the library, and data sources."),
        (Area::Displays, "Displays & locations", "The screens, with their screenshots, commands and locations."),
        (Area::Reports, "Reports", "What has played, and how reliably the displays have run."),
    ],
    returns_to_site: "Your browser will then return to {}.",
    returns_to_program: "Your browser will then return to {}, a program on this device. Placard cannot tell which one.",
    allow: "Allow",
    deny: "Deny",
    signed_in_as: "Signed in as {}. You can disconnect the app at any time.",
    no_area: "Switch on at least one area.",
    choice_is_gone: "That organization or location is no longer available. Choose again.",
    refused: "This app cannot be connected",
    unknown_app: "Placard cannot tell which app is asking. Remove Placard from the app, and add it again.",
    unknown_return: "The app wants your browser sent to an address that it has not registered.",
    faulty_request: "The app's request is incomplete or wrong.",
    for_developers: "Details for the app's developers",
    go_back_to: "Return to {}",
};

static GERMAN: Words = Words {
    tag: "de",
    title: "App verbinden",
    heading: "{} mit Placard verbinden?",
    published_by: "Der Name der App stammt von {}.",
    self_named: "Die App hat diesen Namen selbst gewählt. Erlauben Sie den Zugriff nur, wenn Sie die Verbindung gerade \
                 selbst gestartet haben.",
    organization: "Organisation",
    location: "Standort",
    all_locations: "Alle Standorte",
    location_hint: "Die App erreicht nur die Bildschirme dort und an untergeordneten Standorten. Inhalte gelten für alle \
                    Standorte.",
    find_location: "Name, Nummer",
    search: "Suchen",
    more_locations: "In der Liste fehlen noch {}. Nutzen Sie die Suche.",
    no_location_found: "Kein Standort passt zur Suche.",
    level: "Was die App darf",
    levels: [
        (Level::Read, "Lesen", "Sie kann ansehen, aber nichts ändern."),
        (Level::Propose, "Vorschlagen", "Sie kann Entwürfe anlegen, jede andere Änderung gibt ein Mensch frei."),
        (Level::Manage, "Verwalten", "Sie kann ohne Rückfrage ändern, was die Bildschirme zeigen."),
    ],
    beyond_role: "Ihre Rolle erlaubt das nicht.",
    area: "In welchen Bereichen",
    areas: [
        (Area::Scenes, "Szenen", "Die Gestaltungen für die Bildschirme, mit Entwürfen und Versionen."),
        (Area::Programs, "Wiedergabelisten & Zeitpläne", "Was wo und wann läuft, auch Kampagnen und Notfallmeldungen."),
        (Area::Media, "Medien", "Die Bilder, Videos, Dokumente und Schriften der Mediathek sowie Datenquellen."),
        (Area::Displays, "Bildschirme & Standorte", "Die Geräte mit ihren Bildschirmfotos, Befehlen und Standorten."),
        (Area::Reports, "Berichte", "Was gelaufen ist und wie zuverlässig die Bildschirme waren."),
    ],
    returns_to_site: "Ihr Browser kehrt danach zu {} zurück.",
    returns_to_program: "Ihr Browser kehrt danach zu {} zurück, einem Programm auf diesem Gerät. Zu welchem, kann \
                         Placard nicht prüfen.",
    allow: "Erlauben",
    deny: "Ablehnen",
    signed_in_as: "Angemeldet als {}. Sie können die App jederzeit wieder trennen.",
    no_area: "Schalten Sie mindestens einen Bereich ein.",
    choice_is_gone: "Diese Organisation oder dieser Standort ist nicht mehr verfügbar. Wählen Sie erneut.",
    refused: "Diese App lässt sich nicht verbinden",
    unknown_app: "Placard kann nicht feststellen, welche App anfragt. Entfernen Sie Placard aus der App und fügen Sie es \
                  erneut hinzu.",
    unknown_return: "Die App will Ihren Browser an eine Adresse schicken, die sie nicht registriert hat.",
    faulty_request: "Die Anfrage der App ist unvollständig oder fehlerhaft.",
    for_developers: "Einzelheiten für die Entwickler der App (auf Englisch)",
    go_back_to: "Zurück zu {}",
};

impl Words {
    /// The first language that the app asks for, else the one that the browser likes best, else English.
    pub fn preferred(ui_locales: Option<&str>, headers: &HeaderMap) -> &'static Self {
        let accepted = headers.get(header::ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let mut ranges: Vec<(&str, f32)> =
            accepted.split(',').map(weighted).filter(|(_, weight)| *weight > 0.0).collect();
        ranges.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut tags = ui_locales.unwrap_or_default().split(' ').chain(ranges.into_iter().map(|(tag, _)| tag));
        let known = |tag: &str| {
            let language = tag.trim().split(['-', '_']).next()?;
            [&ENGLISH, &GERMAN].into_iter().find(|words| words.tag.eq_ignore_ascii_case(language))
        };
        tags.find_map(known).unwrap_or(&ENGLISH)
    }
}

/// Splits a range such as `de;q=0.8`.
fn weighted(range: &str) -> (&str, f32) {
    let (tag, weight) = range.split_once(';').unwrap_or((range, "q=1"));
    (tag, weight.trim().strip_prefix("q=").and_then(|weight| weight.parse().ok()).unwrap_or(0.0))
}
