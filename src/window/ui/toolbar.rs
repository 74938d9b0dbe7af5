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

fn speed(ui: &mut Ui, stage: &mut Stage) {
    let speed = stage.doc.clock.playback.speed;
    ui.allocate_ui(vec2(210.0, 24.0), |ui| {
        ui.horizontal(|ui| {
            ui.set_min_width(210.0);
            ui.weak("Speed");
            let mut notch = speed.notch();
            let slider = ui.add(Slider::new(&mut notch, 0..=Speed::MAX.notch()).show_value(false));
            if slider.on_hover_text("Generations a second  (+ and -)").changed() {
                stage.send(Command::SetSpeed(Speed::from_notch(notch)));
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
