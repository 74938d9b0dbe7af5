//! The forms that make a new world and change the present one's rule or grid.

use egui::{ComboBox, Grid, Slider, Ui, vec2};
use emberlife_base::error::{Error, Result};
use emberlife_formats::Rulebook;
use emberlife_life::{Edges, Marks, Rule, RuleChoice, RuleSpec, Soup};

use super::fields::field;
use super::scrolling;
use super::theme::PHONE;
use crate::files::recipe::{EdgeKind, Recipe, parse_size};

const SIZES: [u64; 8] = [10, 30, 60, 256, 1024, 4096, 16_384, 65_536];

/// The characters of a rule file's name that the list has room for.
const LONGEST_NAME: usize = 32;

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
    /// A form that starts from the present rule and grid. `is_new` says that it is for a new world.
    pub fn of(spec: &RuleSpec, is_new: bool, rulebook: Rulebook) -> Self {
        let rect = spec.grid.finite_rect();
        // The fields for size and edges can describe only a finite box with dead or wrapped edges.
        let fits_fields = rect.is_some() && matches!(spec.grid.edges(), Edges::Dead | Edges::WRAP);
        Self {
            // Any other bounded grid, such as a Klein bottle, is written after the rule as in
            // `B3/S23:K60*,40`. A new world does not inherit such a grid.
            rule: if fits_fields || is_new { spec.rule.to_string() } else { spec.to_string() },
            files: rulebook.names(),
            rulebook,
            found: None,
            size: rect
                .map_or("256x256".into(), |rect| format!("{}x{}", rect.width(), rect.height())),
            edges: match spec.grid.edges() {
                _ if !fits_fields => EdgeKind::Open,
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

    /// What the rule's text means. That may take reading a rule file, so the answer is kept until
    /// the text changes.
    fn choice(&mut self) -> Result<RuleChoice> {
        if let Some((text, choice)) = &self.found
            && *text == self.rule
        {
            return choice.clone().map_err(Error::invalid);
        }
        let choice = self.rulebook.choose(&self.rule).map_err(|error| error.to_string());
        self.found = Some((self.rule.clone(), choice.clone()));
        choice.map_err(Error::invalid)
    }

    /// The rows for the rule and the grid. With `focus` the rule's box takes the keyboard.
    fn spec_rows(&mut self, ui: &mut Ui, focus: bool) {
        self.rule_row(ui, focus);
        // A grid suffix on the rule takes the place of the fields for size and edges.
        let enabled = !self.has_suffix();
        self.edges_row(ui, enabled);
        self.size_row(ui, enabled);
    }

    /// A box for the rule, and a list of the rules that have names or files.
    fn rule_row(&mut self, ui: &mut Ui, focus: bool) {
        label(ui, "Rule");
        ui.horizontal(|ui| {
            field(ui, &mut self.rule, "B3/S23", box_width(ui), focus).accessible_name("Rule");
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
                    let marked = Marks::ALL.map(|marks| format!("Life{}", marks.suffix()));
                    for name in marked.iter().chain(&self.files) {
                        let shortened: String = name.chars().take(LONGEST_NAME).collect();
                        ui.selectable_value(&mut self.rule, name.clone(), shortened);
                    }
                    scrolling::follow_focus(ui);
                });
        });
        ui.end_row();
    }

    fn edges_row(&mut self, ui: &mut Ui, enabled: bool) {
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
    }

    fn size_row(&mut self, ui: &mut Ui, enabled: bool) {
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
                        scrolling::follow_focus(ui);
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

    /// Shows the form, and returns the rule and grid that it describes, or what is wrong with it.
    pub fn change_spec(&mut self, ui: &mut Ui, focus: bool) -> Result<RuleSpec> {
        self.rows(ui, |form, ui| form.spec_rows(ui, focus));
        ui.weak(
            "Any of Golly's spellings works, with a grid suffix such as :K60*,40 for twisted \
            edges.",
        );
        let RuleChoice { rule, grid } = self.choice()?;
        let grid = match grid {
            Some(from_suffix) => from_suffix,
            None => self.edges.grid(parse_size(&self.size)?)?,
        };
        RuleSpec { rule, grid }.checked()
    }

    /// Shows the form, and returns the world that it describes, or what is wrong with it.
    pub fn new_world(&mut self, ui: &mut Ui, focus: bool) -> Result<Recipe> {
        self.rows(ui, |form, ui| {
            form.spec_rows(ui, focus);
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
