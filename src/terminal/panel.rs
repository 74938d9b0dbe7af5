//! The library, the snapshots and the comments, as lists that take the world's place.

use emberlife_base::wording::grouped;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::widgets::{Row, Sparkline, StatefulWidget, Table, TableState, Widget};

use super::style::{ACCENT, RAISED, TEXT, WEAK, ink};
use crate::control::keys::Key;
use crate::control::{Command, Document, Workspace};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    Library,
    Snapshots,
    Information,
}

pub struct Panel {
    pub listing: Listing,
    /// What the library is being searched for.
    pub query: String,
    chosen: usize,
}

struct Item {
    /// What commands call it.
    id: String,
    name: String,
    facts: String,
}

impl Panel {
    pub fn new(listing: Listing) -> Self {
        Self { listing, query: String::new(), chosen: 0 }
    }

    fn items(&self, workspace: &Workspace) -> Vec<Item> {
        match self.listing {
            Listing::Information => {
                let notes = &workspace.front().file.notes;
                let lines = notes.name.iter().chain(&notes.author).chain(&notes.comments);
                Vec::from_iter(lines.map(|line| Item {
                    id: String::new(),
                    name: line.clone(),
                    facts: String::new(),
                }))
            }
            Listing::Library => Vec::from_iter(
                workspace.shared.library.search(&self.query).into_iter().map(|entry| {
                    let summary = entry.summary();
                    let facts =
                        if summary.is_empty() { entry.description.clone() } else { summary };
                    Item { id: entry.id.clone(), name: entry.name.clone(), facts }
                }),
            ),
            Listing::Snapshots => {
                Vec::from_iter(workspace.front().status().snapshots.iter().map(|snapshot| {
                    let generation = snapshot.moment.generation;
                    let population = snapshot.population;
                    let facts =
                        format!("gen {}, {} cells", grouped(generation), grouped(population));
                    Item { id: snapshot.name.clone(), name: snapshot.name.clone(), facts }
                }))
            }
        }
    }

    pub fn type_text(&mut self, text: &str) {
        if self.listing == Listing::Library {
            self.query.push_str(text);
            self.chosen = 0;
        }
    }

    /// Moves the choice or shortens the search for a key that does that. Returns the command that
    /// the key gives for the chosen row, if it gives one.
    pub fn press(&mut self, key: Key, workspace: &Workspace) -> Option<Command> {
        let items = self.items(workspace);
        match key {
            Key::Up => self.chosen = self.chosen.saturating_sub(1),
            Key::Down => self.chosen += 1,
            Key::Backspace => drop(self.query.pop()),
            _ => {}
        }
        self.chosen = self.chosen.min(items.len().saturating_sub(1));
        let id = items.into_iter().nth(self.chosen)?.id;
        match (self.listing, key) {
            (Listing::Library, Key::Enter) => Some(Command::OpenLibrary(id)),
            (Listing::Library, Key::Tab) => Some(Command::Stamp(id)),
            (Listing::Snapshots, Key::Enter) => Some(Command::ReturnTo(id)),
            (Listing::Snapshots, Key::Del) => Some(Command::Unmark(id)),
            _ => None,
        }
    }

    /// Draws the list, and returns the hint about its keys for the bottom of the screen.
    pub fn draw(&self, frame: &mut Buffer, area: Rect, workspace: &Workspace) -> &'static str {
        let graph_height =
            if self.listing == Listing::Snapshots { (area.height / 3).min(9) } else { 0 };
        let heights =
            [Constraint::Length(graph_height), Constraint::Length(2), Constraint::Fill(1)];
        let [graph, heading, list] = Layout::vertical(heights).areas(area.inner(Margin::new(1, 1)));
        draw_graph(frame, graph, workspace.front());

        let items = self.items(workspace);
        let (title, keys) = match (self.listing, items.is_empty()) {
            (Listing::Library, true) => {
                ("Library", "No pattern matches.  Backspace widen the search  Esc back")
            }
            (Listing::Library, false) => {
                ("Library", "Type to search  Arrows choose  Enter open  Tab stamp  Esc back")
            }
            (Listing::Information, true) => {
                ("Information", "This pattern has no comments.  Esc back")
            }
            (Listing::Information, false) => ("Information", "Arrows scroll  Esc back"),
            (Listing::Snapshots, true) => {
                ("Snapshots", "There are none yet.  M take one  Esc back")
            }
            (Listing::Snapshots, false) => {
                ("Snapshots", "Arrows choose  Enter go there  M take one  Del delete  Esc back")
            }
        };
        let search = if self.listing == Listing::Library {
            format!("  {}_", self.query)
        } else {
            String::new()
        };
        (ink(title, ACCENT) + ink(search, TEXT)).render(heading, frame);
        let mut state = TableState::new().with_selected(self.chosen);
        let rows =
            items.into_iter().map(|item| Row::new([ink(item.name, TEXT), ink(item.facts, WEAK)]));
        let table = Table::new(
            rows,
            [
                Constraint::Fill(2),
                if self.listing == Listing::Information {
                    Constraint::Length(0)
                } else {
                    Constraint::Fill(3)
                },
            ],
        )
        .highlight_symbol(ink("> ", ACCENT))
        .row_highlight_style(Style::new().bg(RAISED));
        StatefulWidget::render(table, list, frame, &mut state);
        keys
    }
}

/// The population, with the generations that have been seen spread over the columns.
fn draw_graph(frame: &mut Buffer, area: Rect, doc: &Document) {
    let points = doc.graph.points();
    let (Some(&(first, _)), Some(&(last, _))) = (points.first(), points.last()) else { return };
    let heights = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
    let [heading, bars, _] = Layout::vertical(heights).areas(area);
    let peak = points.iter().map(|&(_, population)| population).max().unwrap_or(0);
    let span =
        format!("  generations {} to {}, peak {}", grouped(first), grouped(last), grouped(peak));
    (ink("Population", ACCENT) + ink(span, WEAK)).render(heading, frame);
    let generation_at = |column: u16| {
        let along = u128::from(last - first) * u128::from(column) / u128::from(bars.width);
        first + along as u64
    };
    // A column shows the latest point at or before its right edge. The points come in stretches,
    // with gaps of unseen generations between them, and a column in a gap has no bar.
    let population = |column: u16| {
        let (left, right) = (generation_at(column), generation_at(column + 1));
        let is_reached = |&(generation, _): &(u64, u128)| generation <= right;
        let stretch = doc.graph.stretches().take_while(|stretch| is_reached(&stretch[0])).last()?;
        let &(stretch_end, _) = stretch.last()?;
        if stretch_end < left {
            return None;
        }
        let (_, population) = stretch[stretch.partition_point(is_reached) - 1];
        Some(population)
    };
    // The widget multiplies what it is given, so a huge population would overflow. It gets
    // thousandths of the peak instead.
    let share = |population: u128| (1000.0 * population as f64 / peak.max(1) as f64) as u64;
    let shares = (0..bars.width).map(|column| population(column).map(share));
    Sparkline::default().data(shares).max(1000).fg(ACCENT).render(bars, frame);
}
