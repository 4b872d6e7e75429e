//! The document widget: which page shows when, how sharp it is, and what it costs.

use placard_render::{Composition, Frame, cpu, export, export_faults, import, merge_stills};
use placard_scene::{Rect, Size};
use serde_json::{Value, json};

use crate::{inputs::*, scenes::*};

const WIDE: &str = "/MediaBox [0 0 600 400]";

fn filled(color: &str) -> String {
    format!("{color} rg 0 0 9000 9000 re f")
}

/// A folder with `a.pdf`, whose pages are red, lime, blue, red and so on.
fn colored(count: usize) -> Folder {
    let folder = Folder::new();
    let pages: Vec<_> = (0..count).map(|page| (WIDE, filled(["1 0 0", "0 1 0", "0 0 1"][page % 3]))).collect();
    folder.write("a.pdf", pdf(&pages));
    folder
}

fn pages(config: Value) -> Value {
    scene("black", &[widget("document", [0, 0, 300, 200], with(json!({ "mediaId": "a.pdf" }), config))])
}

/// Which frames are in memory.
fn held(composition: &Composition) -> Vec<usize> {
    let frames = &composition.flipbooks()[0].frames;
    (0..frames.len()).filter(|frame| frames[*frame].is_held()).collect()
}

#[test]
fn three_pages_at_five_seconds_start_at_the_first_and_last_fifteen() {
    let composition = merge_stills(colored(3).compose(&pages(json!({ "secondsPerPage": 5 }))));
    for (at, color, wait) in
        [(0, RED, 5000), (4999, RED, 1), (5000, LIME, 5000), (14_999, BLUE, 1), (15_000, RED, 5000)]
    {
        assert!(shown(&composition, at).pixels().iter().all(|pixel| *pixel == color), "{at}");
        assert_eq!(Frame::at(&composition, at as f64).next_change_ms, Some(wait.into()));
    }
    assert_eq!(pixel(&cpu::draw(&placard_render::preview(&composition, None)), 5, 5), RED);
}

#[test]
fn chosen_pages_show_in_their_order_and_a_single_one_is_still() {
    let folder = colored(3);
    let two = folder.compose(&pages(json!({ "pages": "3, 2, 8-" })));
    assert_eq!([0, 10_000, 20_000].map(|at| pixel(&shown(&two, at), 5, 5)), [BLUE, LIME, BLUE]);
    let one = Frame::at(&folder.compose(&pages(json!({ "pages": 2 }))), 0.0);
    assert_eq!((pixel(&cpu::draw(&one), 5, 5), one.next_change_ms), (LIME, None));
    assert_eq!(
        folder.compose_at(&pages(json!({ "pages": "4-6" })), Size::new(300, 200)).faults,
        ["The widget document is left out: `pages` is 4-6, but its document ends at page 3"]
    );
}

#[test]
fn a_page_is_painted_at_the_screens_own_size() {
    // Each line is one pixel wide at 3840, and far less than one of the page's own points.
    let lines: String = (0..50).map(|line| format!("{} 0 0.15625 400 re ", f64::from(line) * 0.3125)).collect();
    let folder = Folder::new();
    folder.write("a.pdf", pdf(&[(WIDE, lines + "f BT /F 90 Tf 100 100 Td (Menu) Tj ET")]));
    let drawn = shown(&folder.compose_at(&pages(json!({})), Size::new(3840, 2560)).composition, 0);
    assert_eq!(drawn.row(9)[..100], [BLACK, WHITE].repeat(50));
    assert!(drawn.row(1800)[640..].iter().filter(|pixel| **pixel == BLACK).count() > 200, "the word is missing");
}

#[test]
fn each_page_is_fitted_by_its_own_shape() {
    let folder = Folder::new();
    let half = "1 0 0 rg 0 0 300 400 re f".to_owned();
    folder.write("a.pdf", pdf(&[(WIDE, half.clone()), ("/MediaBox [0 0 600 400] /Rotate 90", half)]));
    let turned = |fit| shown(&folder.compose(&pages(json!({ "fit": fit }))), 10_000);
    let (contained, covering, blurred) = (turned("contain"), turned("cover"), turned("blur-fill"));
    assert_eq!(ink(&contained), Rect::new(83.0, 0.0, 134.0, 200.0));
    assert_eq!([(150, 50), (150, 150)].map(|(x, y)| pixel(&contained, x, y)), [RED, WHITE]);
    assert_eq!([(0, 0), (299, 199)].map(|(x, y)| pixel(&covering, x, y)), [RED, WHITE]);
    assert_eq!(
        [(150, 5), (5, 5), (295, 195)].map(|(x, y)| pixel(&blurred, x, y)),
        [RED, [204, 0, 0, 255], [204, 204, 204, 255]]
    );
}

#[test]
fn a_thousand_pages_cost_only_those_that_are_due() {
    let composed = colored(1000).compose_at(&pages(json!({ "secondsPerPage": 1 })), Size::new(1920, 1280));
    assert_eq!(held(&composed.composition), [0_usize; 0]);
    let composition = merge_stills(composed.composition);
    assert_eq!(held(&composition), [0]);
    for (page, color, kept) in
        [(1, LIME, vec![0, 1, 2]), (2, BLUE, vec![0, 2, 3]), (700, LIME, vec![0, 700, 701]), (999, RED, vec![0, 999])]
    {
        assert_eq!(pixel(&cpu::draw(&Frame::at(&composition, f64::from(page) * 1000.0)), 5, 5), color);
        assert_eq!(held(&composition), kept);
    }
}

#[test]
fn exported_pages_come_back_the_same_and_are_decoded_when_due() {
    let title = widget("text", [0, 0, 300, 60], json!({ "content": "Menu" }));
    let mut scene = pages(json!({}));
    scene["widgets"].as_array_mut().unwrap().push(title);
    let composition = merge_stills(colored(60).compose(&scene));
    assert_eq!(export_faults(&composition), Vec::<String>::new());
    let imported = import(&export(composition.clone())).unwrap();
    assert_eq!((held(&composition), held(&imported)), (vec![0, 59], vec![]));
    for at in [0, 10_000, 590_000] {
        assert!(
            crate::tolerance::Difference::between(&shown(&imported, at), &shown(&composition, at))
                .unwrap()
                .is_tolerable()
        );
    }
}

#[test]
fn an_export_past_its_limit_is_cut_short_and_says_so() {
    let folder = colored(1000);
    let large = folder.compose_at(&pages(json!({ "fit": "fill" })), Size::new(1620, 1080)).composition;
    let [fault] = &export_faults(&large)[..] else { panic!() };
    assert!(fault.contains("first 237 of 1000 pages") && fault.contains("200 at 1920 by 1080"), "{fault}");
    assert_eq!(held(&large), [0_usize; 0]);

    let tiny = colored(50).compose_at(&pages(json!({ "pages": "1-,".repeat(41) })), Size::new(6, 4)).composition;
    let exported = export(tiny);
    assert_eq!((exported.flipbooks()[0].frames.len(), exported.flipbooks()[0].steps.len()), (2000, 2000));
}

#[test]
fn a_password_and_a_missing_end_are_named() {
    let folder = colored(3);
    folder.run("qpdf --encrypt secret owner 256 -- a.pdf locked.pdf");
    folder.run("qpdf --linearize a.pdf linear.pdf");
    for name in ["a", "linear"] {
        let whole = std::fs::read(folder.path(&format!("{name}.pdf"))).unwrap();
        folder.write(&format!("cut-{name}.pdf"), &whole[..whole.len() * 2 / 3]);
    }
    for (name, cause) in [("locked.pdf", "password"), ("cut-a.pdf", "cut off"), ("cut-linear.pdf", "cut off")] {
        let findings = folder.open(&pages(json!({ "mediaId": name }))).checked.validation.findings;
        assert!(findings.len() == 1 && findings[0].message.contains(cause), "{name}: {findings:?}");
    }
    assert_eq!(pixel(&shown(&folder.compose(&pages(json!({ "mediaId": "linear.pdf" }))), 10_000), 5, 5), LIME);
}
