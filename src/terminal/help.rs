//! The help: the rule, the colours and the keys, a page at a time.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Widget, Wrap};

use super::style::{ACCENT, TEXT, WEAK, colour, ink};
use crate::control::Workspace;
use crate::control::clauses::clauses;
use crate::control::keys::{self, Viewer};

/// Columns for one key and its action.
const KEY_WIDTH: usize = 52;

/// The whole of the help for a screen of `width` columns: the rule, the colours and then the keys.
fn lines(workspace: &Workspace, width: u16) -> Vec<Line<'static>> {
    let rule = &workspace.front().status().spec.rule;
    let heading = format!("The rule: {} {rule}", rule.common_name().unwrap_or_default());
    let mut lines = vec![Line::from(ink(heading, ACCENT))];
    for clause in clauses(rule) {
        lines.push(ink(format!("{:<17}", clause.title), TEXT) + ink(clause.text, WEAK));
    }

    let mut legend = Line::from(ink(if rule.has_own_colours() { "State" } else { "Age" }, ACCENT));
    for (label, colours) in workspace.front().palette(&workspace.shared).legend(rule) {
        let swatch = if colours.len() == 1 { "██" } else { "█" };
        legend.push_span("  ");
        legend.extend(colours.iter().map(|&shade| ink(swatch, colour(shade))));
        legend.push_span(ink(format!(" {label}"), WEAK));
    }
    lines.extend([Line::default(), legend, Line::default(), ink("Keys", ACCENT).into()]);

    let rows = keys::table().iter().map(|row| (row.labels(Viewer::Terminal).join(" "), row.action));
    // A terminal has keys for quitting that the table lacks, so that row is replaced.
    let rows = rows.filter(|(keys, action)| !keys.is_empty() && *action != "Quit");
    let rows: Vec<_> = rows.chain([("Q Ctrl+Q Ctrl+C".into(), "Quit")]).collect();
    // The keys run down one column and then the next. With a height of 10, the first line has keys
    // 0, 10, 20 and so on.
    let height = rows.len().div_ceil((usize::from(width) / KEY_WIDTH).max(1));
    for first in 0..height {
        let across = rows.iter().skip(first).step_by(height);
        let spans = across.flat_map(|(keys, action)| {
            [ink(format!("{keys:<17}"), TEXT), ink(format!("{action:<35}"), WEAK)]
        });
        lines.push(spans.collect());
    }
    lines
}

/// Draws one page, and returns the hint about keys for the bottom of the screen. After the last
/// page comes the first again.
pub fn draw(frame: &mut Buffer, area: Rect, workspace: &Workspace, page: usize) -> String {
    let below_title = Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area };
    let area = below_title.inner(Margin::new(1, 0));
    let text = Paragraph::new(lines(workspace, area.width)).wrap(Wrap { trim: true });
    let height = usize::from(area.height.max(1));
    let pages = text.line_count(area.width).div_ceil(height).max(1);
    let page = page % pages;
    text.scroll(((page * height) as u16, 0)).render(area, frame);
    match pages {
        1 => "Esc returns to the world".into(),
        _ => format!("Page {} of {pages}  Space more  Esc back", page + 1),
    }
}
