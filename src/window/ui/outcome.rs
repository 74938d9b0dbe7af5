//! The panel that says what the world becomes, and the gallery of a sweep.

use std::ops::RangeInclusive;

use egui::{ProgressBar, RichText, Sense, Ui, Vec2};
use emberlife_analysis::apgcode::describe;
use emberlife_analysis::outcome::Outcome;
use emberlife_analysis::sweep::{Displacement, Gallery};
use emberlife_base::error::{Error, Result};
use emberlife_base::wording::{grouped, sentence};

use super::fields::field;
use super::panel::PanelContext;
use super::scrolling;
use super::thumbnail::{self, Row, THUMBNAIL};
use crate::control::{Command, SweepOptions, Thumbnail};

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

/// Lists the outcomes of a sweep, which tries a part against the rest of the world in several places
/// and with several delays. Each row has one trial, and a click sets that up in the world.
fn gallery(ui: &mut Ui, panel: &mut PanelContext, gallery: &Gallery) {
    let Gallery { trials, tried, abandoned } = gallery;
    let left_out =
        if *abandoned > 0 { format!(" Another {abandoned} took too long.") } else { String::new() };
    let outcomes = if trials.len() == 1 { "outcome" } else { "outcomes" };
    let counts = format!("{} {outcomes} of {} trials.{left_out}", trials.len(), tried - abandoned);
    let advice = if trials.is_empty() { "Try more delays." } else { "Click one to set it up." };
    ui.weak(format!("{counts} {advice}"));
    scrolling::rest_of_panel(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for (index, trial) in trials.iter().enumerate() {
            let title = &trial.outcome.objects();
            let place = match trial.moved {
                Displacement::Lane(lane) => format!("lane {lane:+}"),
                Displacement::By(by) => format!("moved {:+}, {:+}", by.x, by.y),
            };
            let detail = &format!("{place}, delay {}", trial.delay);
            let row = Row { title, detail, figure: "", sense: Sense::click() };
            let row = row.show(ui, panel, || Thumbnail::of(&trial.outcome.body));
            panel.wire(row, &trial.outcome.headline(), Command::TakeTrial(index));
        }
    });
}

#[derive(Default)]
pub struct OutcomePanel {
    /// What the boxes for a sweep hold.
    delays: String,
    wanted: String,
}

/// Reads a range of delays as typed: `10-40`, `10 to 40`, or `40` for all up to that.
fn parse_delays(text: &str) -> Result<Option<RangeInclusive<u64>>> {
    let text = text.replace("to", " ").replace("..", " ");
    let is_range = |text: &str| !text.trim_start().starts_with('-');
    let words = text.split([' ', '-', '–']).filter(|word| !word.is_empty());
    match Vec::from_iter(words.map(|word| word.parse::<u32>().ok()))[..] {
        [] => Ok(None),
        [Some(last)] if is_range(&text) => Ok(Some(0..=last.into())),
        [Some(first), Some(last)] if is_range(&text) && first <= last => {
            Ok(Some(first.into()..=last.into()))
        }
        _ => Err(Error::invalid("type the delays as two rising numbers, such as 0-40")),
    }
}

impl OutcomePanel {
    /// Shows the boxes and the button that start a sweep.
    fn sweep_form(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
        let boxes = ui.horizontal(|ui| {
            let delays = field(ui, &mut self.delays, "Delays, as 0-40", 124.0, false);
            [delays, field(ui, &mut self.wanted, "Look for, as boat", f32::INFINITY, false)]
        });
        let delays = parse_delays(&self.delays);
        if let Err(error) = &delays {
            ui.colored_label(panel.theme.bad, sentence(&error.to_string()));
        }
        let editor = &panel.doc.editor;
        let can_sweep = (editor.selection.is_some() || editor.floating.is_some()) && delays.is_ok();
        let button = ui.add_enabled(can_sweep, egui::Button::new("Sweep the selected part"));
        let options =
            SweepOptions { delays: delays.unwrap_or_default(), wanted: self.wanted.clone() };
        let typed_in = boxes.inner.iter().find(|text_box| text_box.has_focus());
        if let Some(text_box) = typed_in
            && can_sweep
            && ui.input(|input| input.key_pressed(egui::Key::Enter))
        {
            text_box.surrender_focus();
            panel.send(Command::Sweep(options.clone()));
        }
        panel.wire(
            button,
            "Try it in the places near its own, at each timing",
            Command::Sweep(options),
        );
    }

    pub fn show(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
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
            let faded = ui.ctx().animate_bool_with_time(
                ui.scope_id(),
                forecast.is_out_of_date(),
                FADE_SECONDS,
            );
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
        self.sweep_form(ui, panel);
        match (forecast.sweep_progress(), forecast.gallery(panel.doc.status().head)) {
            (Some(share), _) => {
                ui.add(ProgressBar::new(share).desired_height(6.0).fill(panel.theme.accent));
            }
            (None, Some(Ok(found))) => gallery(ui, panel, found),
            (None, Some(Err(cause))) => drop(ui.colored_label(panel.theme.bad, sentence(cause))),
            (None, None) => {
                ui.weak("Select or paste a spaceship, a still life or an oscillator, to see all that it can make of the rest.");
            }
        }
    }
}
