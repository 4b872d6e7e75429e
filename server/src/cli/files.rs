//! `placard render` and `placard validate`, which work on files.

use std::{ffi::OsStr, fs, path::PathBuf, process::ExitCode};

use anyhow::{Context, bail, ensure};
use clap::Args;
use placard_render::{Composer, RendererChoice, local, preview};
use placard_scene::{Limits, Moment, Severity, Validation};

use crate::studio::{Format, Image};

const CACHE_BYTES: u64 = 256 << 20;

#[derive(Args)]
pub struct Render {
    /// The scene document. A `mediaId` in it may be a path relative to it
    #[arg(value_name = "SCENE.json")]
    scene: PathBuf,
    /// The picture to write: a .png or .jpg file
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// The picture's width in pixels [default: the canvas's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    width: Option<u32>,
    /// The time since the scene appeared, such as 300ms, which also picks the page or video frame; or an RFC 3339 time [default: once all has entered]
    #[arg(long, value_name = "TIME")]
    at: Option<Moment>,
    /// What draws
    #[arg(long, value_name = "auto|gpu|cpu", default_value = "auto")]
    renderer: RendererChoice,
}

impl Render {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let format = match self.output.extension().and_then(OsStr::to_str).map(str::to_lowercase).as_deref() {
            Some("png") | None => Format::Png,
            Some("jpg" | "jpeg") => Format::Jpeg,
            Some(other) => bail!("cannot write a .{other} file; name a .png or .jpg file"),
        };
        let scene = local::open(&self.scene)?;
        eprint!("{}", in_words(&scene.checked.validation));
        let Some(document) = scene.checked.document else { return Ok(ExitCode::FAILURE) };
        let (canvas, limit) = (document.canvas.size(), Limits::default().canvas_side);
        let size = self.width.map_or(canvas, |width| canvas.with_width(width));
        ensure!(
            size.width.max(size.height) <= limit,
            "{} by {} is past the limit of {limit} pixels a side",
            size.width,
            size.height
        );

        let now_ms = jiff::Timestamp::now().as_millisecond();
        let at_ms = self.at.map_or(now_ms, |at| at.time_ms(now_ms));
        let (composed, findings) =
            Composer::new(CACHE_BYTES).compose_checked(&document, scene.fonts, &scene.media, size, at_ms);
        eprint!("{}", in_words(&Validation { valid: true, findings }));
        composed.faults.iter().for_each(|fault| eprintln!("error: {fault}"));
        let image = Image::of(&self.renderer.draw(&preview(&composed.composition, self.at))?, format);
        fs::write(&self.output, image.bytes).with_context(|| format!("cannot write {}", self.output.display()))?;
        Ok(if composed.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

#[derive(Args)]
pub struct Validate {
    /// The scene document. A `mediaId` in it may be a path relative to it
    #[arg(value_name = "SCENE.json")]
    scene: PathBuf,
}

impl Validate {
    /// Prints the same answer as the `validate_scene` operation; for a person at a terminal, in words.
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let local::LocalDocument { checked, media, fonts } = local::open(&self.scene)?;
        let (mut validation, now_ms) = (checked.validation, jiff::Timestamp::now().as_millisecond());
        if let Some(document) = &checked.document {
            validation.findings.extend(Composer::new(CACHE_BYTES).check(document, fonts, &media, now_ms));
        }
        if std::io::IsTerminal::is_terminal(&std::io::stdout()) {
            let verdict = if validation.valid { "valid" } else { "not valid" };
            println!("{}{} is {verdict}.", in_words(&validation), self.scene.display());
        } else {
            println!("{}", serde_json::to_string_pretty(&validation)?);
        }
        Ok(if validation.valid { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn in_words(validation: &Validation) -> String {
    let lines = validation.findings.iter().map(|finding| {
        let level = if finding.severity == Severity::Blocking { "error" } else { "warning" };
        format!("{level}[{:?}] at {}: {}\n  {}\n", finding.r#type, finding.path, finding.message, finding.hint)
    });
    lines.collect()
}
