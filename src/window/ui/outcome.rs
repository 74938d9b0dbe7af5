//! The panel that says what the world becomes, and the gallery of a sweep.

use egui::{ProgressBar, RichText, Sense, Ui, Vec2};
use emberlife_analysis::apgcode::describe;
use emberlife_analysis::outcome::Outcome;
use emberlife_analysis::sweep::Gallery;
use emberlife_base::wording::{grouped, sentence};

use super::panel::PanelContext;
use super::scrolling;
use super::thumbnail::{self, Row, THUMBNAIL};
use crate::control::{Command, Thumbnail};

/// The kinds of object that get a picture of their own.
const MOST_PICTURED: usize = 8;
/// How long an outcome stays in sight once its world has changed.
const FADE_SECONDS: f32 = 0.3;

fn picture(ui: &mut Ui, panel: &PanelContext, thumbnail: &Thumbnail, side: f32) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(side), Sense::hover());
    thumbnail::paint(ui, panel, thumbnail, rect);
    response
}

fn outcome(ui: &mut Ui, panel: &PanelContext, outcome: &Outcome) {
    ui.label(RichText::new(outcome.headline()).size(16.0));
    ui.horizontal_top(|ui| {
        let whole = picture(ui, panel, &Thumbnail::of(&outcome.body), 2.0 * THUMBNAIL + 6.0);
        whole.on_hover_text("The world at the end");
        ui.horizontal_wrapped(|ui| {
            for object in outcome.census.objects.iter().take(MOST_PICTURED) {
                let name = format!("{} × {}", grouped(object.count), describe(&object.apgcode));
                let thumbnail = Thumbnail::of(&object.picture.to_cells());
                picture(ui, panel, &thumbnail, THUMBNAIL).on_hover_text(name);
            }
        });
    });
}

/// Lists the outcomes of a sweep, which sends a ship at the rest of the world along several lanes
/// and with several delays. Each row has one trial, and a click sets that up in the world.
fn gallery(ui: &mut Ui, panel: &mut PanelContext, gallery: &Gallery) {
    let Gallery { trials, tried, abandoned } = gallery;
    let left_out =
        if *abandoned > 0 { format!(" Another {abandoned} took too long.") } else { String::new() };
    let counts = format!("{} outcomes of {} trials.{left_out}", trials.len(), tried - abandoned);
    ui.weak(format!("{counts} Click one to set it up."));
    scrolling::rest_of_panel(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (index, trial) in trials.iter().enumerate() {
            let title = &trial.outcome.objects();
            let detail = &format!("lane {:+}, delay {}", trial.lane, trial.delay);
            let row = Row { title, detail, figure: "", sense: Sense::click() };
            let row = row.show(ui, panel, || Thumbnail::of(&trial.outcome.body));
            panel.wire(row, &trial.outcome.headline(), Command::TakeTrial(index));
        }
    });
}

pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let is_closed = panel.title_row(ui, "Outcome", |_, _| {});
    if is_closed {
        // This command toggles the panel.
        panel.send(Command::Outcome);
    }
    let forecast = &panel.doc.forecast;
    // A steady height keeps the gallery under the pointer while its trials are clicked.
    ui.vertical(|ui| {
        ui.set_min_height(3.0 * THUMBNAIL + 12.0);
        // The last outcome fades away, unless the next is quick to take its place.
        let faded =
            ui.ctx().animate_bool_with_time(ui.scope_id(), forecast.is_out_of_date(), FADE_SECONDS);
        let is_gone = forecast.is_out_of_date() && faded == 1.0;
        if forecast.is_out_of_date() && !is_gone {
            ui.multiply_opacity(1.0 - faded);
        }
        let shown = if is_gone { &None } else { &forecast.outcome };
        match shown {
            Some(Ok(known)) => outcome(ui, panel, known),
            Some(Err(cause)) => drop(ui.weak(sentence(cause))),
            None => drop(ui.weak("Working it out…")),
        }
    });
    ui.separator();
    let editor = &panel.doc.editor;
    let has_ship = editor.selection.is_some() || editor.floating.is_some();
    let sweep = ui.add_enabled(has_ship, egui::Button::new("Sweep the selected ship"));
    panel.wire(sweep, "Try it on the lanes beside its own, at each timing", Command::Sweep);
    match (forecast.sweep_progress(), forecast.gallery(panel.doc.status().head)) {
        (Some(share), _) => {
            ui.add(ProgressBar::new(share).desired_height(6.0).fill(panel.theme.accent));
        }
        (None, Some(Ok(found))) => gallery(ui, panel, found),
        (None, Some(Err(cause))) => drop(ui.colored_label(panel.theme.bad, sentence(cause))),
        (None, None) => {
            ui.weak("Select or paste a spaceship, to see all that it can make of the rest.");
        }
    }
}
