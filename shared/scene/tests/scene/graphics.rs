//! The graphics' tables agree with each other, and a search puts the right graphic first.

use placard_scene::graphics::{all, categories, outline, search};

fn ids(query: &str, category: Option<&str>) -> Vec<&'static str> {
    search(query, category).iter().map(|graphic| graphic.id).collect()
}

#[track_caller]
fn assert_first(cases: &[(&str, &str)]) {
    let wrong: Vec<_> = cases
        .iter()
        .filter_map(|(query, expected)| {
            let found = ids(query, None);
            (found.first() != Some(expected)).then(|| format!("{query}: {:?}", &found[..found.len().min(5)]))
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_graphic_has_an_outline_and_a_category() {
    assert!(all().len() >= 1500);
    assert!(all().is_sorted_by(|a, b| a.id < b.id));
    for graphic in all() {
        assert!(outline(graphic.id).is_some_and(|markup| markup.starts_with('<')), "{}", graphic.id);
        assert!(!graphic.categories.is_empty(), "{}", graphic.id);
    }
    assert_eq!(outline("no-such-graphic"), None);
}

#[test]
fn the_sign_words_belong_to_graphics_that_exist() {
    let tables = [
        include_str!("../../../../assets/graphics/signs.tsv"),
        include_str!("../../../../assets/graphics/keywords-de.tsv"),
    ];
    let [english, german] =
        tables.map(|table| table.lines().filter_map(|row| row.split('\t').next()).collect::<Vec<_>>());
    assert!(german.len() >= 400);
    assert_eq!(english, german);
    for id in german {
        assert!(outline(id).is_some(), "{id}");
    }
}

#[test]
fn the_four_plain_arrows_come_before_all_others() {
    for query in ["arrow", "Arrows", "pfeil", "PFEILE"] {
        let mut first = ids(query, None)[..4].to_vec();
        first.sort_unstable();
        assert_eq!(first, ["arrow-down", "arrow-left", "arrow-right", "arrow-up"], "{query}");
    }
}

#[test]
fn english_sign_words_find_their_graphic() {
    assert_first(&[
        ("coffee", "coffee"),
        ("WC", "toilet"),
        ("restroom", "toilet"),
        ("exit", "log-out"),
        ("entrance", "log-in"),
        ("lift", "elevator"),
        ("stairs", "stairs-arrow-up-right"),
        ("parking", "square-letter-p"),
        ("reception", "concierge-bell"),
        ("wheelchair", "person-wheelchair"),
        ("warning", "triangle-exclamation-point"),
        ("restaurant", "utensils"),
        ("train", "train-front"),
        ("rain", "cloud-rain"),
        ("gym", "dumbbell"),
        ("sale", "badge-percent"),
        ("Café", "coffee"),
        ("Wi-Fi", "wifi"),
    ]);
}

#[test]
fn german_words_find_their_graphic() {
    assert_first(&[
        ("kaffee", "coffee"),
        ("Aufzug", "elevator"),
        ("Notausgang", "log-out"),
        ("Parkplatz", "square-letter-p"),
        ("Rollstuhl", "person-wheelchair"),
        ("Fahrrad", "person-cycling"),
        ("WLAN", "wifi"),
        ("Kuchen", "cake-slice"),
        ("Küche", "chef-hat"),
        ("Damentoilette", "toilet"),
    ]);
}

#[test]
fn umlauts_may_be_typed_in_any_way() {
    for query in ["Feuerlöscher", "FEUERLÖSCHER", "feuerloescher", "feuerloscher", "Feuerlo\u{308}scher"] {
        assert_first(&[(query, "fire-extinguisher")]);
    }
    assert_first(&[("Tuer", "door-open"), ("strassenbahn", "tram-front"), ("fruhstuck", "croissant")]);
}

#[test]
fn plurals_and_unfinished_words_are_understood() {
    assert_first(&[
        ("toilets", "toilet"),
        ("buses", "bus"),
        ("batteries", "battery"),
        ("Toiletten", "toilet"),
        ("Aufzüge", "elevator"),
        ("Fahrräder", "person-cycling"),
        ("umbre", "umbrella"),
    ]);
}

#[test]
fn several_words_narrow_the_search() {
    assert_first(&[
        ("right arrow", "arrow-right"),
        ("arrow pointing to the left", "arrow-left"),
        ("Pfeil nach rechts", "arrow-right"),
        ("pfeil links oben", "arrow-up-left"),
        ("stairs down", "stairs-arrow-down-left"),
        ("no smoking", "cigarette-off"),
        ("no parking sign", "circle-letter-p-off"),
        ("no camera", "camera-off"),
        ("first aid", "cross"),
        ("Erste Hilfe", "cross"),
        ("gluten free", "wheat-off"),
        ("coffee cup icon", "coffee"),
        ("coffee xyzzy", "coffee"),
    ]);
}

#[test]
fn an_id_or_a_former_id_finds_its_own_graphic() {
    assert_first(&[
        ("a-arrow-down", "a-arrow-down"),
        ("arrow-right-left", "arrow-right-left"),
        ("ArrowUpRight", "arrow-up-right"),
        ("menu", "menu"),
        ("triangle-alert", "triangle-exclamation-point"),
        ("circle-parking", "circle-letter-p"),
        ("home", "house"),
    ]);
}

#[test]
fn a_category_limits_the_results() {
    assert!(categories().contains(&"wayfinding"));
    assert_eq!(ids("ice", Some("Weather"))[0], "snowflake");
    assert!(ids("ice", Some("food-beverage"))[0].starts_with("ice-cream"));
    assert_eq!(ids("coffee", Some("weather")), [""; 0]);
}

#[test]
fn an_empty_query_lists_all_and_nonsense_lists_none() {
    let everything = ids(" ", None);
    let place = |id| everything.iter().position(|found| *found == id);
    assert_eq!(everything.len(), all().len());
    assert!(place("wifi") < place("a-arrow-down"));
    for query in ["xyzzy", "?!", "咖啡"] {
        assert_eq!(ids(query, None), [""; 0], "{query}");
    }
}
