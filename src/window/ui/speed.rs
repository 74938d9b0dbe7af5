//! The controls for the speed: a slider for a mouse, and a menu for a finger.

use egui::{Slider, Ui, vec2};

use super::menus;
use super::panel::PanelContext;
use crate::control::{Command, Speed};

/// The generations a second that the menu offers by name.
const USUAL_RATES: [u64; 6] = [1, 5, 30, 120, 960, 15_360];

/// Where a speed lies along the slider. Most are astronomical, so those get little of its length.
fn position(speed: Speed) -> f64 {
    let last_ordinary = Speed::near(u64::MAX).notch();
    let ordinary_notches = speed.notch().min(last_ordinary) as f64;
    let astronomical_notches = speed.notch().saturating_sub(last_ordinary) as f64;
    let gap_before_max = if speed == Speed::MAX { 2.0 } else { 0.0 };
    ordinary_notches + astronomical_notches.sqrt() + gap_before_max
}

/// Shows the slider for the speed. Speeds come in notches that `position` spaces unevenly along it,
/// so a drag picks the notch that is nearest.
fn slider(ui: &mut Ui, panel: &mut PanelContext) {
    let speed = panel.doc.clock.playback.speed;
    ui.allocate_ui(vec2(176.0, panel.theme.control().y), |ui| {
        ui.horizontal(|ui| {
            ui.set_min_width(176.0);
            ui.spacing_mut().slider_width = 92.0;
            ui.spacing_mut().item_spacing.x = 6.0;
            ui.add_space(6.0);
            let mut place = position(speed);
            let slider =
                ui.add(Slider::new(&mut place, 0.0..=position(Speed::MAX)).show_value(false));
            // A screen reader says the speed, and not the place along the slider.
            ui.ctx().accesskit_node_builder(slider.id, |node| node.set_value(speed.to_string()));
            if slider
                .accessible_name("Speed")
                .on_hover_text("Generations a second  (+ and -)")
                .changed()
            {
                let speeds = (0..=Speed::MAX.notch()).map(Speed::from_notch);
                let distance = |speed: &Speed| (position(*speed) - place).abs();
                let nearest = speeds.min_by(|a, b| distance(a).total_cmp(&distance(b)));
                panel.send(Command::SetSpeed(nearest.unwrap_or(speed)));
            }
            ui.label(speed.to_string());
        });
    });
}

/// A button that opens a menu of speeds. Its buttons for slower and faster leave it open.
pub fn menu(ui: &mut Ui, panel: &mut PanelContext) {
    let speed = panel.doc.clock.playback.speed;
    ui.spacing_mut().button_padding.x = 4.0;
    menus::popup(ui, "Speed", |ui| {
        ui.horizontal(|ui| {
            panel.wire(ui.button("Slower"), "Run slower", Command::Slower);
            panel.wire(ui.button("Faster"), "Run faster", Command::Faster);
            ui.label(speed.to_string());
        });
        for usual in USUAL_RATES.map(Speed::near).into_iter().chain([Speed::MAX]) {
            menus::choice(ui, panel, &usual.to_string(), usual == speed, Command::SetSpeed(usual));
        }
    });
}

/// Shows whichever suits the screen. The slider has too many notches for a finger.
pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    if panel.theme.is_touch { menu(ui, panel) } else { slider(ui, panel) }
}
