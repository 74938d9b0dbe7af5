//! What the terminal shows: a title, the world or what covers it, a status line and a prompt.

use emberlife_base::wording::{grouped, printable, rate, sentence};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::Line;
use ratatui::widgets::{Clear, Paragraph, Widget, Wrap};

use super::input::Keyboard;
use super::style::{ACCENT, BAD, BAR, Depth, TEXT, WEAK, ink};
use super::{help, world};
use crate::control::{Dialog, Document, PathUse, Phase, Workspace};
use crate::render::Size;

/// The world's pixels, which are half characters, in a terminal of so many columns and rows.
pub fn view_size((columns, rows): (u16, u16)) -> Size {
    // The title, the status line and the message take three rows.
    Size { width: columns.max(1).into(), height: 2 * u32::from(rows.saturating_sub(3).max(1)) }
}

/// The keys that matter most just now, and what each would do.
fn hints(doc: &Document) -> String {
    let editor = &doc.editor;
    let running = doc.clock.phase == Phase::Run;
    let enter = if running { "Enter pause" } else { "Enter run" };
    if editor.floating.is_some() {
        "Arrows move  < > X Y turn  Enter place  Esc cancel".into()
    } else if editor.cursor.is_some() && editor.selection.is_some() {
        "Shift+arrows select  Ctrl+X cut  Del clear  < > X Y turn  Esc deselect".into()
    } else if editor.cursor.is_some() {
        format!("Arrows move  Space toggle  Shift+arrows select  E done  {enter}  H help")
    } else if doc.clock.tour.as_ref().is_some_and(|touring| touring.stop().waits()) {
        format!("PageDown next  PageUp back  {enter}  Space step  R again  H help  Q quit")
    } else if running {
        format!("{enter}  +/- speed  [ ] zoom  T follow  E edit  P library  H help  Q quit")
    } else {
        format!("{enter}  Space step  B back  [ ] zoom  E edit  P library  H help  Q quit")
    }
}

fn lines(text: &str, colour: Color) -> Vec<Line<'static>> {
    text.lines().map(|line| ink(line, colour).into()).collect()
}

/// What the bottom of the screen says.
fn message(workspace: &Workspace, keyboard: &Keyboard) -> Vec<Line<'static>> {
    let doc = workspace.front();
    let shared = &workspace.shared;
    let prompt = |hint: &str| {
        let title = shared.dialog.as_ref().map_or("", Dialog::title);
        let objection =
            keyboard.objection.as_deref().map(sentence).or(shared.refusal()).unwrap_or_default();
        [lines(&objection, BAD), lines(&format!("{title} ({hint}): {}_", keyboard.typed), TEXT)]
            .concat()
    };
    match &shared.dialog {
        Some(Dialog::NewWorld) => prompt("a size such as 60x40, or nothing for no edges"),
        Some(Dialog::Rule) => prompt("such as B36/S23 or Life:T60,40"),
        Some(Dialog::GoTo) => prompt("or +N, -N"),
        Some(Dialog::Locate) => prompt("x, y"),
        Some(Dialog::Numbers(numbers)) => prompt(numbers.hint()),
        Some(Dialog::Path(PathUse::Open)) => prompt("a file or a library name"),
        Some(Dialog::Path(what)) => prompt(
            &workspace.suggested_path(*what).file_name().unwrap_or_default().to_string_lossy(),
        ),
        Some(Dialog::Question(question)) => {
            // An answer is chosen by its initial, which is shown as in `[S]ave`.
            let answers: Vec<_> = question
                .answers
                .iter()
                .map(|(label, _)| format!("[{}]{}", &label[..1], &label[1..]))
                .collect();
            let names = Vec::from_iter(question.list.iter().map(|listed| listed.name.as_str()));
            let list = if names.len() > 1 { format!(" ({})", names.join(", ")) } else { "".into() };
            lines(&format!("{}{list} {} or Esc?", question.text, answers.join(", ")), ACCENT)
        }
        Some(_) | None => {
            let script = &doc.script_state;
            let narration = script.show.message(script.time(), &doc.caption());
            let caption = doc.narration();
            match (&shared.notice, workspace.progress()) {
                (_, Some((label, share))) => {
                    lines(&format!("{label}: {:.0}%. Esc cancels.", share * 100.0), ACCENT)
                }
                (Some(notice), _) => {
                    lines(&notice.sentence(), if notice.is_error { BAD } else { TEXT })
                }
                _ if !narration.is_empty() => lines(&narration, TEXT),
                _ if !caption.is_empty() => {
                    let caption = caption.lines().map(|line| ink(printable(line), TEXT).into());
                    caption.chain(lines(&hints(doc), WEAK)).collect()
                }
                _ => lines(&hints(doc), WEAK),
            }
        }
    }
}

fn draw_title(frame: &mut Buffer, area: Rect, workspace: &Workspace) {
    let doc = workspace.front();
    let tabs = workspace.documents();
    let tab = match tabs.iter().position(|tab| tab.id == doc.id) {
        Some(place) if tabs.len() > 1 => format!("tab {} of {}, ", place + 1, tabs.len()),
        _ => String::new(),
    };
    let edited = if doc.has_unsaved_edits() { "*" } else { "" };
    let name = ink("emberlife  ", ACCENT) + ink(format!("{edited}{}", doc.file.name()), TEXT);
    let tour = match &doc.clock.tour {
        Some(touring) => {
            let (stop, stops) = touring.position();
            format!("tour {stop} of {stops}, ")
        }
        None => String::new(),
    };
    let spec = &doc.status().spec;
    let about = ink(format!("  {tab}{tour}{}, {}", spec.rule, spec.grid.describe()), WEAK);
    let gap = usize::from(area.width).saturating_sub(name.width() + about.width());
    (name + ink(" ".repeat(gap), WEAK) + about).render(area, frame);
}

fn status(doc: &Document) -> Line<'static> {
    let status = doc.figures();
    let playback = &doc.clock.playback;
    let speed = if doc.clock.phase == Phase::Run {
        rate(playback.achieved) + "/s"
    } else {
        playback.speed.to_string()
    };
    let mut figures = vec![
        ("gen", grouped(status.generation)),
        ("pop", grouped(status.population)),
        ("speed", speed),
        ("zoom", doc.view.describe_zoom()),
    ];
    figures.extend(doc.editor.cursor.map(|cell| ("cell", format!("{}, {}", cell.x, cell.y))));
    let mut line = Line::from(ink(format!("{:<5}", doc.clock.phase.name()), ACCENT));
    for (label, value) in figures {
        line.extend([ink(format!("  {label} "), WEAK), ink(value, TEXT)]);
    }
    if doc.clock.phase == Phase::Run {
        line.push_span(ink(format!("  {}", status.engine.name()), WEAK));
    }
    line
}

/// Draws the status line and the message under it. A long message takes up to half of the rows. If
/// it needs more, its end is shown, where the answers and the typing are.
fn draw_foot(frame: &mut Buffer, doc: &Document, message: Vec<Line>) {
    let message = Paragraph::new(message).wrap(Wrap { trim: true });
    // The limit only keeps the count well within a `u16`.
    let wanted = message.line_count(frame.area.width.saturating_sub(2)).clamp(1, 30_000) as u16;
    let height = wanted.min(frame.area.height / 2);
    let [_, foot] =
        Layout::vertical([Constraint::Fill(1), Constraint::Length(height + 1)]).areas(frame.area);
    Clear.render(foot, frame);
    frame.set_style(foot, Style::new().bg(BAR));
    let [above, below] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)])
        .areas(foot.inner(Margin::new(1, 0)));
    status(doc).render(above, frame);
    message.scroll((wanted - height, 0)).render(below, frame);
}

/// Draws one whole screen: the title, then the help, a panel or the world, and under that the
/// status line and the message. Its colours are cut down to `depth`.
pub fn compose(
    workspace: &Workspace,
    keyboard: &Keyboard,
    (columns, rows): (u16, u16),
    depth: Depth,
) -> Buffer {
    let doc = workspace.front();
    let shared = &workspace.shared;
    let mut frame = Buffer::empty(Rect::new(0, 0, columns, rows));
    frame.set_style(frame.area, Style::new().bg(BAR));
    let [title, middle, _] =
        Layout::vertical([Constraint::Length(1), Constraint::Fill(1), Constraint::Length(2)])
            .areas(frame.area);
    let message = match (&shared.dialog, &keyboard.panel) {
        (Some(Dialog::Help), _) => {
            lines(&help::draw(&mut frame, middle, workspace, keyboard.help_page), ACCENT)
        }
        (None, Some(panel)) => lines(panel.draw(&mut frame, middle, workspace), ACCENT),
        _ => {
            world::draw(&mut frame, middle, doc, shared, depth);
            message(workspace, keyboard)
        }
    };
    draw_title(&mut frame, title.inner(Margin::new(1, 0)), workspace);
    draw_foot(&mut frame, doc, message);
    depth.reduce(&mut frame);
    frame
}

/// A frame's rows as plain text.
pub fn text(frame: &Buffer) -> impl Iterator<Item = String> {
    frame.content.chunks(frame.area.width.into()).map(|row| {
        let mut text = String::new();
        let mut column = 0;
        while let Some(cell) = row.get(column) {
            text.push_str(cell.symbol());
            // A wide character covers the next cell too.
            column += Line::raw(cell.symbol()).width().max(1);
        }
        text.trim_end().into()
    })
}
