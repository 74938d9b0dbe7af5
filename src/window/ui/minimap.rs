//! The map in a corner of the view: the pattern, and where the view lies. A click goes to a place.

use egui::{
    Color32, ColorImage, Sense, Stroke, StrokeKind, TextureHandle, TextureOptions, Ui, Vec2,
    WidgetInfo, pos2, vec2,
};
use emberlife_base::threads::Threads;
use emberlife_engine::{Sampled, Samples};
use emberlife_life::{Point, Rect};

use super::panel::PanelContext;
use super::theme::colour;
use crate::control::{Command, Minimap};
use crate::render::{Camera, Palette, Pixel, Scene, Size, software};

const SIZE: Vec2 = vec2(144.0, 108.0);
/// No box is drawn smaller than this, so that it can be found.
const LEAST_BOX: f32 = 5.0;

/// The picture as it was last drawn, and what it was drawn from.
#[derive(Clone)]
struct Drawn {
    revision: u64,
    palette: Palette,
    texture: TextureHandle,
}

/// One pixel for each sample, coloured as the view would colour it from so far away.
fn image(sampled: &Sampled, palette: &Palette) -> ColorImage {
    let Sampled { raster, samples: Samples::Cpu(samples), .. } = sampled else {
        unreachable!("a minimap's samples have been read back")
    };
    let [width, height] = [raster.blocks.width() as u32, raster.blocks.height() as u32];
    let zoom = 1.0 / f64::from(raster.level).exp2();
    let camera = Camera::from_corner(raster.cells().min, zoom, Size { width, height });
    let scene =
        Scene { camera, corner: Pixel::default(), palette, grid_lines: false, walls: false };
    let pixels = software::draw(&scene, sampled, samples, &Threads::ONE);
    ColorImage::from_rgb([width as usize, height as usize], &pixels)
}

fn texture(ui: &Ui, sampled: &Sampled, palette: &Palette) -> TextureHandle {
    let id = egui::Id::unique("minimap picture");
    if let Some(drawn) = ui.data(|data| data.get_temp::<Drawn>(id))
        && drawn.revision == sampled.revision
        && drawn.palette == *palette
    {
        return drawn.texture;
    }
    let options =
        TextureOptions { minification: egui::TextureFilter::Linear, ..TextureOptions::NEAREST };
    let texture = ui.ctx().load_texture("minimap", image(sampled, palette), options);
    let drawn =
        Drawn { revision: sampled.revision, palette: palette.clone(), texture: texture.clone() };
    ui.data_mut(|data| data.insert_temp(id, drawn));
    texture
}

/// Draws the pattern and the view's box, scaled so that both fit on the map. A click moves the
/// view.
pub fn show(ui: &mut Ui, panel: &mut PanelContext, minimap: &Minimap) {
    let (area, response) = ui.allocate_exact_size(SIZE, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, "Minimap"));
    let visible = panel.doc.view.camera.visible();
    let whole = minimap.bounds.union(visible);
    let middle = whole.centre();
    let room = SIZE - Vec2::splat(2.0 * LEAST_BOX);
    // `scale` is the map's points for each cell. `place` gives a cell's position on the map, and
    // `boxed` gives that of a box of cells, enlarged to at least `least` points a side.
    let scale = (room / vec2(whole.width() as f32, whole.height() as f32)).min_elem();
    let place = |cell: Point| {
        area.center() + vec2((cell.x - middle.x) as f32, (cell.y - middle.y) as f32) * scale
    };
    let boxed = |cells: Rect, least: f32| {
        let rect = egui::Rect::from_two_pos(place(cells.min), place(cells.max.offset(1, 1)));
        egui::Rect::from_center_size(rect.center(), rect.size().max(Vec2::splat(least)))
    };
    let palette = panel.doc.palette(panel.shared);
    let painter = ui.painter_at(area);
    painter.rect_filled(area, 4.0, colour(palette.ground(&panel.doc.status().spec.rule)));
    let pattern_box = boxed(minimap.bounds, LEAST_BOX);
    let is_speck = pattern_box.size().max_elem() < 2.0 * LEAST_BOX;
    // A pattern that has no picture, or is too small on the map for one, is a plain box in the
    // colour of the oldest cells.
    match minimap.picture.as_deref() {
        Some(sampled) if !is_speck => {
            let whole_texture = egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            let cells = boxed(sampled.raster.cells(), 1.0);
            painter.image(texture(ui, sampled, palette).id(), cells, whole_texture, Color32::WHITE);
        }
        _ => {
            let strength = if is_speck { 1.0 } else { 0.35 };
            painter.rect_filled(
                pattern_box,
                0.0,
                colour(palette.of_age(26)).gamma_multiply(strength),
            );
        }
    }

    // Lines through the view's box lead the eye to it, however small it is.
    let view_box = boxed(visible, LEAST_BOX);
    let guide = Stroke::new(1.0, panel.theme.mark.gamma_multiply(0.45));
    let centre = view_box.center();
    painter.hline(area.left()..=view_box.left(), centre.y, guide);
    painter.hline(view_box.right()..=area.right(), centre.y, guide);
    painter.vline(centre.x, area.top()..=view_box.top(), guide);
    painter.vline(centre.x, view_box.bottom()..=area.bottom(), guide);
    painter.rect_stroke(view_box, 0.0, Stroke::new(1.5, panel.theme.mark), StrokeKind::Outside);

    if response.clicked()
        && let Some(pointer) = response.interact_pointer_pos()
    {
        let by = (pointer - area.center()) / scale;
        // A point of the map may be millions of cells, so a click keeps to the pattern's box.
        let cell = minimap.bounds.nearest(middle.offset(by.x as i64, by.y as i64));
        panel.send(Command::LookAt(cell));
    }
    response.on_hover_text("Most of the pattern is out of sight. Click to go there, or press F.");
}
