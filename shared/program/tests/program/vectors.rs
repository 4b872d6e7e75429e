//! The vectors that also test the web display's script. Their fractions are exact in binary, so results are too.

use placard_program::{Changeover, Flipbook, Keyframes, Loop, Motion, Pose, Timeline, WallTime};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn vectors() -> Value {
    serde_json::from_str(include_str!("../vectors.json")).unwrap()
}

fn parse<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn cases(section: &str) -> Vec<Value> {
    parse(&vectors()[section])
}

fn keyframes(name: &Value) -> Option<Keyframes> {
    name.as_str().map(|name| parse(&vectors()["keyframes"][name]))
}

#[test]
fn spans_in_timelines() {
    let timeline: Timeline = parse(&vectors()["timeline"]);
    for case in cases("spans") {
        let row = case["zone"].as_str().map_or(&timeline.spans, |zone| &timeline.zones[zone]);
        let expected = case["found"].as_object().map(|at| (&row[parse::<usize>(&at["span"])], parse(&at["loop"])));
        assert_eq!(timeline.at(row, parse(&case["nowMs"])), expected, "{}", case["case"]);
    }
}

#[test]
fn positions_in_loops() {
    for case in cases("loops") {
        let position = parse::<Loop>(&case["loop"]).position(parse(&case["nowMs"]));
        assert_eq!(json!(position), case["position"], "{}", case["case"]);
    }
}

#[test]
fn poses_and_when_they_next_change() {
    for case in cases("motions") {
        let motion = Motion::Keyframes(keyframes(&case["keyframes"]).unwrap());
        let elapsed_ms = parse(&case["elapsedMs"]);
        assert_eq!(motion.pose(elapsed_ms), parse::<Pose>(&case["pose"]), "{case}");
        assert_eq!(motion.next_change(elapsed_ms), case["nextChange"].as_f64(), "{case}");
    }
}

#[test]
fn scrolls_and_spins() {
    for case in cases("cycles") {
        let (motion, elapsed_ms): (Motion, _) = (parse(&case["motion"]), parse(&case["elapsedMs"]));
        let pose = Pose { dx: parse(&case["dx"]), dy: parse(&case["dy"]), ..Pose::REST };
        let found = (motion.pose(elapsed_ms), motion.turn(elapsed_ms), motion.next_change(elapsed_ms));
        assert_eq!(found, (pose, parse(&case["turn"]), case["nextChange"].as_f64()), "{}", case["case"]);
    }
}

#[test]
fn wall_times() {
    for case in cases("wallTimes") {
        let found = parse::<WallTime>(&case["shifts"]).at(parse(&case["nowMs"]));
        assert_eq!(found, (case["elapsedMs"].as_f64(), case["shiftsInMs"].as_f64()), "{}", case["case"]);
    }
}

#[test]
fn steps_in_flipbooks() {
    for case in cases("flipbooks") {
        let flipbook: Flipbook<String> = parse(&case["flipbook"]);
        let (step, next_change) = flipbook.step_at(parse(&case["elapsedMs"])).unzip();
        assert_eq!(json!(step.and_then(|step| flipbook.steps[step].frame)), case["frame"], "{}", case["case"]);
        assert_eq!(next_change.flatten(), case["nextChange"].as_f64(), "{}", case["case"]);
    }
}

#[test]
fn changeovers() {
    for case in cases("changeovers") {
        let (exit, entrance) = (keyframes(&case["exit"]), keyframes(&case["entrance"]));
        let expected = case["changeover"].as_object().map(|change| Changeover {
            old: parse(&change["old"]),
            new: parse(&change["new"]),
            old_on_top: parse(&change["oldOnTop"]),
        });
        let found = Changeover::at(exit.as_ref(), entrance.as_ref(), parse(&case["elapsedMs"]));
        assert_eq!(found, expected, "{}", case["case"]);
    }
}
