//! The bar along the top.

use egui::{Button, Slider, Ui, vec2};

use super::{Stage, menus};
use crate::control::{Command, Phase, Speed, Tool};

/// A gap between groups, which unlike a separator never starts a row of its own.
fn gap(ui: &mut Ui) {
    ui.add_space(12.0);
}

/// `open` says whether the library and the history are showing.
pub fn show(ui: &mut Ui, stage: &mut Stage, open: [bool; 2]) {
    let session = stage.session;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        menus::show(ui, stage);
        gap(ui);

        let label = if session.phase == Phase::Run { "Pause" } else { "Run" };
        stage.wire(ui.add(stage.theme.primary(label)), "Run or pause", Command::Play);
        stage.wire(ui.button("Back"), "Back one generation", Command::Back);
        stage.wire(ui.button("Step"), "One step at this speed", Command::Step);
        stage.wire(ui.button("Reset"), "Return to the starting pattern", Command::Reset);
        gap(ui);

        ui.allocate_ui(vec2(210.0, 24.0), |ui| {
            ui.horizontal(|ui| {
                ui.set_min_width(210.0);
                ui.weak("Speed");
                let mut notch = session.playback.speed.notch();
                let slider = ui.add(Slider::new(&mut notch, 0..=Speed::MAX.notch()).show_value(false));
                if slider.on_hover_text("Generations a second  (+ and -)").changed() {
                    stage.send(Command::SetSpeed(Speed::from_notch(notch)));
                }
                ui.label(session.playback.speed.to_string());
            });
        });

        let tool = |tool| (session.editor.tool == tool, Command::SetTool(tool));
        let groups = [
            vec![
                ("Draw", "Draw, or erase from a live cell", tool(Tool::Draw)),
                ("Select", "Select a rectangle", tool(Tool::Select)),
                ("Pan", "Drag the view", tool(Tool::Pan)),
            ],
            vec![
                ("Fit", "Show everything", (false, Command::Fit)),
                ("Follow", "Keep the pattern in view", (session.view.follow, Command::Follow)),
                ("Explain", "Show what each cell will do, and why", (session.view.explain, Command::Explain)),
            ],
            vec![
                ("Library", "Classic patterns", (open[0], Command::Library)),
                ("History", "Population graph and snapshots", (open[1], Command::Snapshots)),
            ],
        ];
        for group in groups {
            for (label, tip, (selected, command)) in group {
                stage.wire(ui.add(Button::new(label).selected(selected)), tip, command);
            }
            gap(ui);
        }
    });
}
