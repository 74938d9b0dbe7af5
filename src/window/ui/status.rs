//! The timeline and the status line along the bottom.

use egui::accesskit::{Action, ActionData};
use egui::{Align, Button, Layout, RichText, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};
use emberlife_base::wording::{abridged, grouped, rate};

use super::icons::Icon;
use super::message::MessageLine;
use super::panel::PanelContext;
use super::{message, speed, toolbar};
use crate::control::{Command, Dialog, Phase};

/// The height of the timeline as it is drawn, in points.
const RAIL: f32 = 10.0;

/// Draws a bar over the whole run, with a tick for each edit and snapshot, along the bottom of
/// `area`. A click or a drag anywhere in `area` goes to that generation.
fn timeline(ui: &mut Ui, panel: &mut PanelContext, area: egui::Rect) {
    let status = panel.doc.status();
    let theme = panel.theme;
    let (first, last) = status.span.clone().into_inner();
    let response = ui.interact(area, egui::Id::unique("timeline"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::slider(true, status.generation as f64, "Timeline"));
    ui.ctx().accesskit_node_builder(response.id, |node| {
        node.set_min_numeric_value(first as f64);
        node.set_max_numeric_value(last as f64);
        node.add_action(Action::SetValue);
    });
    ui.input(|input| {
        for request in input.accesskit_action_requests(response.id, Action::SetValue) {
            if let Some(ActionData::NumericValue(generation)) = request.data {
                panel.send(Command::GoTo(generation.round() as u64));
            }
        }
    });
    let rail = area.with_min_y(area.bottom() - RAIL).shrink2(vec2(5.0, 0.0));
    let place = |generation: u64| {
        let share = generation.saturating_sub(first) as f64 / (last - first).max(1) as f64;
        pos2(rail.left() + rail.width() * share.min(1.0) as f32, rail.center().y)
    };
    let painter = ui.painter();
    let present = place(panel.doc.figures().generation);
    painter.line_segment([rail.left_center(), rail.right_center()], Stroke::new(3.0, theme.raised));
    painter.line_segment(
        [rail.left_center(), present],
        Stroke::new(3.0, theme.panel.lerp_to_gamma(theme.accent, 0.55)),
    );
    let mut edits: Vec<_> =
        status.edits.iter().copied().filter(|&generation| generation > first).collect();
    edits.dedup();
    let tick = |generation: u64, colour| {
        painter.vline(place(generation).x, rail.y_range().shrink(1.5), Stroke::new(1.5, colour));
    };
    for generation in edits {
        tick(generation, theme.weak);
    }
    for snapshot in &status.snapshots {
        tick(snapshot.moment.generation, theme.mark);
    }
    painter.circle_filled(present, if response.hovered() { 6.0 } else { 4.5 }, theme.accent);

    if let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) {
        let share = f64::from((pointer.x - rail.left()) / rail.width().max(1.0)).clamp(0.0, 1.0);
        let generation =
            first.saturating_add((share * (last - first) as f64).round() as u64).min(last);
        if (response.clicked() || response.dragged()) && generation != status.goal {
            panel.send(Command::GoTo(generation));
        }
        response.on_hover_text_at_pointer(format!("Generation {}", grouped(generation)));
    }
}

/// A labelled figure. It keeps at least `width`, so that the line stands still as figures change.
fn figure(ui: &mut Ui, label: &str, value: String, width: f32) {
    let start = ui.cursor().left();
    ui.weak(label);
    ui.label(value);
    ui.add_space((start + width - ui.cursor().left()).max(10.0));
}

/// The timeline with the main figures over it, which together are tall enough for a finger, and
/// Undo beside it.
fn timeline_with_figures(ui: &mut Ui, panel: &mut PanelContext) {
    let for_undo = panel.theme.control().x + 2.0 * ui.spacing().item_spacing.x;
    let size = vec2((ui.available_width() - for_undo).max(0.0), panel.theme.control().y.max(32.0));
    let (area, _) = ui.allocate_exact_size(size, Sense::hover());
    let figures = panel.doc.figures();
    let text =
        format!("Gen {}   Pop {}", grouped(figures.generation), abridged(figures.population));
    let above = area.with_max_y(area.bottom() - RAIL).shrink2(vec2(4.0, 0.0));
    let above = egui::UiBuilder::new().max_rect(above).layout(Layout::left_to_right(Align::Center));
    ui.new_child(above).add(egui::Label::new(text).truncate());
    timeline(ui, panel, area);
    ui.add_enabled_ui(panel.doc.status().can_undo, |ui| {
        panel.action(ui, Icon::UNDO, "Undo", Command::Undo)
    });
}

/// A phone has its play controls here, under the thumb.
fn compact(ui: &mut Ui, panel: &mut PanelContext) {
    let has_one_row = ui.available_width() >= 480.0;
    if !has_one_row {
        ui.horizontal(|ui| timeline_with_figures(ui, panel));
    }
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        toolbar::transport(ui, panel);
        speed::menu(ui, panel);
        panel.action(ui, Icon::FIT, "Fit the pattern", Command::Fit);
        if has_one_row {
            timeline_with_figures(ui, panel);
        }
    });
}

/// The name of the phase, after a dot that is lit while the world runs.
fn phase_label(ui: &mut Ui, panel: &PanelContext) {
    let theme = panel.theme;
    let phase = &panel.doc.clock.phase;
    let ink = if *phase == Phase::Run { theme.accent } else { theme.weak };
    let (area, _) = ui.allocate_exact_size(vec2(64.0, 18.0), Sense::hover());
    ui.painter().circle_filled(area.left_center() + vec2(5.0, 0.0), 3.5, ink);
    let text_start = area.left_center() + vec2(14.0, 0.0);
    let font = egui::TextStyle::Body.resolve(ui.style());
    ui.painter().text(text_start, egui::Align2::LEFT_CENTER, phase.name(), font, theme.text);
}

/// The rule and the grid, as a button that opens the dialog for changing them.
fn spec_button(ui: &mut Ui, panel: &mut PanelContext) {
    let spec = &panel.doc.status().spec;
    let rule = match spec.rule.common_name() {
        Some(name) => format!("{name} {}", spec.rule),
        None => spec.rule.to_string(),
    };
    let text = RichText::new(format!("{rule}, {}", spec.grid.describe())).color(panel.theme.weak);
    let button = ui.add(Button::new(text).frame_when_inactive(false).truncate());
    panel.wire(button, "Change the rule or the grid", Command::Show(Dialog::Rule));
}

/// Shows the message, the timeline and the row of figures, from top to bottom.
pub fn show(ui: &mut Ui, panel: &mut PanelContext, message_line: MessageLine) {
    let theme = panel.theme;
    let roomy = ui.available_width() > 900.0;
    ui.spacing_mut().item_spacing = vec2(5.0, if theme.is_touch { 3.0 } else { 0.0 });
    if !theme.is_touch {
        ui.spacing_mut().interact_size.y = 18.0;
        ui.spacing_mut().button_padding.y = 0.0;
    }
    message::show(ui, panel, message_line);
    if theme.is_compact(ui.ctx().content_rect().width()) {
        return compact(ui, panel);
    }
    let height = if theme.is_touch { theme.control().y } else { RAIL };
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    timeline(ui, panel, area);
    ui.horizontal(|ui| {
        phase_label(ui, panel);
        let [generation, population] =
            if roomy { ["Generation", "Population"] } else { ["Gen", "Pop"] };
        let width = |points: f32| if roomy { points } else { points * 0.6 };
        let figures = panel.doc.figures();
        figure(ui, generation, grouped(figures.generation), width(150.0));
        figure(ui, population, abridged(figures.population), width(150.0));
        figure(ui, "Zoom", panel.doc.view.describe_zoom(), width(100.0));
        if panel.doc.clock.phase == Phase::Run {
            figure(ui, "Gen/s", rate(panel.doc.clock.playback.achieved), width(100.0));
            figure(ui, "On", figures.engine.name().into(), width(90.0));
        }
        if let Some(cell) = panel.doc.editor.cursor.or(panel.doc.view.hovered()) {
            figure(ui, "Cell", format!("{}, {}", cell.x, cell.y), 0.0);
        }
        if roomy
            && panel.doc.editor.gesture.is_some()
            && let Some(selection) = panel.doc.editor.selection
        {
            figure(ui, "Selected", format!("{} x {}", selection.width(), selection.height()), 0.0);
        }
        if ui.available_width() > 80.0 {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| spec_button(ui, panel));
        }
    });
}
