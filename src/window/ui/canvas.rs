//! What is drawn over the world: the selection, the cursor, a floating paste, explanations and notices.

use egui::{
    Align2, Area, Color32, CursorIcon, FontId, Painter, ProgressBar, RichText, Stroke, StrokeKind, Ui, vec2,
};

use super::stage::Stage;
use super::theme::colour;
use crate::control::explain::Fate;
use crate::control::{Command, EXPLAIN_ZOOM, Tool};
use crate::life::{Point, Rect};
use crate::messages::wording::printable;
use crate::render::Camera;

/// Paints in cell coordinates.
struct Overlay {
    painter: Painter,
    camera: Camera,
    area: egui::Rect,
    scale: f32,
}

impl Overlay {
    fn place(&self, cells: Rect) -> egui::Rect {
        let corner = |cell: Point| {
            let pixel = self.camera.pixel_of(cell);
            self.area.min
                + vec2(pixel.x.clamp(-1e4, 1e5) as f32, pixel.y.clamp(-1e4, 1e5) as f32) / self.scale
        };
        let rect = egui::Rect::from_min_max(corner(cells.min), corner(cells.max.offset(1, 1)));
        rect.union(egui::Rect::from_min_size(rect.min, vec2(1.0, 1.0)))
    }

    fn cell(&self, cell: Point) -> egui::Rect {
        self.place(Rect::spanning(cell, cell))
    }

    fn outline(&self, cells: Rect, colour: Color32, fill: f32) {
        self.painter.rect(
            self.place(cells),
            0.0,
            colour.gamma_multiply(fill),
            Stroke::new(1.5, colour),
            StrokeKind::Outside,
        );
    }
}

pub fn show(ui: &mut Ui, area: egui::Rect, stage: &mut Stage) {
    let (doc, theme) = (stage.doc, stage.theme);
    let overlay =
        Overlay { painter: ui.painter_at(area), camera: doc.view.camera, area, scale: ui.pixels_per_point() };
    let explanation = doc.view.explain.then(|| explain(&overlay, stage));
    mark_editing(&overlay, stage);
    if doc.view.pointer.is_some() {
        ui.ctx().set_cursor_icon(if doc.editor.tool == Tool::Pan {
            CursorIcon::Grab
        } else {
            CursorIcon::Crosshair
        });
    }

    let card = |name: &str, pivot: Align2, inset: egui::Vec2| {
        Area::new(egui::Id::unique(name))
            .pivot(pivot)
            .fixed_pos(pivot.pos_in_rect(&area) + inset)
            .constrain_to(area)
            .fade_in(false)
    };
    let widest = (area.width() - 60.0).clamp(80.0, 640.0);
    if let Some((stop, stops)) = doc.clock.tour.as_ref().map(|touring| touring.position()) {
        card("tour", Align2::LEFT_TOP, vec2(16.0, 16.0)).interactable(false).show(ui.ctx(), |ui| {
            theme.card().show(ui, |ui| {
                ui.set_max_width(widest.min(300.0));
                ui.spacing_mut().item_spacing.y = 3.0;
                let name = printable(&doc.file.name());
                // In a low window the whole card would hide the pattern.
                if area.height() < 400.0 {
                    ui.label(theme.caption(&format!("Tour: {name}")));
                    return;
                }
                ui.label(theme.caption(&format!("Tour {stop} of {stops}")));
                ui.heading(name);
                if let Some(comment) = doc.file.notes.comments.first() {
                    ui.weak(printable(comment));
                }
            });
        });
    }
    if let Some(text) = explanation {
        card("explanation", Align2::CENTER_TOP, vec2(0.0, 12.0)).interactable(false).show(ui.ctx(), |ui| {
            theme.card().show(ui, |ui| {
                ui.set_max_width(widest);
                ui.label(text);
            });
        });
    }
    // A dialog that asks for a path again shows the reason itself.
    let notice = stage.desk.notice.as_ref().filter(|_| stage.desk.refused.is_none());
    let progress = stage.workspace.progress();
    if progress.is_some() || notice.is_some() {
        let place = card("notice", Align2::CENTER_BOTTOM, vec2(0.0, -16.0)).interactable(progress.is_some());
        place.show(ui.ctx(), |ui| {
            theme.card().show(ui, |ui| {
                ui.set_max_width(widest);
                if let Some(notice) = notice {
                    let ink = if notice.is_error { theme.bad } else { theme.text };
                    ui.label(RichText::new(notice.sentence()).color(ink));
                }
                if let Some((label, share)) = progress {
                    ui.horizontal(|ui| {
                        ui.label(label);
                        ui.add(
                            ProgressBar::new(share)
                                .desired_width(140.0)
                                .desired_height(6.0)
                                .fill(theme.accent),
                        );
                        stage.wire(ui.button("Cancel"), "Stop here", Command::Cancel);
                    });
                }
            });
        });
    }
}

/// The selection, and a floating paste or else the cursor.
fn mark_editing(overlay: &Overlay, stage: &Stage) {
    let (editor, theme) = (&stage.doc.editor, stage.theme);
    if let Some(selection) = editor.selection {
        overlay.outline(selection, theme.mark, 0.14);
    }
    if let Some(floating) = &editor.floating {
        let fits = stage.doc.status().spec.grid.rect().encloses(floating.rect());
        let tint = if fits { theme.mark } else { theme.bad };
        overlay.outline(floating.rect(), tint.gamma_multiply(0.6), 0.1);
        for cell in &floating.preview {
            let rect = overlay.cell(cell.offset(floating.at.x, floating.at.y));
            overlay.painter.rect_filled(rect, 0.0, tint.gamma_multiply(0.85));
        }
    } else if let Some(cursor) = editor.cursor {
        let stroke = Stroke::new(2.5, theme.mark);
        overlay.painter.rect_stroke(overlay.cell(cursor).expand(1.0), 2.0, stroke, StrokeKind::Outside);
    }
}

/// Draws each cell's neighbour count and fate, and returns what to say about the one pointed at.
fn explain(overlay: &Overlay, stage: &Stage) -> String {
    let (doc, theme, camera) = (stage.doc, stage.theme, overlay.camera);
    if camera.at.zoom < EXPLAIN_ZOOM * f64::from(overlay.scale).clamp(1.0, 2.0) {
        return "Zoom in to see what each cell will do.".into();
    }
    let side = camera.at.zoom as f32 / overlay.scale;
    let (font, ground) =
        (FontId::proportional((side * 0.5).round()), colour(stage.desk.preferences.palette().background));
    for verdict in
        doc.sight.verdicts.iter().filter(|verdict| verdict.neighbours > 0 || verdict.fate != Fate::StaysDead)
    {
        let (rect, painter) = (overlay.cell(verdict.cell), &overlay.painter);
        // Births are rings and deaths are struck through, so that colour is not the only cue.
        let ink = match verdict.fate {
            Fate::Born => {
                painter.circle_stroke(rect.center(), side * 0.38, Stroke::new(side * 0.07, theme.good));
                theme.good
            }
            Fate::StaysDead | Fate::Fades => theme.weak,
            Fate::Survives => {
                painter.circle_filled(rect.center(), side * 0.34, ground);
                theme.text
            }
            Fate::Lonely | Fate::Crowded | Fate::Dies => {
                let stroke = Stroke::new(side * 0.11, ground);
                painter.line_segment([rect.left_top(), rect.right_bottom()], stroke);
                painter.line_segment([rect.right_top(), rect.left_bottom()], stroke);
                painter.circle_filled(rect.center(), side * 0.34, ground);
                theme.bad
            }
        };
        painter.text(rect.center(), Align2::CENTER_CENTER, verdict.neighbours, font.clone(), ink);
    }
    let pointed = doc.editor.cursor.or(doc.view.hovered());
    let Some(verdict) = doc.sight.verdicts.iter().find(|verdict| Some(verdict.cell) == pointed) else {
        return "Numbers count live neighbours. Ringed cells will be born and crossed cells will die. Point at one to see why.".into();
    };
    overlay.outline(Rect::spanning(verdict.cell, verdict.cell).grown(1), theme.mark, 0.0);
    verdict.reason()
}
