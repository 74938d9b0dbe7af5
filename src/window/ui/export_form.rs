//! The choices in the dialog that exports a picture or an animation.

use std::hash::{BuildHasher, BuildHasherDefault};

use egui::{Checkbox, ColorImage, DragValue, Grid, Id, Sense, TextureHandle, Ui, vec2};
use emberlife_base::error::Result;
use rustc_hash::FxHasher;

use super::panel::PanelContext;
use crate::control::{Command, Crop, Export, PathUse, Preview};
use crate::export::ANIMATION_FRAMES;
use crate::render::animation::FRAME_RATES;
use crate::render::{Camera, Size};

/// Shows the picture, or an animation's first frame, in a box whose size never changes.
fn preview(ui: &mut Ui, panel: &PanelContext) {
    let room = vec2(ui.available_width(), Preview::ROOM[1] as f32);
    let (area, _) = ui.allocate_exact_size(room, Sense::hover());
    ui.painter().rect_filled(area, 4.0, panel.theme.raised);
    let Some(Preview { size, pixels, .. }) = &panel.doc.preview else { return };
    let id = Id::unique("preview");
    let hash = BuildHasherDefault::<FxHasher>::default().hash_one(pixels);
    // The texture is kept from frame to frame, and made again only when the pixels change.
    let texture = match ui.data(|data| data.get_temp::<(u64, TextureHandle)>(id)) {
        Some((kept_hash, texture)) if kept_hash == hash => texture,
        _ => {
            let image = ColorImage::from_rgb([size.width as usize, size.height as usize], pixels);
            ui.ctx().load_texture("preview", image, Default::default())
        }
    };
    let points = texture.resolution_vec2() / ui.pixels_per_point();
    let shrink_to_fit = (room.x / points.x).min(1.0);
    let place = egui::Rect::from_center_size(area.center(), points * shrink_to_fit);
    egui::Image::new(&texture).paint_at(ui, place);
    ui.data_mut(|data| data.insert_temp(id, (hash, texture)));
}

/// Shows the preview and the choices for the export `what`, and sends any change to them. Returns
/// the size of the picture, or why there can be none.
pub fn show(ui: &mut Ui, panel: &mut PanelContext, what: PathUse) -> Result<Size> {
    let doc = panel.doc;
    let before = panel.doc.export(panel.shared);
    let mut export = before;
    preview(ui, panel);
    Grid::new("export").spacing(vec2(14.0, 6.0)).show(ui, |ui| {
        ui.weak("Crop to");
        ui.horizontal(|ui| {
            ui.selectable_value(&mut export.crop, Crop::View, "View");
            ui.add_enabled_ui(doc.editor.selection.is_some(), |ui| {
                let is_chosen = export.crop != Crop::View;
                if ui.selectable_label(is_chosen, "Selection").clicked() {
                    export.crop = doc.editor.selection.map_or(Crop::View, Crop::Selection);
                }
            });
        });
        ui.end_row();
        ui.weak("Cell size");
        ui.horizontal(|ui| {
            // A drag changes a small size in finer steps.
            let drag_speed = export.cell_size.min(4.0) / 40.0;
            ui.add(
                DragValue::new(&mut export.cell_size)
                    .range(Camera::MIN_ZOOM..=Camera::MAX_ZOOM)
                    .speed(drag_speed),
            );
            ui.label("pixels");
            ui.add_space(12.0);
            ui.add_enabled(
                export.cell_size >= Export::LEAST_RULED_SIZE,
                Checkbox::new(&mut export.grid_lines, "Grid lines"),
            )
            .on_disabled_hover_text(format!(
                "They need cells of {} pixels",
                Export::LEAST_RULED_SIZE
            ));
        });
        ui.end_row();
        if what == PathUse::Animation {
            animation(ui, &mut export, doc.script_state.show.length().is_some());
        }
    });
    if export != before {
        panel.send(Command::SetExport(export));
    }
    Ok(doc.export_framing(panel.shared)?.size())
}

/// The rows that only an animation has.
fn animation(ui: &mut Ui, export: &mut Export, script_has_length: bool) {
    ui.weak("Frames");
    ui.horizontal(|ui| {
        let mut is_automatic = export.frames.is_none();
        let label = if script_has_length { "As the script says" } else { "One period" };
        ui.checkbox(&mut is_automatic, label)
            .on_hover_text(format!("Or {ANIMATION_FRAMES} frames, if it does not repeat"));
        export.frames = if is_automatic { None } else { export.frames.or(Some(ANIMATION_FRAMES)) };
        if let Some(frames) = &mut export.frames {
            ui.add(DragValue::new(frames).range(1..=u32::MAX));
        }
    });
    ui.end_row();
    ui.weak("Step");
    ui.horizontal(|ui| {
        ui.add(DragValue::new(&mut export.step).range(1..=u64::MAX));
        ui.label("generations a frame");
    });
    ui.end_row();
    ui.weak("Rate");
    ui.horizontal(|ui| {
        ui.add(DragValue::new(&mut export.rate).range(FRAME_RATES).speed(0.2));
        ui.label("frames a second");
    });
    ui.end_row();
}
