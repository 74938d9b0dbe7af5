//! The pattern library, with search and thumbnails.

use std::collections::HashMap;

use egui::{Align, Key, Label, Layout, Modifiers, Sense, Ui, UiBuilder, vec2};
use emberlife_base::wording::printable;
use emberlife_formats::ReadOptions;
use emberlife_formats::library::{Entry, Kind, Library};

use super::fields::field;
use super::panel::PanelContext;
use super::scrolling;
use super::thumbnail::{self, THUMBNAIL};
use crate::control::{Command, Thumbnail};
use crate::files::patterns;

/// A user's file that needs more memory than this gets no thumbnail, which keeps scrolling smooth.
const THUMBNAIL_BUDGET: u64 = 2 << 20;

const ROW_HEIGHT: f32 = THUMBNAIL + 10.0;
const HEADING_HEIGHT: f32 = 28.0;

/// A search, kept so that a large library is not searched again in every frame.
#[derive(Default)]
struct Found {
    /// The query, and how many entries there were.
    asked: Option<(String, usize)>,
    rows: Vec<Match>,
}

#[derive(Clone, Copy)]
struct Match {
    /// Its index among the library's entries.
    entry: usize,
    /// How far down the list its row starts, in points.
    top: f32,
}

impl Found {
    /// Searches the library and lays out the rows, with room for a heading above each new kind.
    fn of(library: &Library, query: &str) -> Self {
        let entries = library.entries();
        let mut rows = Vec::new();
        let mut last_kind = None;
        let mut top = 0.0;
        for entry in library.search(query) {
            if last_kind != Some(entry.kind) {
                last_kind = Some(entry.kind);
                top += HEADING_HEIGHT;
            }
            if let Some(index) = entries.element_offset(entry) {
                rows.push(Match { entry: index, top });
            }
            top += ROW_HEIGHT;
        }
        Self { asked: Some((query.into(), entries.len())), rows }
    }
}

#[derive(Default)]
pub struct LibraryPanel {
    pub open: bool,
    pub just_opened: bool,
    query: String,
    /// The match that the arrow keys are on.
    chosen: usize,
    found: Found,
    thumbnails: HashMap<String, Thumbnail>,
}

impl LibraryPanel {
    /// Opens the panel if it is closed, and gives its search box the keyboard.
    pub fn open_search(&mut self) {
        self.open = true;
        self.just_opened = true;
        self.thumbnails.clear();
        self.found = Found::default();
    }

    /// Shows the search box, and under it the matches, grouped by kind. While the box has the
    /// keyboard, the arrows choose a match, Enter opens it and Shift+Enter stamps it.
    pub fn show(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
        let takes_focus = std::mem::take(&mut self.just_opened);
        let search = field(ui, &mut self.query, "Search patterns", f32::INFINITY, takes_focus);
        if search.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
            panel.send(Command::CloseLibrary);
        }
        let entries = panel.shared.library.entries();
        let mut found = std::mem::take(&mut self.found);
        if panel.shared.is_listing || found.asked != Some((self.query.clone(), entries.len())) {
            found = Found::of(&panel.shared.library, &self.query);
            // A search made while the folders are being listed is repeated once they have been.
            if panel.shared.is_listing {
                found.asked = None;
            }
        }
        let matches = &found.rows;

        let pressed = |modifiers, key| {
            search.has_focus() && ui.input_mut(|input| input.consume_key(modifiers, key))
        };
        let up = pressed(Modifiers::NONE, Key::ArrowUp);
        let down = pressed(Modifiers::NONE, Key::ArrowDown);
        let moved = (self.chosen + usize::from(down)).saturating_sub(up.into());
        self.chosen = if search.changed() { 0 } else { moved.min(matches.len().saturating_sub(1)) };
        // Shift+Enter comes first, because egui's test for plain Enter ignores Shift.
        for (modifiers, command) in [
            (Modifiers::SHIFT, Command::Stamp as fn(_) -> _),
            (Modifiers::NONE, Command::OpenLibrary),
        ] {
            if let Some(&Match { entry, .. }) = matches.get(self.chosen)
                && pressed(modifiers, Key::Enter)
            {
                panel.send(command(entries[entry].id.clone()));
                search.surrender_focus();
            }
        }

        scrolling::rest_of_panel(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            let height = matches.last().map_or(0.0, |row| row.top + ROW_HEIGHT);
            let (_, list) = ui.allocate_space(vec2(ui.available_width(), height));
            // This gives the box of the row that starts `top` points down the list.
            let place = |top: f32| {
                egui::Rect::from_min_size(
                    list.min + vec2(0.0, top),
                    vec2(list.width(), ROW_HEIGHT - 2.0),
                )
            };
            // Only the rows in view are built, since each reads its pattern for a thumbnail.
            let seen = ui.clip_rect().expand(ROW_HEIGHT);
            let first = matches.partition_point(|row| place(row.top).top() < seen.top());
            for (index, &Match { entry, top }) in matches
                .iter()
                .enumerate()
                .skip(first)
                .take_while(|(_, row)| place(row.top).top() < seen.bottom())
            {
                let entry = &entries[entry];
                let starts_kind =
                    index == 0 || entries[matches[index - 1].entry].kind != entry.kind;
                if starts_kind {
                    let heading = place(top - HEADING_HEIGHT + 10.0);
                    ui.new_child(UiBuilder::new().max_rect(heading))
                        .label(panel.theme.caption(entry.kind.title()));
                }
                let chosen = search.has_focus() && index == self.chosen;
                self.row(ui, panel, entry, place(top), chosen);
            }
            if (up || down || search.changed())
                && let Some(row) = matches.get(self.chosen)
            {
                ui.scroll_to_rect(place(row.top).expand2(vec2(0.0, HEADING_HEIGHT)), None);
            }
            ui.add_space(10.0);
            if panel.shared.is_listing {
                ui.weak("Looking for more…");
            } else if matches.is_empty() {
                ui.label("No pattern matches.");
            }
            if let Some(folder) = &panel.shared.places.patterns {
                ui.label(
                    egui::RichText::new(format!("Add your own files to {}", folder.display()))
                        .small()
                        .weak(),
                );
            }
        });
        self.found = found;
    }

    /// Shows one pattern in `rect`. `chosen` says that the arrow keys are on it.
    fn row(
        &mut self,
        ui: &mut Ui,
        panel: &mut PanelContext,
        entry: &Entry,
        rect: egui::Rect,
        chosen: bool,
    ) {
        let row = ui.interact(rect, egui::Id::unique(("pattern", &entry.id)), Sense::CLICK);
        row.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &entry.name));
        let lit = chosen || row.contains_pointer();
        if lit {
            ui.painter().rect_filled(rect, 6.0, panel.theme.raised);
        }
        let (picture, words) =
            rect.shrink(4.0).split_left_right_at_x(rect.left() + 4.0 + THUMBNAIL);
        let thumbnail = self.thumbnails.entry(entry.id.clone()).or_insert_with(|| {
            let loaded = patterns::read_entry(
                entry,
                &ReadOptions {
                    budget: THUMBNAIL_BUDGET,
                    rules: Some(&panel.shared.places.rules),
                    ..ReadOptions::default()
                },
            );
            loaded.map(|loaded| Thumbnail::of(&loaded.pattern.cells)).unwrap_or_default()
        });
        thumbnail::paint(ui, panel, thumbnail, picture);

        let mut ui = ui.new_child(
            UiBuilder::new()
                .id_salt(&entry.id)
                .max_rect(words.shrink2(vec2(10.0, 0.0)))
                .layout(Layout::right_to_left(Align::Center)),
        );
        // A finger cannot hover.
        if lit || panel.theme.is_touch {
            let fill = if lit { panel.theme.panel } else { panel.theme.raised };
            let stamp = ui.add(egui::Button::new("Stamp").fill(fill));
            let stamp = stamp.accessible_name(format!("Stamp {}", entry.name));
            panel.wire(
                stamp,
                "Place it in this world  (Shift+Enter)",
                Command::Stamp(entry.id.clone()),
            );
        }
        ui.with_layout(Layout::top_down(Align::Min), |ui| {
            ui.add_space(5.0);
            ui.add(Label::new(printable(&entry.name)).truncate());
            // The summary of a still life would only repeat the heading.
            let facts = if entry.kind == Kind::StillLife || entry.summary().is_empty() {
                entry.description.clone()
            } else {
                entry.summary()
            };
            ui.add(
                Label::new(egui::RichText::new(facts).small().weak())
                    .truncate()
                    .show_tooltip_when_elided(false),
            );
        });
        panel.wire(
            row,
            &format!("{}\nClick to open it  (Enter)", entry.description),
            Command::OpenLibrary(entry.id.clone()),
        );
    }
}
