//! The dialog that starts a soup search.

use egui::{ComboBox, DragValue, Grid, Ui, vec2};
use emberlife_analysis::budgets::DEFAULT_MAX;
use emberlife_analysis::search::{SearchRequest, Soups};
use emberlife_base::count::parse_count;
use emberlife_base::error::Result;
use emberlife_life::{Pattern, Rule, Soup, Symmetry};

use super::fields::field;
use crate::control::Command;

const RANDOM_FILL: &str = "Any size and density";

pub struct SearchForm {
    soups: String,
    /// The generations that each soup is given.
    max: u64,
    /// `None` stands for soups like those of Random fill.
    symmetry: Option<Symmetry>,
    root: String,
    side: u64,
    percent: f64,
    seed: u64,
}

impl Default for SearchForm {
    fn default() -> Self {
        Self {
            soups: "100,000".into(),
            max: DEFAULT_MAX,
            symmetry: Some(Symmetry::default()),
            root: String::new(),
            side: Soups::USUAL_SIZE[0],
            percent: SearchRequest::DEFAULT_DENSITY * 100.0,
            seed: 0,
        }
    }
}

impl SearchForm {
    /// Chooses soups that no search has had before.
    pub fn reseed(&mut self) {
        self.seed = Soup::fresh_seed();
        self.root = Soups::fresh_root();
    }

    fn choose_symmetry(&mut self, ui: &mut Ui, rule: &Rule) {
        let name = self.symmetry.map_or(RANDOM_FILL.into(), |symmetry| symmetry.to_string());
        ComboBox::from_id_salt("symmetry").selected_text(name).width(160.0).show_ui(ui, |ui| {
            ui.selectable_value(&mut self.symmetry, None, RANDOM_FILL);
            for symmetry in Symmetry::all().filter(|symmetry| symmetry.check(rule).is_ok()) {
                ui.selectable_value(&mut self.symmetry, Some(symmetry), symmetry.to_string());
            }
            super::scrolling::follow_focus(ui);
        });
    }

    /// Shows the form, and returns the search that it describes, or what is wrong with it. With
    /// `focus` its first field takes the keyboard.
    pub fn show(&mut self, ui: &mut Ui, rule: &Rule, focus: bool) -> Result<Command> {
        Grid::new("search").spacing(vec2(14.0, 6.0)).num_columns(2).show(ui, |ui| {
            ui.weak("Soups");
            field(ui, &mut self.soups, "Soups", 160.0, focus);
            ui.end_row();
            let label = ui.weak("Give up after");
            ui.add(DragValue::new(&mut self.max).suffix(" generations")).labelled_by(label.id);
            ui.end_row();
            ui.weak("Symmetry");
            self.choose_symmetry(ui, rule);
            ui.end_row();
            // Soups with a symmetry are Catagolue's, whose seeds are a root and a number.
            if self.symmetry.is_some() {
                ui.weak("Root");
                field(ui, &mut self.root, "Root", 160.0, false);
                ui.end_row();
                return;
            }
            let numbers = [
                ("Side", DragValue::new(&mut self.side).range(1..=1024).suffix(" cells")),
                ("Density", DragValue::new(&mut self.percent).range(0.0..=100.0).suffix("%")),
                ("First seed", DragValue::new(&mut self.seed)),
            ];
            for (label, number) in numbers {
                ui.weak(label);
                ui.add(number).accessible_name(label);
                ui.end_row();
            }
        });
        ui.weak(format!(
            "Each runs under {rule} on the plane until it settles. Finds appear as they are made, \
            and Esc stops the search."
        ));
        let world = Pattern::new(rule.clone(), Default::default());
        Ok(Command::Search(self.request()?.soups(&world)?.into()))
    }

    fn request(&self) -> Result<SearchRequest> {
        let count = parse_count(self.soups.trim())?;
        let mut request = SearchRequest { count, max: Some(self.max), ..SearchRequest::default() };
        if let Some(symmetry) = self.symmetry {
            request.symmetry = Some(symmetry.to_string());
            request.root = Some(self.root.trim().into());
        } else {
            request.size = Some([self.side; 2]);
            request.density = Some(self.percent / 100.0);
            request.seed = Some(self.seed);
        }
        Ok(request)
    }
}
