//! Videos, sounds and documents for the media tests, made by the programs that people use.

use std::{fs, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::api::{Api, Reply};

/// What a program writes to the file `out`. Its arguments are parted by spaces.
pub fn made_by(command: &str, out: &str) -> Vec<u8> {
    let (folder, mut words) = (TempDir::new().unwrap(), command.split_whitespace());
    let output = Command::new(words.next().unwrap()).args(words).arg(out).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    fs::read(folder.path().join(out)).unwrap()
}

/// A clip of one second of red, then one of blue. `options` go to FFmpeg.
pub fn red_then_blue(size: &str, options: &str) -> Vec<u8> {
    let colors = format!("color=red:s={size}:r=5:d=1[a];color=blue:s={size}:r=5:d=1[b];[a][b]concat");
    made_by(&format!("ffmpeg -filter_complex {colors} -pix_fmt yuv420p -preset ultrafast {options}"), "clip.mp4")
}

pub fn sound() -> Vec<u8> {
    made_by("ffmpeg -f lavfi -i sine=d=1", "sound.mp3")
}

/// A PDF with a page of each colour.
pub fn pdf(colors: &[[u8; 3]]) -> Vec<u8> {
    let kids: String = (0..colors.len()).map(|page| format!("{} 0 R ", 3 + 2 * page)).collect();
    let mut objects =
        vec!["<</Type/Catalog/Pages 2 0 R>>".into(), format!("<</Type/Pages/Kids[{kids}]/Count {}>>", colors.len())];
    for color in colors {
        let [red, green, blue] = color.map(|channel| f32::from(channel) / 255.0);
        let paint = format!("{red} {green} {blue} rg 0 0 160 90 re f");
        objects.push(format!("<</Type/Page/Parent 2 0 R/MediaBox[0 0 160 90]/Contents {} 0 R>>", objects.len() + 2));
        objects.push(format!("<</Length {}>>stream\n{paint}\nendstream", paint.len()));
    }
    pdf_of(&objects)
}

/// A small PDF whose second page draws a form that draws the next ten times, and so on, fifteen deep.
pub fn endless_pdf() -> Vec<u8> {
    let calls = "/Next Do ".repeat(10);
    let resources = |next: usize| format!("/Resources<</XObject<</Next {next} 0 R>>>>");
    let stream = |entries: &str, text: &str| format!("<<{entries}/Length {}>>stream\n{text}\nendstream", text.len());
    let form = |next, text| stream(&format!("/Subtype/Form/BBox[0 0 160 90]{}", resources(next)), text);
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        "<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2/MediaBox[0 0 160 90]>>".into(),
        "<</Type/Page/Parent 2 0 R>>".into(),
        format!("<</Type/Page/Parent 2 0 R/Contents 5 0 R{}>>", resources(6)),
        stream("", &calls),
    ];
    objects.extend((7..=21).map(|next| form(next, &calls)).chain([form(21, "")]));
    pdf_of(&objects)
}

fn pdf_of(objects: &[String]) -> Vec<u8> {
    let (mut file, mut table) = (String::from("%PDF-1.4\n"), String::from("0000000000 65535 f \n"));
    for (index, object) in objects.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{} 0 obj\n{object}\nendobj\n", index + 1);
    }
    let (count, start) = (objects.len() + 1, file.len());
    format!("{file}xref\n0 {count}\n{table}trailer\n<</Size {count}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF\n").into()
}

/// An item once its newest file is ready or has failed.
pub async fn ended(api: &Api, id: &str) -> Value {
    let is_processing = |item: &Value| item["state"] == "processing" || item["replacement"]["state"] == "processing";
    let look = async || {
        Some(api.get(&format!("/v1/media/{id}?waitSeconds=45")).await.ok()).filter(|item| !is_processing(item))
    };
    crate::app::eventually("a conversion", look).await
}

pub async fn replace(api: &Api, id: &str, file: Vec<u8>) -> Value {
    Reply::to(api.request(reqwest::Method::PUT, &format!("/v1/media/{id}/file")).body(file)).await.ok();
    ended(api, id).await
}

pub async fn preview(api: &Api, mut input: Value) -> image::RgbImage {
    input["width"] = json!(320);
    api.post("/v1/renders", input).await.image()
}

#[track_caller]
pub fn assert_near(found: [u8; 3], expected: [u8; 3]) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 12), "{found:?} is not {expected:?}");
}
