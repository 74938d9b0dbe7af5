//! The pattern library, with search and thumbnails.

use std::collections::HashMap;

use egui::{Align, Color32, Key, Label, Layout, Modifiers, ScrollArea, Sense, TextEdit, Ui, UiBuilder, vec2};

use super::stage::Stage;
use super::theme::colour;
use crate::control::Command;
use crate::formats::ReadOptions;
use crate::library::{Entry, Kind};
use crate::life::Point;
use crate::messages::wording::printable;

/// A thumbnail's side, in points and at most in cells.
const THUMBNAIL: i64 = 44;

/// A user's file that needs more memory than this gets no thumbnail, which keeps scrolling smooth.
const THUMBNAIL_BUDGET: u64 = 2 << 20;

#[derive(Default)]
struct Thumbnail {
    /// The occupied squares, and how many fit across and down.
    squares: Vec<Point>,
    size: [i64; 2],
}

impl Thumbnail {
    fn of(entry: &Entry) -> Option<Self> {
        let cells = entry
            .pattern(&ReadOptions { budget: THUMBNAIL_BUDGET, ..ReadOptions::default() })
            .ok()?
            .pattern
            .cells;
        let bounds = cells.bounds()?;
        let shrink = (bounds.width().max(bounds.height()) - 1) / (THUMBNAIL - 4) + 1;
        let square = |p: Point| Point::new((p.x - bounds.min.x) / shrink, (p.y - bounds.min.y) / shrink);
        let squares: rustc_hash::FxHashSet<_> = cells.iter().map(|(p, _)| square(p)).collect();
        Some(Self {
            squares: squares.into_iter().collect(),
            size: [square(bounds.max).x + 1, square(bounds.max).y + 1],
        })
    }

    fn paint(&self, ui: &Ui, rect: egui::Rect, ink: Color32) {
        let scale = ui.pixels_per_point();
        let fitting = (rect.width() - 4.0) * scale / self.size[0].max(self.size[1]).max(1) as f32;
        let side = fitting.min(7.0 * scale).floor().max(1.0) / scale;
        let corner = ((rect.center() - vec2(self.size[0] as f32, self.size[1] as f32) * side / 2.0) * scale)
            .round()
            / scale;
        let mut mesh = egui::Mesh::default();
        let drawn = if side >= 4.0 { side - 1.0 / scale } else { side };
        for square in &self.squares {
            mesh.add_colored_rect(
                egui::Rect::from_min_size(
                    corner + vec2(square.x as f32, square.y as f32) * side,
                    vec2(drawn, drawn),
                ),
                ink,
            );
        }
        ui.painter().add(mesh);
    }
}

#[derive(Default)]
pub struct LibraryPanel {
    pub open: bool,
    pub just_opened: bool,
    query: String,
    /// The match that the arrow keys are on.
    chosen: usize,
    thumbnails: HashMap<String, Thumbnail>,
}

impl LibraryPanel {
    pub fn toggle(&mut self) {
        self.open ^= true;
        self.just_opened = self.open;
        self.thumbnails.clear();
    }

    pub fn show(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let field = TextEdit::singleline(&mut self.query).hint_text("Search patterns").margin(vec2(8.0, 5.0));
        let search = ui.add(field.desired_width(f32::INFINITY).return_key(None));
        if std::mem::take(&mut self.just_opened) {
            search.request_focus();
        }
        let matches = stage.desk.library.search(&self.query);

        let pressed =
            |modifiers, key| search.has_focus() && ui.input_mut(|input| input.consume_key(modifiers, key));
        let (up, down) = (pressed(Modifiers::NONE, Key::ArrowUp), pressed(Modifiers::NONE, Key::ArrowDown));
        let moved = (self.chosen + usize::from(down)).saturating_sub(up.into());
        self.chosen = if search.changed() { 0 } else { moved.min(matches.len().saturating_sub(1)) };
        for (modifiers, command) in
            [(Modifiers::SHIFT, Command::Stamp as fn(_) -> _), (Modifiers::NONE, Command::OpenLibrary)]
        {
            if let Some(entry) = matches.get(self.chosen).filter(|_| pressed(modifiers, Key::Enter)) {
                stage.send(command(entry.id.clone()));
                search.surrender_focus();
            }
        }

        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            let mut kind: Option<Kind> = None;
            for (index, entry) in matches.iter().enumerate() {
                if kind.replace(entry.kind) != Some(entry.kind) {
                    ui.add_space(8.0);
                    ui.label(stage.theme.caption(entry.kind.title()));
                    ui.add_space(2.0);
                }
                let chosen = search.has_focus() && index == self.chosen;
                let rect = self.row(ui, stage, entry, chosen);
                if chosen && (up || down) {
                    ui.scroll_to_rect(rect.expand(24.0), None);
                }
            }
            ui.add_space(10.0);
            if matches.is_empty() {
                ui.label("No pattern matches.");
            }
            if let Some(folder) = &stage.desk.places.patterns {
                ui.label(
                    egui::RichText::new(format!("Add your own files to {}", folder.display())).small().weak(),
                );
            }
        });
    }

    fn row(&mut self, ui: &mut Ui, stage: &mut Stage, entry: &Entry, chosen: bool) -> egui::Rect {
        let (rect, row) =
            ui.allocate_exact_size(vec2(ui.available_width(), THUMBNAIL as f32 + 8.0), Sense::CLICK);
        if !ui.is_rect_visible(rect) {
            return rect;
        }
        let (palette, lit) = (stage.desk.preferences.palette(), chosen || row.contains_pointer());
        if lit {
            ui.painter().rect_filled(rect, 6.0, stage.theme.raised);
        }
        let (picture, words) = rect.shrink(4.0).split_left_right_at_x(rect.left() + 4.0 + THUMBNAIL as f32);
        ui.painter().rect_filled(picture, 4.0, colour(palette.background));
        let thumbnail = self
            .thumbnails
            .entry(entry.id.clone())
            .or_insert_with(|| Thumbnail::of(entry).unwrap_or_default());
        thumbnail.paint(ui, picture, colour(palette.of_age(3)));

        let mut ui = ui.new_child(
            UiBuilder::new()
                .id_salt(&entry.id)
                .max_rect(words.shrink2(vec2(10.0, 0.0)))
                .layout(Layout::right_to_left(Align::Center)),
        );
        if lit {
            let stamp = ui.add(egui::Button::new("Stamp").fill(stage.theme.panel));
            stage.wire(stamp, "Place it in this world  (Shift+Enter)", Command::Stamp(entry.id.clone()));
        }
        ui.with_layout(Layout::top_down(Align::Min), |ui| {
            ui.add_space(5.0);
            ui.add(Label::new(printable(&entry.name)).truncate());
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
        stage.wire(
            row,
            &format!("{}\nClick to open it  (Enter)", entry.description),
            Command::OpenLibrary(entry.id.clone()),
        );
        rect
    }
}
