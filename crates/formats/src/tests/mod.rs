//! Tests that cut across the formats, and what they share.

mod arrays;
mod cases;
mod files;
mod fuzz;
mod golly;
mod limits;
mod matrices;
mod notes;
mod reading;
mod rules;
pub(super) mod several;
mod writing;

use std::path::{Path, PathBuf};
use std::process::Command;

use emberlife_base::error::Result;
use emberlife_life::{Cells, Notes, Pattern, Point, Rect};

use super::{Format, Loaded, ReadOptions, exact_format, parse, read, read_file, write, write_file};

const FORMATS: [Format; 5] =
    [Format::Rle, Format::Cells, Format::Life106, Format::Macrocell, Format::Matrix];

fn cases_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")
}

fn try_load(text: impl AsRef<[u8]>) -> Result<Loaded> {
    read(text.as_ref(), "in", &ReadOptions::default())
}

#[track_caller]
fn load(text: impl AsRef<[u8]>) -> Loaded {
    let text = text.as_ref();
    try_load(text)
        .unwrap_or_else(|error| panic!("{error} in {:.200}", text.escape_ascii().to_string()))
}

#[track_caller]
fn assert_refused(text: impl AsRef<[u8]>, start: &str, cause: &str) {
    let message = try_load(text).expect_err(cause).to_string();
    assert!(
        message.starts_with(start) && message.contains(cause),
        "wanted {start} {cause}, got {message}"
    );
}

fn written(pattern: &Pattern, format: Format) -> Result<(String, Vec<String>)> {
    let mut bytes = Vec::new();
    let warnings = write(pattern, format, &mut bytes, "out")?;
    Ok((String::from_utf8(bytes).unwrap(), warnings))
}

fn rle_text(pattern: &Pattern) -> Result<String> {
    written(pattern, Format::Rle).map(|(text, _)| text)
}

pub(crate) fn open(path: impl AsRef<Path>) -> Result<Pattern> {
    Ok(read_file(path.as_ref(), &ReadOptions::default())?.pattern)
}

pub(crate) fn save(pattern: &Pattern, path: impl AsRef<Path>) -> Result<()> {
    let (format, packing) = exact_format(pattern, path.as_ref())?;
    write_file(pattern, format, packing, path.as_ref()).map(drop)
}

fn glider() -> Cells {
    Cells::picture(".O. ..O OOO")
}

fn at_origin(cells: &Cells) -> Cells {
    cells.bounds().map_or_else(Cells::default, |bounds| cells.moved(-bounds.min.x, -bounds.min.y))
}

/// A patch of short and long runs near the origin, which usually crosses tile edges.
fn random_pattern(rng: &mut fastrand::Rng, spec: &str) -> Pattern {
    let mut pattern = Pattern {
        spec: spec.parse().unwrap(),
        generation: rng.u64(..3) << 33,
        ..Pattern::default()
    };
    let patch = Rect::sized(
        Point::new(rng.i64(-200..30), rng.i64(-20..5)),
        rng.i64(1..300),
        rng.i64(1..30),
    );
    let change = [1.0, 0.3, 0.01][rng.usize(..3)];
    let mut state = 1;
    for y in patch.min.y..=patch.max.y {
        for p in (patch.min.x..=patch.max.x).map(|x| Point::new(x, y)) {
            if rng.f64() < change {
                state = if rng.bool() { 0 } else { rng.u16(1..pattern.spec.rule.states()) as u8 };
            }
            pattern.cells.set(p, state);
        }
    }
    pattern.cells.crop(pattern.spec.grid.rect());
    if rng.bool() {
        let comments =
            ["größer", "", "  x = 1, y = 1 [code] `3o!`", "#R 1/1"].map(String::from).into();
        pattern.notes = Notes {
            name: Some("A name".into()),
            author: Some("An author".into()),
            comments,
            frame: None,
        };
    }
    pattern
}

/// What `bgolly` prints for these arguments and this file.
pub(crate) fn bgolly(arguments: &[&str], file: &Path) -> String {
    let output = Command::new("bgolly").args(arguments).arg(file).output();
    let output = output.expect("the tests need bgolly, from the golly package");
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "bgolly failed on {}: {printed}", file.display());
    printed
}
