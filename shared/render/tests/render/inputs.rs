//! Makes PDFs, GIFs and videos in a folder, and opens scenes that name them by path.

use std::{fmt::Write, fs, path::PathBuf, process::Command};

use placard_render::{Bitmap, Composed, Composer, Composition, Pixel, cpu, local, preview};
use placard_scene::{Moment, Size};
use serde_json::Value;
use tempfile::TempDir;

use crate::scenes::pixel;

pub const RED: Pixel = [255, 0, 0, 255];
pub const LIME: Pixel = [0, 255, 0, 255];
pub const BLUE: Pixel = [0, 0, 255, 255];
pub const BLACK: Pixel = [0, 0, 0, 255];
pub const WHITE: Pixel = [255; 4];

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Runs a command line, whose arguments hold no spaces, in the folder.
    pub fn run(&self, line: &str) {
        let mut words = line.split_whitespace();
        let status = Command::new(words.next().unwrap()).args(words).current_dir(&self.0).status();
        assert!(status.is_ok_and(|status| status.success()), "{line}");
    }

    /// A clip of three seconds, one each of red, lime and blue, whose left quarter is white.
    pub fn clip(&self, name: &str, Size { width, height }: Size) {
        let colors =
            ["red", "lime", "blue"].map(|color| format!("color={color}:s={width}x{height}:r=10:d=1[{color}];"));
        let graph = colors.concat() + "[red][lime][blue]concat=n=3,drawbox=w=iw/4:h=ih:c=white:t=fill";
        self.run(&format!("ffmpeg -v error -filter_complex {graph} -pix_fmt yuv420p -preset ultrafast -f mp4 {name}"));
    }

    pub fn open(&self, scene: &Value) -> local::LocalDocument {
        self.write("scene.json", scene.to_string());
        local::open(&self.path("scene.json")).unwrap()
    }

    pub fn compose_at(&self, scene: &Value, size: Size) -> Composed {
        let local::LocalDocument { checked, media, fonts } = self.open(scene);
        let document = checked.document.unwrap_or_else(|| panic!("{:?}", checked.validation));
        Composer::new(0).compose(&document, fonts, &media, size, 0)
    }

    /// A scene of 300 by 200 that has no faults.
    pub fn compose(&self, scene: &Value) -> Composition {
        let Composed { composition, faults } = self.compose_at(scene, Size::new(300, 200));
        assert_eq!(faults, Vec::<String>::new());
        composition
    }
}

/// A PDF from each page's attributes and drawing operators. `/F` is Helvetica.
pub fn pdf(pages: &[(&str, String)]) -> String {
    let kids: Vec<_> = (0..pages.len()).map(|page| format!("{} 0 R", 3 + 2 * page)).collect();
    let font = "/Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> >>";
    let mut objects = vec![
        "<</Type /Catalog /Pages 2 0 R>>".to_owned(),
        format!("<</Type /Pages /Count {} /Kids [{}]>>", pages.len(), kids.join(" ")),
    ];
    for (attributes, drawing) in pages {
        objects.push(format!("<</Type /Page /Parent 2 0 R {attributes} {font} /Contents {} 0 R>>", objects.len() + 2));
        objects.push(format!("<</Length {}>>\nstream\n{drawing}\nendstream", drawing.len()));
    }
    let (mut file, mut table, count) = ("%PDF-1.4\n".to_owned(), String::new(), objects.len() + 1);
    for (number, object) in (1..).zip(objects) {
        writeln!(table, "{:010} 00000 n ", file.len()).unwrap();
        writeln!(file, "{number} 0 obj\n{object}\nendobj").unwrap();
    }
    let trailer = format!("trailer\n<</Size {count} /Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", file.len());
    format!("{file}xref\n0 {count}\n0000000000 65535 f \n{table}{trailer}")
}

/// The preview this long after the scene appeared.
pub fn shown(composition: &Composition, elapsed_ms: u64) -> Bitmap {
    cpu::draw(&preview(composition, Some(Moment::After(elapsed_ms))))
}

/// Allows for what video compression does to a flat colour.
#[track_caller]
pub fn assert_near(bitmap: &Bitmap, (x, y): (usize, usize), expected: Pixel) {
    let found = pixel(bitmap, x, y);
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 8), "({x}, {y}) is {found:?}, not {expected:?}");
}
