//! Writing: what each format can hold, how large it would be, and where the bytes go.
//!
//! A *dense* format spells out every cell of a box, which is its *frame*. *Marks* are the states
//! beyond dead and live that a History or Super rule adds, and a *wall* is their state 6, which
//! kills its neighbours. A *spec* is a rule with its grid.
//!
//! A *tree* is cells that are held as a quadtree. To *flatten* it is to turn it into tiles of bits.

use std::io::{BufWriter, Write};
use std::path::Path;

use emberlife_base::error::{Error, Result, byte_size};
use emberlife_life::{Cells, Edges, Grid, Notes, PLANE_BYTES, Pattern, Point, Rect, Rule};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::atomic::AtomicFile;
use super::format::{Format, Packing};
use super::rows::write_rows;
use super::text::TEXT_LIMIT;
use super::{comments, golly, life105, macrocell, npy, plaintext, rle};

const ADVICE: &str = "use .rle or .mc";

/// The most of a tree that is flattened to be written, a row of tiles at a time. More would take
/// minutes.
const FLAT_LIMIT: u64 = 16 << 30;

/// A tree with no more cells than this is small enough to flatten, however they lie.
const ALWAYS_FLATTENED_CELLS: u128 = 1 << 20;

/// About 3 MB of RLE.
const MOST_COPIED_RUNS: u128 = 1 << 20;

/// Writes a pattern, and returns a warning if the format loses its rule, grid, position, generation
/// or notes, or if Golly would misread it. `name` stands for the output in messages.
pub fn write(
    pattern: &Pattern,
    format: Format,
    out: &mut dyn Write,
    name: &str,
) -> Result<Vec<String>> {
    // A format of two states cannot hold marks, so a copy with only the live cells is written.
    if let Some((live, had_marks)) = live_cells(pattern, format) {
        let mut warnings = write(&live, format, out, name)?;
        if had_marks {
            let warning = format!(
                "{name}: wrote the live cells and left out the marks; {ADVICE} to keep them"
            );
            warnings.insert(0, warning);
        }
        return Ok(warnings);
    }
    let frame = frame(pattern, format);
    check(pattern, format, frame).map_err(|error| error.at(name))?;
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let written = match format {
        Format::Rle => rle::write(pattern, &mut out),
        Format::Cells => plaintext::write(pattern, frame, &mut out),
        Format::Life106 => life105::write(pattern, &mut out),
        Format::Macrocell => macrocell::write(pattern, &mut out),
        Format::Npy => npy::write(&pattern.cells, frame, &mut out),
        Format::Matrix => write_rows(&pattern.cells, frame, [*b" 0", *b" 1"], &mut out),
        Format::Csv => write_rows(&pattern.cells, frame, [*b",0", *b",1"], &mut out),
        Format::Tsv => write_rows(&pattern.cells, frame, [*b"\t0", *b"\t1"], &mut out),
    };
    written.and_then(|()| out.flush()).map_err(|error| Error::write(name, error))?;
    let mut lost = [lost_spec(pattern, format, frame), lost_place(pattern, format, frame)].concat();
    if pattern.notes != Notes::default() && !format.holds_notes() {
        lost.push("the name and comments".into());
    }
    let warnings = [
        cannot_hold(format, &lost),
        golly::misreading(pattern, format),
        rule_file_warning(pattern, format),
    ];
    Ok(warnings.iter().flatten().map(|warning| format!("{name}: {warning}")).collect())
}

/// What a format of two states takes from a History or Super pattern, and whether that leaves out
/// any marks. Walls change what the cells do, so they are never left out.
pub fn live_cells(pattern: &Pattern, format: Format) -> Option<(Pattern, bool)> {
    if format.holds_states() || pattern.has_walls() { None } else { pattern.unmarked() }
}

/// A warning if the rule needs a file that the format, Macrocell, has no way to carry.
fn rule_file_warning(pattern: &Pattern, format: Format) -> Option<String> {
    let rule = &pattern.spec.rule;
    let is_needed = format == Format::Macrocell && rule.needed_file().is_some();
    is_needed.then(|| {
        format!(
            "Macrocell only names its rule, so keep {rule}.rule with it; .rle and .ember \
            carry the rule"
        )
    })
}

/// Writes a pattern, gzipped if `packing` asks for that, and returns the warnings of [`write`].
pub fn write_packed(
    pattern: &Pattern,
    format: Format,
    packing: Packing,
    out: &mut dyn Write,
    name: &str,
) -> Result<Vec<String>> {
    if packing == Packing::Plain {
        return write(pattern, format, out, name);
    }
    // On a soup, higher levels take several times as long to save a few percent.
    let mut encoder = GzEncoder::new(out, Compression::new(3));
    let warnings = write(pattern, format, &mut encoder, name)?;
    encoder.finish().map_err(|error| Error::write(name, error))?;
    Ok(warnings)
}

/// Writes a file, which appears whole or not at all.
pub fn write_file(
    pattern: &Pattern,
    format: Format,
    packing: Packing,
    path: &Path,
) -> Result<Vec<String>> {
    let mut file = AtomicFile::create(path)?;
    let warnings = write_packed(pattern, format, packing, &mut file, &path.display().to_string())?;
    file.commit()?;
    Ok(warnings)
}

/// A pattern as it goes on the clipboard: plain RLE, or Macrocell for a tree whose RLE would be
/// huge.
pub fn clipboard_text(pattern: &Pattern) -> Result<String> {
    let is_huge = pattern
        .cells
        .as_tree()
        .is_some_and(|tree| tree.forest().run_count(tree.root()) > MOST_COPIED_RUNS);
    let mut bytes = Vec::new();
    let written = if is_huge {
        macrocell::write(pattern, &mut bytes)
    } else {
        rle::write_plain(pattern, &mut bytes)
    };
    written.map_err(|error| Error::write("the clipboard", error))?;
    String::from_utf8(bytes).map_err(Error::invalid)
}

/// Whether the grid or the rule gives a meaning to the position and the generation.
pub fn posts_position(pattern: &Pattern) -> bool {
    !pattern.spec.grid.is_plane() || pattern.spec.rule.alternates()
}

/// A pattern as it is posted: RLE with its notes, and with its position only if that matters.
pub fn posting_text(pattern: &Pattern) -> Result<String> {
    let name = "the clipboard";
    let mut bytes = Vec::new();
    if posts_position(pattern) {
        write(pattern, Format::Rle, &mut bytes, name)?;
    } else {
        check(pattern, Format::Rle, frame(pattern, Format::Rle)).map_err(|it| it.at(name))?;
        let written = comments::write(&pattern.notes, ["#N", "#O", "#C"], &mut bytes)
            .and_then(|()| rle::write_plain(pattern, &mut bytes));
        written.map_err(|error| Error::write(name, error))?;
    }
    String::from_utf8(bytes).map_err(Error::invalid)
}

/// The format that the name of a file asks for, if that can hold the rule and the grid.
pub fn exact_format(pattern: &Pattern, path: &Path) -> Result<(Format, Packing)> {
    let (format, packing) = Format::of_path(path).ok_or_else(|| {
        Error::invalid(
            "the name must end in .rle, .mc, .cells, .lif, .txt, .csv or .tsv, with or \
                 without .gz, or in .npy",
        )
        .at(path.display())
    })?;
    require_exact_spec(pattern, format).map_err(|error| error.at(path.display()))?;
    Ok((format, packing))
}

/// Refuses a format that would lose the rule or the grid.
pub fn require_exact_spec(pattern: &Pattern, format: Format) -> Result<()> {
    if let Some((live, _)) = live_cells(pattern, format) {
        return require_exact_spec(&live, format);
    }
    refuse(format, &lost_spec(pattern, format, frame(pattern, format)))
}

/// As [`require_exact_spec`], for callers that show warnings: a matrix may cut its cells out of the
/// unbounded plane, and writing it says so.
pub fn require_spec(pattern: &Pattern, format: Format) -> Result<()> {
    if format.is_matrix() && pattern.spec.grid.is_plane() {
        return refuse(format, lost_rule(pattern).as_slice());
    }
    require_exact_spec(pattern, format)
}

fn refuse(format: Format, lost: &[String]) -> Result<()> {
    match cannot_hold(format, lost) {
        Some(cause) => Err(Error::invalid(cause)),
        None => Ok(()),
    }
}

/// The cells that a dense format spells out. An empty pattern still gets one, so that it reads
/// back.
fn frame(pattern: &Pattern, format: Format) -> Rect {
    // RLE and Macrocell never use the frame, so a single cell stands in for it.
    let bounds = if format.holds_everything() { None } else { pattern.cells.bounds() };
    let mut frame = bounds.unwrap_or(Rect::centred(1, 1));
    if format.is_matrix() {
        // A matrix is read back as its own grid, so it spans the grid wherever that is bounded.
        let grid = pattern.spec.grid;
        let whole = grid.rect().union(frame);
        if grid.width().is_some() {
            frame.min.x = whole.min.x;
            frame.max.x = whole.max.x;
        }
        if grid.height().is_some() {
            frame.min.y = whole.min.y;
            frame.max.y = whole.max.y;
        }
    }
    frame
}

/// Refuses a pattern whose states the format cannot hold, or whose text would be too large.
fn check(pattern: &Pattern, format: Format, frame: Rect) -> Result<()> {
    let highest = pattern.cells.highest_state();
    let rule = &pattern.spec.rule;
    if highest > 1 && !format.holds_states() {
        let cells = if rule.has_dying_states() { "dying cells" } else { "states above 1" };
        return Err(Error::invalid(format!("{} cannot hold {cells}; {ADVICE}", format.title())));
    }
    if u16::from(highest) >= rule.states() {
        return Err(Error::invalid(format!("a cell has state {highest}, which rule {rule} lacks")));
    }
    if format != Format::Macrocell {
        check_flattening(&pattern.cells, format)?;
    }
    let (width, height) = (frame.width() as u128, frame.height() as u128);
    // Plaintext takes a byte a cell and a line end a row. A matrix of text has a separator or a
    // line end after every cell.
    let size = match format {
        Format::Macrocell | Format::Rle => return Ok(()),
        Format::Cells => (width + 1) * height + plaintext::heading(&pattern.notes).len() as u128,
        Format::Matrix | Format::Csv | Format::Tsv => 2 * width * height,
        Format::Npy => width * height,
        Format::Life106 => life105::size(pattern),
    };
    if size > TEXT_LIMIT.into() {
        return Err(Error::invalid(format!(
            "as {} these {width} x {height} cells would take {}, over the limit of {}; {ADVICE}",
            format.title(),
            byte_size(size),
            byte_size(TEXT_LIMIT),
        )));
    }
    Ok(())
}

/// Refuses a tree that is too large to spell out run by run.
fn check_flattening(cells: &Cells, format: Format) -> Result<()> {
    let Some(tree) = cells.as_tree() else { return Ok(()) };
    if tree.population() <= ALWAYS_FLATTENED_CELLS {
        return Ok(());
    }
    // Each run of cells takes at least two bytes: its own symbol, and one for the gap or the line
    // break after it.
    let least_text_bytes = 2 * tree.forest().run_count(tree.root());
    // The text must be within its limit, and so must the tiles that it is written from.
    let (size, limit) = if least_text_bytes > TEXT_LIMIT.into() {
        (least_text_bytes, TEXT_LIMIT)
    } else {
        (u128::from(cells.tile_count()) * u128::from(PLANE_BYTES), FLAT_LIMIT)
    };
    if size > limit.into() {
        let title = format.title();
        let count = tree.population();
        return Err(Error::invalid(format!(
            "as {title} these {count} cells would take at least {}, over the limit of {}; use \
             .mc or .ember",
            byte_size(size),
            byte_size(limit),
        )));
    }
    Ok(())
}

fn lost_rule(pattern: &Pattern) -> Option<String> {
    let rule = &pattern.spec.rule;
    // Marks are left only in an array, which then needs their rule.
    let is_life = rule.unmarked().unwrap_or(rule.clone()) == Rule::default()
        && pattern.cells.highest_state() <= 1;
    if is_life { None } else { Some(format!("the rule ({rule})")) }
}

/// Names the rule and the grid, each only if the file would be read back with another.
fn lost_spec(pattern: &Pattern, format: Format, frame: Rect) -> Vec<String> {
    let grid_read_back = match format {
        Format::Rle | Format::Macrocell => return Vec::new(),
        Format::Cells | Format::Life106 => Some(Grid::default()),
        Format::Matrix | Format::Csv | Format::Tsv | Format::Npy => {
            Grid::new(frame.width() as u64, frame.height() as u64, Edges::Dead).ok()
        }
    };
    let grid = pattern.spec.grid;
    let mut lost = Vec::from_iter(lost_rule(pattern));
    if Some(grid) != grid_read_back {
        lost.push(format!("the grid ({})", grid.describe()));
    }
    lost
}

/// Names the position and the generation, each only if the file would be read back with another.
fn lost_place(pattern: &Pattern, format: Format, frame: Rect) -> Vec<String> {
    let corner_read_back = match format {
        Format::Rle | Format::Macrocell => return Vec::new(),
        Format::Cells => Point::default(),
        // Life 1.06 lists each cell's coordinates, so it never loses the position.
        Format::Life106 => frame.min,
        Format::Matrix | Format::Csv | Format::Tsv | Format::Npy => {
            Rect::centred(frame.width(), frame.height()).min
        }
    };
    let mut lost = Vec::new();
    if frame.min != corner_read_back && !pattern.cells.is_empty() {
        lost.push(format!("the position ({},{})", frame.min.x, frame.min.y));
    }
    if pattern.generation > 0 {
        lost.push(format!("the generation ({})", pattern.generation));
    }
    lost
}

fn cannot_hold(format: Format, lost: &[String]) -> Option<String> {
    let (last, others) = lost.split_last()?;
    let list =
        if others.is_empty() { last.clone() } else { format!("{} or {last}", others.join(", ")) };
    Some(format!("{} cannot hold {list}; {ADVICE}", format.title()))
}
