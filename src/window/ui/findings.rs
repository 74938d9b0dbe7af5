//! The panel with two pages: what this world is or settles into, and what the last search found.

use egui::accesskit::Live;
use egui::{Grid, Label, Ui, vec2};
use emberlife_analysis::census::Census;
use emberlife_analysis::identify::Identity;
use emberlife_base::wording::sentence;

use super::finds::FindsPage;
use super::objects::ObjectRow;
use super::panel::PanelContext;
use super::period_map;
use super::scrolling;
use crate::control::report::{Report, Subject};
use crate::control::{Command, Dialog, PathUse};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Page {
    #[default]
    Answer,
    Finds,
}

fn title(report: &Report) -> &'static str {
    match report {
        Report::Identity(subject, _) => subject.title(),
        Report::Census(Subject::World, _) => "Census",
        Report::Census(Subject::Selection, _) => "Census of the selection",
        Report::Haul(..) => "Search",
    }
}

/// The pages that have something on them.
fn pages<'a>(panel: &PanelContext<'a>) -> Vec<(Page, &'a Report)> {
    let finds = panel.shared.finds.as_ref().map(|report| (Page::Finds, report));
    finds.into_iter().chain(panel.doc.answer().map(|report| (Page::Answer, report))).collect()
}

#[derive(Default)]
pub struct FindingsPanel {
    pub open: bool,
    /// The page that is shown if both have something on them.
    pub page: Page,
    /// The code of the object that was last clicked, and which of its places was shown. Each click
    /// finds another.
    last_found: Option<(String, usize)>,
    finds: FindsPage,
}

fn identity(ui: &mut Ui, panel: &mut PanelContext, identity: &Identity) {
    let finding = ui.heading(identity.finding());
    // This has a screen reader read out a new finding in a panel that is already open.
    ui.ctx().accesskit_node_builder(finding.id, |node| node.set_live(Live::Polite));
    if let Some(reason) = &identity.reason {
        ui.label(sentence(reason));
    }
    ui.add_space(6.0);
    Grid::new("facts").spacing(vec2(14.0, 4.0)).num_columns(2).show(ui, |ui| {
        for (label, value) in identity.facts() {
            ui.weak(label);
            ui.add(Label::new(value).wrap().selectable(true));
            ui.end_row();
        }
    });
    ui.horizontal_wrapped(|ui| {
        for (label, rule) in
            [("Copy min rule", &identity.min_rule), ("Copy max rule", &identity.max_rule)]
        {
            if let Some(rule) = rule
                && ui.button(label).clicked()
            {
                ui.ctx().copy_text(rule.clone());
            }
        }
    });
    period_map::show(ui, panel, &identity.period_map);
}

impl FindingsPanel {
    pub fn has_something_to_show(&self, panel: &PanelContext) -> bool {
        self.open && !pages(panel).is_empty()
    }

    pub fn show(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
        let pages = pages(panel);
        let chosen = pages.iter().find(|(page, _)| *page == self.page).or(pages.first());
        let Some(&(shown, report)) = chosen else { return };
        let is_closed = panel.title_row(ui, title(report), |ui, panel| {
            if ui.button("Copy").clicked() {
                ui.ctx().copy_text(report.text());
            }
            if shown == Page::Finds {
                let save = Command::Show(Dialog::Path(PathUse::Finds));
                panel.wire(ui.button("Save"), "Save the finds as JSON", save);
            }
        });
        if is_closed {
            self.open = false;
        }
        if pages.len() > 1 {
            ui.horizontal(|ui| {
                for &(page, report) in &pages {
                    if ui.selectable_label(page == shown, title(report)).clicked() {
                        self.page = page;
                    }
                }
            });
        }
        scrolling::rest_of_panel(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            match report {
                Report::Identity(_, found) => identity(ui, panel, found),
                Report::Census(subject, census) => self.census(ui, panel, *subject, census),
                Report::Haul(soups, haul) => self.finds.show(ui, panel, soups, haul),
            }
        });
    }

    fn census(&mut self, ui: &mut Ui, panel: &mut PanelContext, subject: Subject, census: &Census) {
        ui.label(census.headline());
        ui.add_space(6.0);
        for object in &census.objects {
            let row = ObjectRow {
                apgcode: &object.apgcode,
                rule: &panel.doc.status().spec.rule,
                picture: &object.picture,
                count: object.count,
            };
            let row = row.show(ui, panel);
            if row.on_hover_text("Click to find one, and again for the next").clicked() {
                let nth = match &self.last_found {
                    Some((apgcode, nth)) if *apgcode == object.apgcode => nth + 1,
                    _ => 0,
                };
                self.last_found = Some((object.apgcode.clone(), nth));
                // The objects are where they were at the census's generation, so the world goes
                // there. A selection was run alone, and the world may never look like that.
                if subject == Subject::World && panel.doc.status().generation != census.generation {
                    panel.send(Command::GoTo(census.generation));
                }
                if let Some(&place) = object.places.get(nth % object.places.len().max(1)) {
                    panel.send(Command::Find(place));
                }
            }
        }
    }
}
