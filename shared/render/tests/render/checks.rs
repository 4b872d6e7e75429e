//! Design checks. Each has scenes that trip it and near misses that do not, and each hint's values mend its scene.

mod apps;
mod contrast;
mod cover;
mod fit;
mod scene_wide;
mod supplies;

use placard_render::{Bitmap, Composer, Pixel, encode, local::LocalDocument};
use placard_scene::{Finding, FindingType, Size};
use serde_json::{Value, json};

use crate::{
    inputs::Folder,
    scenes::{widget, with},
};

/// A Wednesday in May.
const NOW_MS: i64 = 1_903_856_400_000;

fn full_hd(background: &str, widgets: &[Value]) -> Value {
    json!({ "canvas": { "width": 1920, "height": 1080, "backgroundColor": background }, "widgets": widgets })
}

fn text(frame: [i32; 4], content: &str, config: Value) -> Value {
    widget("text", frame, with(json!({ "content": content }), config))
}

fn panel(frame: [i32; 4], fill: &str) -> Value {
    widget("shape", frame, json!({ "shape": "rect", "fill": fill }))
}

fn photo(frame: [i32; 4], name: &str) -> Value {
    widget("image", frame, json!({ "mediaId": name, "fit": "cover" }))
}

impl Folder {
    fn picture(&self, name: &str, (width, height): (usize, usize), pixel: impl Fn(usize, usize) -> Pixel) {
        let pixels = (0..width * height).map(|at| pixel(at % width, at / width)).collect();
        self.write(name, encode::png(&Bitmap::new(Size::new(width as u32, height as u32), pixels)));
    }

    /// A scene's design findings, which previews of any width must report alike.
    #[track_caller]
    fn findings(&self, scene: &Value) -> Vec<Finding> {
        let LocalDocument { checked, media, fonts } = self.open(scene);
        let document = checked.document.unwrap_or_else(|| panic!("{:?}", checked.validation));
        let composer = Composer::new(64 << 20);
        let findings = composer.check(&document, fonts, &media, NOW_MS);
        for width in [37, 1111] {
            let size = document.canvas.size().with_width(width);
            assert_eq!(composer.compose_checked(&document, fonts, &media, size, NOW_MS).1, findings, "at {width}");
        }
        findings
    }

    #[track_caller]
    fn assert_clean(&self, scene: &Value) {
        assert_eq!(self.findings(scene), [], "{scene}");
    }

    /// The scene's only finding, which must be of this kind.
    #[track_caller]
    fn only(&self, scene: &Value, kind: FindingType) -> Finding {
        let mut findings = self.findings(scene);
        assert!(matches!(&findings[..], [only] if only.r#type == kind), "{findings:#?} in {scene}");
        findings.remove(0)
    }

    /// The same, and each set of values in its hint leaves the scene with no finding at all.
    #[track_caller]
    fn mended(&self, scene: &Value, kind: FindingType) -> Finding {
        let finding = self.only(scene, kind);
        let remedies = remedies(scene, &finding);
        assert!(!remedies.is_empty(), "{finding:?} gives no value");
        for mended in remedies {
            assert_eq!(self.findings(&mended), [], "after {finding:#?}, in {mended}");
        }
        finding
    }
}

/// The scene with each alternative of a hint applied, such as "Set `fontSize` to 24 and `frame.h` to 29, or …".
fn remedies(scene: &Value, finding: &Finding) -> Vec<Value> {
    let index: usize = finding.path.split('/').nth(2).unwrap().parse().unwrap();
    let apply = |alternative: &str| {
        let mut scene = scene.clone();
        let pieces: Vec<_> = alternative.split('`').skip(1).collect();
        for pair in pieces.chunks(2) {
            let value = pair[1].strip_prefix(" to ").unwrap().split([' ', ',']).next().unwrap().trim_end_matches('.');
            let widget = &mut scene["widgets"][index];
            *match pair[0].split_once('.') {
                Some((frame, side)) => &mut widget[frame][side],
                None if ["zIndex", "opacity"].contains(&pair[0]) => &mut widget[pair[0]],
                None => &mut widget["config"][pair[0]],
            } = serde_json::from_str(value).unwrap();
        }
        scene
    };
    finding.hint.split(", or ").filter(|alternative| alternative.contains("` to ")).map(apply).collect()
}

#[track_caller]
fn assert_says(sentence: &str, words: &str) {
    assert!(sentence.contains(words), "\"{sentence}\" lacks \"{words}\"");
}
