//! The tour's panel, which is the first thing that a newcomer sees. It stands beside the world, or
//! above it where the window is narrow, and its buttons come first so that they keep their places.

use egui::{Label, RichText, Ui};
use emberlife_base::wording::printable;

use super::help;
use super::panel::PanelContext;
use super::scrolling;
use crate::control::{Command, LESSON, Phase, TourChoice, clauses};
use crate::files::recipe::Recipe;

/// The buttons, and after them a `title` if there is one.
fn buttons(ui: &mut Ui, panel: &mut PanelContext, title: Option<Label>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        panel.wire(ui.button("Next"), "The tour's next pattern", Command::NextStop(1));
        let view = &panel.doc.view;
        let explain = ui.add(egui::Button::new("Explain").selected(view.explain));
        if explain.clicked() && !view.explain {
            // Explain's numbers can be read only in a world that is close and at rest. So Play,
            // which toggles, pauses the world.
            if panel.doc.clock.phase == Phase::Run {
                panel.send(Command::Play);
            }
            panel.send(Command::LookClosely);
        }
        panel.wire(explain, "Show what each cell will do, and why", Command::Explain);
        let own = ui.button("Start your own");
        panel.wire(own, "An empty world to draw in", Command::New(Recipe::default()));
        let lesson = ui.add(panel.theme.primary("Take the lesson"));
        let tip = "From the four rules to a working logic gate";
        panel.wire(lesson, tip, Command::Tour(TourChoice::Named(LESSON.into())));
        if let Some(title) = title {
            ui.add(title);
        }
    });
}

fn caption(panel: &PanelContext) -> String {
    let position = panel.doc.clock.tour.as_ref().map(|touring| touring.position());
    position.map_or(String::new(), |(stop, stops)| format!("Tour {stop} of {stops}"))
}

pub fn beside(ui: &mut Ui, panel: &mut PanelContext) {
    ui.label(panel.theme.caption(&caption(panel)));
    buttons(ui, panel, None);
    scrolling::rest_of_panel(ui, |ui| {
        ui.add_space(6.0);
        ui.heading(printable(&panel.doc.file.name()));
        if let Some(comment) = panel.doc.file.notes.comments.first() {
            ui.weak(printable(comment));
        }
        if let Some(sentence) = clauses::sentence(&panel.doc.status().spec.rule) {
            ui.add_space(12.0);
            ui.label(panel.theme.caption("The rule"));
            ui.label(sentence);
        }
        ui.add_space(12.0);
        help::colours(ui, panel);
    });
}

/// `is_brief` leaves only the name and the buttons, for a window that is low as well.
pub fn above(ui: &mut Ui, panel: &mut PanelContext, is_brief: bool) {
    ui.spacing_mut().item_spacing.y = 3.0;
    let title = format!("{}: {}", caption(panel), printable(&panel.doc.file.name()));
    let title = Label::new(panel.theme.caption(&title)).truncate();
    buttons(ui, panel, Some(title));
    if is_brief {
        return;
    }
    let rule = &panel.doc.status().spec.rule;
    let colours =
        if rule.is_coloured_by_state() { "state" } else { "age, and ghosts have just died" };
    let sentence = clauses::sentence(rule).unwrap_or_default();
    ui.label(RichText::new(format!("{sentence} Colour shows {colours}.")).small().weak());
}
