//! The pattern library, with search and thumbnails.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Align, Galley, Key, Label, Layout, Modifiers, Sense, TextStyle, Ui, UiBuilder, vec2};
use emberlife_base::wording::printable;
use emberlife_formats::ReadOptions;
use emberlife_formats::library::{Entry, Library};

use super::fields::field;
use super::panel::PanelContext;
use super::scrolling;
use super::thumbnail::{self, THUMBNAIL};
use crate::control::{Command, Thumbnail};
use crate::files::patterns;

/// A user's file that needs more memory than this gets no thumbnail, which keeps scrolling smooth.
const THUMBNAIL_BUDGET: u64 = 2 << 20;

/// The height of a row's picture, name and buttons. Its description comes under those.
const HEAD_HEIGHT: f32 = THUMBNAIL + 10.0;
const MARGIN: f32 = 4.0;
const HEADING_HEIGHT: f32 = 28.0;

/// A search, kept so that a large library is not searched again in every frame.
#[derive(Default)]
struct Found {
    /// The query, how many entries there were, and the width of the rows.
    asked: Option<(String, usize, f32)>,
    rows: Vec<Match>,
}

#[derive(Clone, Copy)]
struct Match {
    /// Its index among the library's entries.
    entry: usize,
    /// How far down the list its row starts, in points.
    top: f32,
    height: f32,
}

/// A pattern's whole description, with its other names and who found it, wrapped to a row of `width`.
fn description(ui: &Ui, entry: &Entry, width: f32) -> Arc<Galley> {
    let mut text = printable(&entry.description);
    // A circuit's buttons hide the end of its summary, which has the repeat time.
    if let Some(circuit) = &entry.circuit {
        let input = circuit.input.name();
        text += &format!(" It can take a {input} every {} generations.", circuit.repeat_time);
    }
    if !entry.aliases.is_empty() {
        text += &format!(" Also called {}.", entry.aliases.join(", "));
    }
    if let Some(credit) = entry.credit() {
        text += &format!(" ({credit})");
    }
    let font = TextStyle::Small.resolve(ui.style());
    ui.painter().layout(text, font, ui.visuals().weak_text_color(), width - 2.0 * MARGIN)
}

impl Found {
    /// Searches the library and lays out the rows, with room for a heading above each new kind.
    fn of(ui: &Ui, library: &Library, query: &str, width: f32) -> Self {
        let entries = library.entries();
        let mut rows = Vec::new();
        let mut last_kind = None;
        let mut top = 0.0;
        for entry in library.search(query) {
            if last_kind != Some(entry.kind) {
                last_kind = Some(entry.kind);
                top += HEADING_HEIGHT;
            }
            // A file's row has only its folder to tell, which fits beside its picture.
            let has_description = entry.path().is_none();
            let height = match has_description {
                true => HEAD_HEIGHT + description(ui, entry, width).size().y + 2.0 * MARGIN,
                false => HEAD_HEIGHT,
            };
            if let Some(index) = entries.element_offset(entry) {
                rows.push(Match { entry: index, top, height });
            }
            top += height;
        }
        Self { asked: Some((query.into(), entries.len(), width)), rows }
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
    /// keyboard, the arrows choose a match, Enter opens it, Shift+Enter stamps it, and Ctrl+Enter stamps
    /// it with its input.
    pub fn show(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
        let takes_focus = std::mem::take(&mut self.just_opened);
        let search = field(ui, &mut self.query, "Search patterns", f32::INFINITY, takes_focus);
        if search.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
            panel.send(Command::CloseLibrary);
        }
        let entries = panel.shared.library.entries();
        let mut found = std::mem::take(&mut self.found);
        let width = ui.available_width() - ui.spacing().scroll.allocated_width();
        if panel.shared.is_listing
            || found.asked != Some((self.query.clone(), entries.len(), width))
        {
            found = Found::of(ui, &panel.shared.library, &self.query, width);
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
            (Modifiers::COMMAND, Command::StampWithInput as fn(_) -> _),
            (Modifiers::SHIFT, Command::Stamp),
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
            let height = matches.last().map_or(0.0, |row| row.top + row.height);
            let (_, list) = ui.allocate_space(vec2(ui.available_width(), height));
            let place = |row: &Match| {
                egui::Rect::from_min_size(
                    list.min + vec2(0.0, row.top),
                    vec2(width, row.height - 2.0),
                )
            };
            // Only the rows in view are built, since each reads its pattern for a thumbnail.
            let seen = ui.clip_rect().expand(HEAD_HEIGHT);
            let first = matches.partition_point(|row| place(row).bottom() < seen.top());
            let rows = matches.iter().enumerate().skip(first);
            for (index, row) in rows.take_while(|(_, row)| place(row).top() < seen.bottom()) {
                let entry = &entries[row.entry];
                let starts_kind =
                    index == 0 || entries[matches[index - 1].entry].kind != entry.kind;
                if starts_kind {
                    let heading = place(row).translate(vec2(0.0, 10.0 - HEADING_HEIGHT));
                    ui.new_child(UiBuilder::new().max_rect(heading))
                        .label(panel.theme.caption(entry.kind.title()));
                }
                let chosen = search.has_focus() && index == self.chosen;
                self.row(ui, panel, entry, place(row), chosen);
            }
            if (up || down || search.changed())
                && let Some(row) = matches.get(self.chosen)
            {
                ui.scroll_to_rect(place(row).expand2(vec2(0.0, HEADING_HEIGHT)), None);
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
        let head = rect.with_max_y(rect.top() + HEAD_HEIGHT - 2.0);
        if entry.path().is_none() {
            let under_head = rect.with_min_y(head.bottom()).shrink2(vec2(MARGIN, 0.0));
            let text = description(ui, entry, rect.width());
            ui.new_child(UiBuilder::new().max_rect(under_head)).add(Label::new(text));
        }
        let (picture, words) =
            head.shrink(MARGIN).split_left_right_at_x(rect.left() + MARGIN + THUMBNAIL);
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
            if let Some(circuit) = &entry.circuit {
                let input = circuit.input.name();
                let button = ui.add(egui::Button::new(format!("+ {input}")).fill(fill));
                panel.wire(
                    button.accessible_name(format!("With its {input}: {}", entry.name)),
                    &format!("Place it with the {input} that goes in  (Ctrl+Enter)"),
                    Command::StampWithInput(entry.id.clone()),
                );
            }
        }
        ui.with_layout(Layout::top_down(Align::Min), |ui| {
            ui.add_space(5.0);
            ui.add(Label::new(printable(&entry.name)).truncate());
            let facts =
                if entry.path().is_some() { entry.description.clone() } else { entry.summary() };
            ui.add(
                Label::new(egui::RichText::new(facts).small().weak())
                    .truncate()
                    .show_tooltip_when_elided(false),
            );
        });
        panel.wire(
            row,
            &format!("{}\nClick to open it  (Enter)", printable(&entry.name)),
            Command::OpenLibrary(entry.id.clone()),
        );
    }
}
