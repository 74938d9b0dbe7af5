//! The forms that make a new world and change the present one's rule or grid.

use egui::{ComboBox, Grid, Slider, Ui, vec2};
use emberlife_base::error::{Error, Result};
use emberlife_formats::Rulebook;
use emberlife_life::{Edges, Marks, Rule, RuleChoice, RuleSpec, Soup};

use super::fields::field;
use super::theme::PHONE;
use crate::files::recipe::{EdgeKind, Recipe, parse_size};

const SIZES: [u64; 8] = [10, 30, 60, 256, 1024, 4096, 16_384, 65_536];

fn is_phone(ui: &Ui) -> bool {
    ui.ctx().content_rect().width() < PHONE
}

/// On a phone it stands above its row.
fn label(ui: &mut Ui, text: &str) {
    ui.weak(text);
    if is_phone(ui) {
        ui.end_row();
    }
}

fn box_width(ui: &Ui) -> f32 {
    if is_phone(ui) { 140.0 } else { 190.0 }
}

#[derive(Default)]
pub struct WorldForm {
    rule: String,
    rulebook: Rulebook,
    /// The rule files that there are, and what the text was last found to mean.
    files: Vec<String>,
    found: Option<(String, Result<RuleChoice, String>)>,
    size: String,
    edges: EdgeKind,
    density: f64,
    seed: String,
}

impl WorldForm {
    pub fn of(spec: &RuleSpec, is_new: bool, rulebook: Rulebook) -> Self {
        let rect = spec.grid.finite_rect();
        let plain = rect.is_some() && matches!(spec.grid.edges(), Edges::Dead | Edges::WRAP);
        Self {
            // A grid that the fields cannot describe stays in the rule's suffix.
            rule: if plain || is_new { spec.rule.to_string() } else { spec.to_string() },
            files: rulebook.names(),
            rulebook,
            found: None,
            size: rect
                .map_or("256x256".into(), |rect| format!("{}x{}", rect.width(), rect.height())),
            edges: match spec.grid.edges() {
                _ if !plain => EdgeKind::Open,
                Edges::Dead => EdgeKind::Dead,
                _ => EdgeKind::Wrap,
            },
            density: 0.0,
            seed: String::new(),
        }
    }

    fn has_suffix(&self) -> bool {
        RuleSpec::split(&self.rule).1.is_some()
    }

    /// Looks the rule up only when its text has changed.
    fn choice(&mut self) -> Result<RuleChoice> {
        self.found.take_if(|found| found.0 != self.rule);
        let choose = || {
            (self.rule.clone(), self.rulebook.choose(&self.rule).map_err(|error| error.to_string()))
        };
        self.found.get_or_insert_with(choose).1.clone().map_err(Error::invalid)
    }

    fn spec_rows(&mut self, ui: &mut Ui, fresh: bool) {
        label(ui, "Rule");
        ui.horizontal(|ui| {
            field(ui, &mut self.rule, "B3/S23", box_width(ui), fresh).accessible_name("Rule");
            let known = self.choice().ok().and_then(|RuleChoice { rule, .. }| {
                rule.common_name().or(rule.file().map(|_| "Rule file"))
            });
            ComboBox::from_id_salt("rules")
                .selected_text(known.unwrap_or("Other"))
                .width(box_width(ui) - 30.0)
                .show_ui(ui, |ui| {
                    for (name, rule) in Rule::named() {
                        ui.selectable_value(&mut self.rule, rule.to_string(), name);
                    }
                    ui.separator();
                    for name in Marks::ALL
                        .map(|marks| format!("Life{}", marks.suffix()))
                        .iter()
                        .chain(&self.files)
                    {
                        ui.selectable_value(
                            &mut self.rule,
                            name.clone(),
                            name.chars().take(32).collect::<String>(),
                        );
                    }
                });
        });
        ui.end_row();

        let enabled = !self.has_suffix();
        label(ui, "Edges");
        ui.add_enabled_ui(enabled, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().button_padding.x = 6.0;
                for (edges, name) in [
                    (EdgeKind::Open, "Unbounded"),
                    (EdgeKind::Dead, "Dead edges"),
                    (EdgeKind::Wrap, "Wrap round"),
                ] {
                    if ui.add(egui::Button::new(name).selected(self.edges == edges)).clicked() {
                        self.edges = edges;
                    }
                }
            })
        });
        ui.end_row();

        label(ui, "Size");
        ui.add_enabled_ui(enabled, |ui| {
            ui.horizontal(|ui| {
                let size = field(ui, &mut self.size, "Width x height", box_width(ui), false);
                let mut changed = size.accessible_name("Size").changed();
                ComboBox::from_id_salt("sizes")
                    .selected_text("Presets")
                    .width(box_width(ui) - 30.0)
                    .show_ui(ui, |ui| {
                        for side in SIZES {
                            changed |= ui
                                .selectable_value(
                                    &mut self.size,
                                    format!("{side}x{side}"),
                                    format!("{side} x {side}"),
                                )
                                .clicked();
                        }
                    });
                // Someone who picks a size for an empty world wants it to have edges.
                if changed && self.edges == EdgeKind::Open && self.density == 0.0 {
                    self.edges = EdgeKind::Dead;
                }
            })
        });
        ui.end_row();
    }

    fn rows(&mut self, ui: &mut Ui, contents: impl FnOnce(&mut Self, &mut Ui)) {
        Grid::new("world")
            .spacing(vec2(14.0, 10.0))
            .min_col_width(52.0)
            .show(ui, |ui| contents(self, ui));
    }

    pub fn change_spec(&mut self, ui: &mut Ui, fresh: bool) -> Result<RuleSpec> {
        self.rows(ui, |form, ui| form.spec_rows(ui, fresh));
        ui.weak(
            "Any of Golly's spellings works, with a grid suffix such as :K60*,40 for twisted \
            edges.",
        );
        let RuleChoice { rule, grid } = self.choice()?;
        RuleSpec { rule, grid: grid.map_or_else(|| self.edges.grid(parse_size(&self.size)?), Ok)? }
            .checked()
    }

    pub fn new_world(&mut self, ui: &mut Ui, fresh: bool) -> Result<Recipe> {
        self.rows(ui, |form, ui| {
            form.spec_rows(ui, fresh);
            label(ui, "Density");
            ui.horizontal(|ui| {
                ui.spacing_mut().slider_width = box_width(ui);
                ui.add(
                    Slider::new(&mut form.density, 0.0..=100.0)
                        .suffix("%")
                        .max_decimals(1)
                        .step_by(0.5),
                )
                .accessible_name("Density");
                if !is_phone(ui) {
                    ui.weak(if form.density == 0.0 { "empty" } else { "at random" });
                }
            });
            ui.end_row();
            label(ui, "Seed");
            ui.add_enabled_ui(form.density > 0.0, |ui| {
                field(ui, &mut form.seed, "Any", box_width(ui), false).accessible_name("Seed")
            });
            ui.end_row();
        });
        let rule = Some(self.choice()?);
        let seed = match self.seed.trim() {
            "" => Soup::fresh_seed(),
            text => text.parse().map_err(|_| Error::invalid("a seed is a whole number"))?,
        };
        let mut recipe = Recipe { rule, ..Recipe::default() };
        // A grid suffix on the rule takes the place of the fields for size and edges.
        if !self.has_suffix() {
            recipe.size = Some(parse_size(&self.size)?);
            recipe.edges = Some(self.edges);
        }
        if self.density > 0.0 {
            recipe.soup = Some(Soup::new(self.density / 100.0, seed)?);
        }
        Ok(recipe)
    }
}
