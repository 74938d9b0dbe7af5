//! What the terminal shows: a title, the world at two cells a character, a status line and a prompt.

use super::frame::{Depth, Frame, Glyph};
use super::input::Keyboard;
use crate::control::explain::clauses;
use crate::control::{Dialog, PathUse, Session, keys};
use crate::life::{Point, Rect};
use crate::messages::error::Result;
use crate::messages::wording::{grouped, rate};
use crate::render::{Colour, Pixel, Size};

const BAR: Colour = Colour([0x26; 3]);
const TEXT: Colour = Colour([0xee; 3]);
const WEAK: Colour = Colour([0x9e; 3]);
const ACCENT: Colour = Colour([0xff, 0xaf, 0x5f]);
const MARK: Colour = Colour([0x5f, 0xd7, 0xff]);
const BAD: Colour = Colour([0xff, 0x5f, 0x5f]);

const HINTS: &str = "Enter run  Space step  B back  +/- speed  [ ] zoom  E edit  H help  Q quit";
const EDITING_HINTS: &str = "Arrows move  Space toggle  Shift+arrows select  E done  Enter run  H help";

/// The world's pixels in a terminal of so many columns and rows.
pub fn view_size((columns, rows): (u16, u16)) -> Size {
    Size { width: columns.max(1).into(), height: 2 * u32::from(rows.saturating_sub(3).max(1)) }
}

/// Half a character.
#[derive(Clone, Copy)]
struct Dot {
    colour: Colour,
    occupied: bool,
    is_cursor: bool,
}

fn draw_world(frame: &mut Frame, session: &Session, depth: Depth) -> Result<()> {
    let (universe, camera, palette, editor) =
        (session.universe(), session.view.camera, session.palette(), &session.editor);
    let spec = universe.spec();
    let raster = camera.raster(spec.grid.rect());
    let samples = universe.sample(raster)?.into_vec(raster)?;
    let dot = |x: usize, y: usize| {
        let cell = camera.cell_at(Pixel::new(x as f64 + 0.5, y as f64 + 0.5));
        let is_cursor = editor.cursor.is_some_and(|cursor| raster.place(cursor) == raster.place(cell));
        let pasted = editor
            .floating
            .as_ref()
            .is_some_and(|paste| paste.cells.get(Point::new(cell.x - paste.at.x, cell.y - paste.at.y)) != 0);
        let (colour, occupied) = match raster.index(cell).map(|index| samples[index]) {
            _ if pasted => (MARK, true),
            None => (palette.outside().mix(palette.lines(), 0.1), false),
            Some(block) if raster.level > 0 => (palette.of_block(block), block.density() > 0.0),
            Some(one) => {
                (palette.of_cell(one.state(), one.countdown(), spec.rule.states()), one.state() != 0)
            }
        };
        let selected = editor.selection.is_some_and(|rect: Rect| rect.contains(cell));
        let tint = if is_cursor {
            if occupied { 0.45 } else { 0.7 }
        } else if selected {
            0.3
        } else {
            0.0
        };
        Dot { colour: colour.mix(MARK, tint), occupied, is_cursor }
    };
    for (column, row) in (0..camera.size.height as usize / 2)
        .flat_map(|row| (0..camera.size.width as usize).map(move |column| (column, row)))
    {
        let (top, bottom) = (dot(column, 2 * row), dot(column, 2 * row + 1));
        let symbol = match depth {
            Depth::Plain if top.is_cursor || bottom.is_cursor => {
                if [top, bottom].iter().any(|dot| dot.is_cursor && dot.occupied) { '@' } else { '+' }
            }
            Depth::Plain => {
                [' ', '▀', '▄', '█'][usize::from(top.occupied) + 2 * usize::from(bottom.occupied)]
            }
            _ if top.colour == bottom.colour => ' ',
            _ => '▀',
        };
        frame.put(column, row + 1, Glyph { symbol, ink: top.colour, ground: bottom.colour });
    }
    Ok(())
}

/// Taller than the help is at any width that can be read.
const HELP_ROWS: u16 = 200;

/// Draws one page of the help between the title and the status line, and says how to go on.
fn draw_help(frame: &mut Frame, session: &Session, page: usize) -> String {
    let mut whole = Frame::new((frame.columns as u16, HELP_ROWS), BAR);
    let height = frame.rows().saturating_sub(4).max(1);
    let pages = write_help(&mut whole, session).div_ceil(height);
    frame.copy_rows(2, &whole, page % pages * height, height);
    match pages {
        1 => "Esc returns to the world".into(),
        _ => format!("Page {} of {pages}  Space more  Esc back", page % pages + 1),
    }
}

/// Returns the number of rows.
fn write_help(frame: &mut Frame, session: &Session) -> usize {
    let rule = session.universe().spec().rule;
    let mut row = 0;
    frame.write(2, row, &format!("The rule: {} {rule}", rule.common_name().unwrap_or_default()), ACCENT, BAR);
    for clause in clauses(&rule) {
        row += 1;
        frame.write(2, row, clause.title, TEXT, BAR);
        for (index, line) in wrap(&clause.text, frame.columns.saturating_sub(20)).iter().enumerate() {
            row += usize::from(index > 0);
            frame.write(19, row, line, WEAK, BAR);
        }
    }
    row += 2;
    let mut column = frame.write(2, row, "Age  ", ACCENT, BAR);
    for (label, colours) in session.palette().legend() {
        column = colours.iter().fold(column, |column, &colour| {
            frame.write(column, row, if colours.len() == 1 { "██" } else { "█" }, colour, BAR)
        });
        column = frame.write(column + 1, row, &label, WEAK, BAR) + 2;
    }
    row += 2;
    frame.write(2, row, "Keys", ACCENT, BAR);
    let bindings = keys::table()
        .iter()
        .filter(|row| row.in_terminal)
        .map(|row| (row.keys().replace("  Ctrl+Shift+Z", "").replace("  ", " "), row.action));
    let bindings: Vec<_> = bindings.chain([("Q Ctrl+C".into(), "Quit")]).collect();
    let height = bindings.len().div_ceil((frame.columns / 40).max(1));
    for (index, (chords, action)) in bindings.iter().enumerate() {
        let (left, row) = (2 + index / height * 39, row + 1 + index % height);
        frame.write(left, row, chords, TEXT, BAR);
        frame.write(left + 14, row, action, WEAK, BAR);
    }
    row + 1 + height
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < width) {
            Some(line) => *line = format!("{line} {word}"),
            None => lines.push(word.into()),
        }
    }
    lines
}

/// What the bottom of the screen says, and in what colour.
fn message(session: &Session, keyboard: &Keyboard) -> (String, Colour) {
    let prompt = |hint: &str| {
        let title = session.dialog.as_ref().map_or("", Dialog::title);
        (format!("{title} ({hint}): {}_", keyboard.typed), TEXT)
    };
    match &session.dialog {
        Some(Dialog::NewWorld) => prompt("a size such as 60x40, or nothing for no edges"),
        Some(Dialog::Rule) => prompt("such as B36/S23 or Life:T60,40"),
        Some(Dialog::GoTo) => prompt("or +N, -N"),
        Some(Dialog::Path(PathUse::Open)) => prompt("a file or a library name"),
        Some(Dialog::Path(what)) => {
            prompt(&session.suggested_path(*what).file_name().unwrap_or_default().to_string_lossy())
        }
        Some(Dialog::Question(question)) => {
            let answers: Vec<_> = question
                .answers
                .iter()
                .map(|(label, _)| format!("[{}]{}", &label[..1], &label[1..]))
                .collect();
            (format!("{} {} or Esc?", question.text, answers.join(", ")), ACCENT)
        }
        Some(Dialog::Help) | None => match (&session.notice, session.progress()) {
            (_, Some((label, share))) => (format!("{label}: {:.0}%. Esc cancels.", share * 100.0), ACCENT),
            (Some(notice), _) => (notice.sentence(), if notice.is_error { BAD } else { TEXT }),
            _ => (if session.editor.cursor.is_some() { EDITING_HINTS } else { HINTS }.into(), WEAK),
        },
    }
}

pub fn compose(session: &Session, keyboard: &Keyboard, size: (u16, u16), depth: Depth) -> Result<Frame> {
    let (mut frame, universe) = (Frame::new(size, BAR), session.universe());
    let (text, colour) = if session.dialog == Some(Dialog::Help) {
        (draw_help(&mut frame, session, keyboard.help_page), ACCENT)
    } else {
        draw_world(&mut frame, session, depth)?;
        message(session, keyboard)
    };

    let edited = if session.has_unsaved_edits() { "*" } else { "" };
    let column = frame.write(1, 0, "emberlife  ", ACCENT, BAR);
    let column = frame.write(column, 0, &format!("{edited}{}", session.document.name()), TEXT, BAR);
    let tour = session.tour_stop().map_or(String::new(), |(stop, stops)| format!("tour {stop} of {stops}, "));
    let about = format!("  {tour}{}, {}", universe.spec().rule, universe.spec().grid.describe());
    frame.write(column.max(frame.columns.saturating_sub(about.len() + 1)), 0, &about, WEAK, BAR);

    // A long message takes rows from the world, above the status line.
    let lines = if text.chars().count() + 2 <= frame.columns {
        vec![text]
    } else {
        wrap(&text, frame.columns.saturating_sub(2))
    };
    let status = frame.rows().saturating_sub(lines.len() + 1);
    for row in status..frame.rows() {
        frame.write(0, row, &" ".repeat(frame.columns), TEXT, BAR);
    }
    for (index, line) in lines.iter().enumerate() {
        frame.write(1, status + 1 + index, line, colour, BAR);
    }
    let speed = if session.phase == crate::control::Phase::Run {
        rate(session.playback.achieved) + "/s"
    } else {
        session.playback.speed.to_string()
    };
    let figures = [
        ("gen", Some(grouped(universe.generation()))),
        ("pop", Some(grouped(universe.population()))),
        ("speed", Some(speed)),
        ("zoom", Some(session.view.describe_zoom())),
        ("cell", session.editor.cursor.map(|cell| format!("{}, {}", cell.x, cell.y))),
    ];
    let mut column = frame.write(1, status, &format!("{:<5}", session.phase.name()), ACCENT, BAR);
    for (label, value) in figures.into_iter().filter_map(|(label, value)| Some((label, value?))) {
        column = frame.write(column + 2, status, label, WEAK, BAR);
        column = frame.write(column + 1, status, &value, TEXT, BAR);
    }
    Ok(frame)
}
