//! The rules that Explore has found, in the rule editor.

use egui::{Sense, Ui};
use emberlife_analysis::explore::ExploredRule;
use emberlife_base::wording::grouped;

use super::panel::PanelContext;
use super::thumbnail::Row;
use crate::control::Thumbnail;
use crate::control::report::{Exploration, open_ship, ship_of};

/// A row with a rule, its speeds and a picture of its rarest ship. A click opens that ship.
fn row(ui: &mut Ui, panel: &mut PanelContext, found: &ExploredRule) {
    let speeds = found.speeds().join(", ");
    let row = Row { title: &found.rule, detail: &speeds, figure: "", sense: Sense::click() };
    let picture = || ship_of(found).map(|ship| Thumbnail::of(&ship.cells)).unwrap_or_default();
    let response = row.show(ui, panel, picture).on_hover_text(format!("{}\n{speeds}", found.rule));
    if response.clicked()
        && let Some(command) = open_ship(found)
    {
        panel.send(command);
    }
}

pub fn show(ui: &mut Ui, panel: &mut PanelContext, exploration: &Exploration) {
    let Exploration { tried, best } = exploration;
    ui.label(panel.theme.caption(&format!("The best of {} rules", grouped(*tried))));
    if best.is_empty() {
        ui.weak("None has made a ship so far.");
    }
    for found in best {
        row(ui, panel, found);
    }
    ui.add_space(8.0);
}
