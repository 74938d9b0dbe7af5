//! The bar along the top.

use egui::{Button, Slider, Ui, vec2};

use super::menus;
use super::stage::Stage;
use crate::control::{Command, Phase, Speed, Tool};

/// A gap between groups, which unlike a separator never starts a row of its own.
fn gap(ui: &mut Ui) {
    ui.add_space(10.0);
}

/// Each button has a label, a tooltip, whether it is lit, and its command.
fn group<const N: usize>(ui: &mut Ui, stage: &mut Stage, buttons: [(&str, &str, bool, Command); N]) {
    for (label, tip, lit, command) in buttons {
        stage.wire(ui.add(Button::new(label).selected(lit)), tip, command);
    }
    gap(ui);
}

/// Where a speed lies along the slider. Most are astronomical, so those get little of its length.
fn position(speed: Speed) -> f64 {
    let ordinary = Speed::near(u64::MAX).notch();
    let beyond = speed.notch().saturating_sub(ordinary) as f64;
    speed.notch().min(ordinary) as f64 + beyond.sqrt() + if speed == Speed::MAX { 2.0 } else { 0.0 }
}

fn speed(ui: &mut Ui, stage: &mut Stage) {
    let speed = stage.doc.clock.playback.speed;
    ui.allocate_ui(vec2(210.0, 24.0), |ui| {
        ui.horizontal(|ui| {
            ui.set_min_width(210.0);
            ui.weak("Speed");
            let mut place = position(speed);
            let slider = ui.add(Slider::new(&mut place, 0.0..=position(Speed::MAX)).show_value(false));
            if slider.on_hover_text("Generations a second  (+ and -)").changed() {
                let speeds = (0..=Speed::MAX.notch()).map(Speed::from_notch);
                let distance = |speed: &Speed| (position(*speed) - place).abs();
                stage.send(Command::SetSpeed(
                    speeds.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(speed),
                ));
            }
            ui.label(speed.to_string());
        });
    });
}

/// `open` says whether the library and the history are showing. A `narrow` bar has their buttons in its
/// first row, which saves a row.
pub fn show(ui: &mut Ui, stage: &mut Stage, open: [bool; 2], narrow: bool) {
    let panels = [
        ("Library", "Classic patterns", open[0], Command::Library),
        ("History", "Population graph and snapshots", open[1], Command::Snapshots),
    ];
    let tool = |label, tip, tool| (label, tip, stage.doc.editor.tool == tool, Command::SetTool(tool));
    let tools = [
        tool("Draw", "Draw, or erase from a live cell", Tool::Draw),
        tool("Select", "Select a rectangle", Tool::Select),
        tool("Pan", "Drag the view", Tool::Pan),
    ];
    let views = [
        ("Fit", "Show everything", false, Command::Fit),
        ("Follow", "Keep the pattern in view", stage.doc.view.follow, Command::Follow),
        ("Explain", "Show what each cell will do, and why", stage.doc.view.explain, Command::Explain),
    ];
    let steps = [
        ("Back", "Back one generation", false, Command::Back),
        ("Step", "One step at this speed", false, Command::Step),
        ("Reset", "Return to the starting pattern", false, Command::Reset),
    ];
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        if narrow {
            ui.spacing_mut().button_padding.x = 6.0;
        }
        menus::show(ui, stage);
        gap(ui);
        let label = if stage.doc.clock.phase == Phase::Run { "Pause" } else { "Run" };
        stage.wire(ui.add(stage.theme.primary(label)), "Run or pause", Command::Play);
        group(ui, stage, steps);
        if narrow {
            group(ui, stage, panels.clone());
        }
        speed(ui, stage);
        group(ui, stage, tools);
        group(ui, stage, views);
        if !narrow {
            group(ui, stage, panels);
        }
    });
}
