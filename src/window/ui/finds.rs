//! What a soup search has found, while it runs and afterwards.

use egui::Ui;
use emberlife_analysis::apgcode::{ObjectKind, describe};
use emberlife_analysis::search::{Find, Haul, Record, Soups, seed_name};
use emberlife_base::wording::grouped;

use super::objects::ObjectRow;
use super::panel::PanelContext;
use crate::control::report::{open_find, open_soup};

const FILTERS: [(Option<ObjectKind>, &str); 5] = [
    (None, "All"),
    (Some(ObjectKind::Ships), "Ships"),
    (Some(ObjectKind::Oscillators), "Oscillators"),
    (Some(ObjectKind::StillLifes), "Still"),
    (Some(ObjectKind::Growth), "Growth"),
];
/// A long search has thousands of rare still lifes, and only the rarest are listed.
const MOST_ROWS: usize = 200;

#[derive(Default)]
pub struct FindsPage {
    only: Option<ObjectKind>,
    /// The find that was last clicked. It stays above the list, whose rows move during a search.
    chosen: Option<Find>,
}

/// A row for each kind of record, with buttons that open its three best soups.
fn records(ui: &mut Ui, panel: &mut PanelContext, soups: &Soups, haul: &Haul) {
    let lifespan: fn(&Record) -> u64 = |soup| soup.lifespan;
    let population: fn(&Record) -> u64 = |soup| soup.population;
    let lists = [
        ("Longest lived", &haul.longest, lifespan),
        ("Last to die out", &haul.diehards, lifespan),
        ("Most cells", &haul.largest, population),
    ];
    egui::Grid::new("records").min_col_width(0.0).show(ui, |ui| {
        for (label, list, figure) in lists.into_iter().filter(|(_, list, _)| !list.is_empty()) {
            ui.weak(label);
            for soup in list.iter().take(3) {
                let tip = format!("Open the soup with seed {}", seed_name(soup.seed, &soup.soup));
                panel.wire(ui.button(grouped(figure(soup))), &tip, open_soup(soups, soup.seed));
            }
            ui.end_row();
        }
    });
}

impl FindsPage {
    pub fn show(&mut self, ui: &mut Ui, panel: &mut PanelContext, soups: &Soups, haul: &Haul) {
        ui.label(haul.headline());
        ui.add_space(6.0);
        records(ui, panel, soups, haul);
        ui.add_space(6.0);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (kind, name) in FILTERS {
                ui.selectable_value(&mut self.only, kind, name);
            }
        });

        let is_from_this_search = |find: &Find| {
            let is_same = |other: &Find| other.apgcode == find.apgcode && other.seed == find.seed;
            haul.objects.iter().any(is_same)
        };
        ui.horizontal_wrapped(|ui| {
            match self.chosen.as_ref().filter(|it| is_from_this_search(it)) {
                Some(find) => {
                    let tip = format!("Seed {}", seed_name(find.seed, &find.soup));
                    panel.wire(ui.button("Open its soup"), &tip, open_soup(soups, find.seed));
                    ui.weak(describe(&find.apgcode));
                }
                None => drop(ui.weak("Rarest first. Click one to see it.")),
            }
        });

        let is_wanted =
            |find: &&Find| self.only.is_none() || ObjectKind::of(&find.apgcode) == self.only;
        // A haul lists the commonest objects first.
        let wanted = Vec::from_iter(haul.objects.iter().rev().filter(is_wanted));
        for &find in wanted.iter().take(MOST_ROWS) {
            let Find { apgcode, picture, count, .. } = find;
            let row = ObjectRow { apgcode, rule: &soups.overlay.spec.rule, picture, count: *count };
            if row.show(ui, panel).clicked() {
                panel.send(open_find(soups, find));
                self.chosen = Some(find.clone());
            }
        }
        match wanted.len() {
            0 => drop(ui.weak("There are none so far.")),
            1..=MOST_ROWS => {}
            all => drop(ui.weak(format!("Copy and Save have {} commoner ones.", all - MOST_ROWS))),
        }
    }
}
