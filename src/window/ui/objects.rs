//! The row that stands for one kind of object, in a census or among a search's finds.

use std::time::Duration;

use egui::{Response, Sense, Ui};
use emberlife_analysis::apgcode::{ObjectKind, describe};
use emberlife_analysis::identify::identify;
use emberlife_base::progress::Progress;
use emberlife_base::wording::grouped;
use emberlife_life::{Pattern, Rule, RuleSpec, Shape};

use super::panel::PanelContext;
use super::thumbnail::{Row, THUMBNAIL};
use crate::control::Thumbnail;

/// The generations, and the time, in which a ship must show its speed. It is run between two frames.
const LONGEST_PERIOD: u64 = 10_000;
const LONGEST_LOOK: Duration = Duration::from_millis(100);

pub struct ObjectRow<'a> {
    pub apgcode: &'a str,
    pub rule: &'a Rule,
    pub picture: &'a Shape,
    pub count: u64,
}

impl ObjectRow<'_> {
    /// A ship's speed, which its apgcode does not give. egui remembers it for later frames.
    fn speed(&self, ui: &Ui, panel: &PanelContext) -> Option<String> {
        if ObjectKind::of(self.apgcode) != Some(ObjectKind::Ships) {
            return None;
        }
        let measure = || {
            let spec = RuleSpec { rule: self.rule.clone(), ..RuleSpec::default() };
            let ship = Pattern { cells: self.picture.to_cells(), spec, ..Pattern::default() };
            let runtime = panel.doc.status().runtime.for_quick_study();
            let progress = Progress::idle().for_at_most(LONGEST_LOOK);
            identify(&runtime, &ship, LONGEST_PERIOD, &progress).ok()?.speed
        };
        let memory = egui::Id::unique(("speed", self.apgcode, self.rule.to_string()));
        ui.data_mut(|data| data.get_temp_mut_or_insert_with(memory, measure).clone())
    }

    pub fn show(&self, ui: &mut Ui, panel: &PanelContext) -> Response {
        let place = egui::Rect::from_min_size(ui.cursor().min, egui::Vec2::splat(THUMBNAIL));
        let speed = if ui.is_rect_visible(place) { self.speed(ui, panel) } else { None };
        let detail = match speed {
            Some(speed) => format!("{speed}, {}", self.apgcode),
            None => self.apgcode.into(),
        };
        let row = Row {
            title: &describe(self.apgcode),
            detail: &detail,
            figure: &grouped(self.count),
            sense: Sense::click(),
        };
        row.show(ui, panel, || Thumbnail::of(&self.picture.to_cells()))
    }
}
