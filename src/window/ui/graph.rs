//! The population graph.

use egui::{CursorIcon, RichText, Ui};
use egui_plot::{AxisHints, GridMark, Line, Plot, Points};
use emberlife_base::wording::grouped;

use super::panel::PanelContext;
use crate::control::Command;

/// An axis's label: `950`, `12k`, `1.5M`, `2e15`. Marks between whole numbers have none.
fn tick_label(mark: GridMark, _: &std::ops::RangeInclusive<f64>) -> String {
    match mark.value {
        value if value < 0.0 || value.fract() != 0.0 => String::new(),
        value if value < 1e4 => value.to_string(),
        value if value < 1e6 => format!("{}k", value / 1e3),
        value if value < 1e9 => format!("{}M", value / 1e6),
        value => format!("{value:e}"),
    }
}

/// The gaps between the lines for generations. The least is 1, 2 or 5 times a power of ten, and
/// makes at most five lines, so that each has room for its number.
fn generation_steps(input: egui_plot::GridInput) -> [f64; 3] {
    let (first, last) = input.bounds;
    let least = ((last - first) / 5.0).max(1.0);
    let power = 10f64.powf(least.log10().floor());
    let factor = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= least).unwrap_or(10.0);
    let step = factor * power;
    [step, 10.0 * step, 100.0 * step]
}

/// Draws the graph, `height` points tall, with a line of text under it. That gives the population
/// at the generation under the pointer, or else at the last point. A click goes to that generation.
pub fn show(ui: &mut Ui, panel: &mut PanelContext, height: f32) {
    let points = panel.doc.graph.points();
    let theme = panel.theme;
    let Some(&present) = points.last() else { return };
    let (first_generation, _) = points[0];
    let (_, present_population) = present;
    let place = |&(generation, population): &(u64, u128)| [generation as f64, population as f64];
    let axis = |hints: AxisHints<'static>, spacing| {
        let font = egui::FontId::proportional(11.0);
        vec![
            hints
                .formatter(tick_label)
                .label_spacing(spacing)
                .tick_label_color(theme.weak)
                .tick_label_font(font),
        ]
    };
    // The height is part of the id, since the panel and the dialog may both show the graph.
    let plot = Plot::new(("population", height.to_bits()))
        .height(height)
        .custom_x_axes(axis(AxisHints::new_x(), 36.0..=37.0))
        .custom_y_axes(axis(AxisHints::new_y(), 11.0..=12.0))
        .x_grid_spacer(egui_plot::uniform_grid_spacer(generation_steps))
        .grid_color(theme.weak)
        // Each axis spans at least 1, even for a single point or a level population.
        .include_x(first_generation as f64 + 1.0)
        .include_y(present_population as f64 + 1.0)
        .include_y((present_population as f64 - 1.0).max(0.0))
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_drag(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .show_x(false)
        .show_y(false);
    let shown = plot.show(ui, |plot| {
        let pointer = if plot.response().hovered() { plot.pointer_coordinate() } else { None };
        let nearest = |x: f64| {
            let pointed = x.round() as u64;
            points.iter().copied().min_by_key(|(generation, _)| generation.abs_diff(pointed))
        };
        let marked = pointer.and_then(|pointer| nearest(pointer.x)).unwrap_or(present);
        // A stretch is a run of generations that have been seen. No line crosses the gaps between.
        for stretch in panel.doc.graph.stretches() {
            let places = Vec::from_iter(stretch.iter().map(place));
            // A stretch that is too short to show as a line still has this dot.
            plot.points(Points::new("", places[0]).color(theme.accent).radius(1.5));
            plot.line(Line::new("", places).color(theme.accent).width(1.2));
        }
        plot.points(Points::new("", place(&marked)).color(theme.text).radius(3.0));
        marked
    });
    let (generation, population) = shown.inner;
    let peak = points.iter().map(|&(_, population)| population).max().unwrap_or(0);
    let reading = format!(
        "{} at generation {}. Peak {}.",
        grouped(population),
        grouped(generation),
        grouped(peak)
    );
    ui.add(egui::Label::new(RichText::new(reading).small().weak()).truncate());
    if shown.response.on_hover_cursor(CursorIcon::PointingHand).clicked() {
        panel.send(Command::GoTo(generation));
    }
}
