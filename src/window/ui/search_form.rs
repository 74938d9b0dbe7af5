//! The dialog that starts a soup search.

use egui::{DragValue, Grid, Ui, vec2};

use super::fields::field;
use crate::analysis::search::Soups;
use crate::control::Command;
use crate::count::parse_count;
use crate::error::Result;
use crate::files::recipe::{EdgeKind, Recipe};
use crate::life::{Rule, Soup};

pub struct SearchForm {
    soups: String,
    side: u64,
    percent: f64,
    pub seed: u64,
}

impl Default for SearchForm {
    fn default() -> Self {
        Self { soups: "10,000".into(), side: Soups::USUAL_SIZE[0], percent: 50.0, seed: 0 }
    }
}

impl SearchForm {
    pub fn show(&mut self, ui: &mut Ui, rule: &Rule, focus: bool) -> Result<Command> {
        Grid::new("search").spacing(vec2(14.0, 6.0)).num_columns(2).show(ui, |ui| {
            ui.weak("Soups");
            field(ui, &mut self.soups, "Soups", 120.0, focus);
            ui.end_row();
            let numbers = [
                ("Side", DragValue::new(&mut self.side).range(1..=1024).suffix(" cells")),
                ("Density", DragValue::new(&mut self.percent).range(0.0..=100.0).suffix("%")),
                ("First seed", DragValue::new(&mut self.seed)),
            ];
            for (label, number) in numbers {
                ui.weak(label);
                ui.add(number);
                ui.end_row();
            }
        });
        ui.weak(format!(
            "Each runs under {rule} on the plane until it settles. Esc stops the \
            search and shows what it has."
        ));
        let soup = Some(Soup::new(self.percent / 100.0, self.seed)?);
        let recipe = Recipe {
            rule: Some(rule.clone().into()),
            size: Some([self.side; 2]),
            edges: Some(EdgeKind::Open),
            soup,
            ..Recipe::default()
        };
        Ok(Command::Search(recipe, parse_count(self.soups.trim())?))
    }
}
