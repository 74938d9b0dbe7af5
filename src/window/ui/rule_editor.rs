//! The panel for exploring rules. Each change runs the pattern again.
//!
//! A *condition* is a birth or a survival with the neighbours in one *shape*, such as B2a in
//! Hensel's notation. A *count* such as B2 stands for all the shapes with that many neighbours. A
//! rule has a condition if its `Table` gives a live cell for the condition's `example`
//! neighbourhood.

use egui::{Align, Align2, Button, FontId, Key, Layout, RichText, TextEdit, Ui, Vec2, vec2};
use emberlife_base::error::Result;
use emberlife_base::wording::{printable, sentence};
use emberlife_life::{Condition, Rect, Rule, RuleChoice, Soup, Table};

use super::panel::PanelContext;
use super::scrolling;
use super::{explored, fields, help};
use crate::control::Command;
use crate::control::effect::JobKind;

const EXPLORE_WIDTH: f32 = 68.0;

#[derive(Default)]
pub struct RuleEditor {
    pub open: bool,
    draft: Option<Draft>,
    /// Why the last change gave no rule.
    objection: Option<String>,
}

/// Text that has been typed and not yet tried. Many of a rule's prefixes are rules too, so nothing
/// is tried until the user says that it is finished.
struct Draft {
    text: String,
    /// The rule that it was typed over. The draft lapses when the world has another.
    over: Rule,
}

/// How many of the conditions that a switch stands for are in the rule.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Held {
    Nothing,
    Part,
    All,
}

impl Held {
    fn of(conditions: &[Condition], table: Table) -> Self {
        let count = conditions.iter().filter(|condition| table.get(condition.example)).count();
        match count {
            0 => Self::Nothing,
            _ if count < conditions.len() => Self::Part,
            _ => Self::All,
        }
    }
}

/// A square button that is filled if the rule has all of its conditions, and has a coloured label
/// if the rule has any. `name` is what a screen reader calls it.
fn switch(
    ui: &mut Ui,
    panel: &PanelContext,
    label: &str,
    name: String,
    held: Held,
) -> egui::Response {
    let ink = if held == Held::Nothing { panel.theme.weak } else { panel.theme.accent };
    let button = Button::new(RichText::new(label).color(ink)).selected(held == Held::All);
    let size = if panel.theme.is_touch { panel.theme.control() } else { Vec2::splat(25.0) };
    ui.add_sized(size, button).accessible_name(name)
}

/// A switch for one shape, with a picture of its neighbours and under that its letter.
fn shape_switch(
    ui: &mut Ui,
    panel: &PanelContext,
    shape: Condition,
    is_held: bool,
) -> egui::Response {
    /// The side of a cell in the picture, in points.
    const CELL: f32 = 7.0;
    let theme = panel.theme;
    let size = vec2(31.0, 44.0).max(theme.control());
    let button = ui.add_sized(size, Button::new("").selected(is_held));
    let ink = if is_held { theme.accent } else { theme.text };
    let middle = button.rect.center_top() + vec2(0.0, 2.0 * CELL + 1.0);
    for cell in Rect::centred(3, 3).points() {
        let is_live = shape.example & Table::weight(cell.x, cell.y) != 0;
        let centre = middle + vec2(cell.x as f32, cell.y as f32) * CELL;
        let square = egui::Rect::from_center_size(centre, Vec2::splat(CELL - 1.0));
        ui.painter().rect_filled(square, 0.0, if is_live { ink } else { theme.well });
    }
    let letter = String::from_iter(shape.letter);
    let foot = button.rect.center_bottom() - vec2(0.0, 2.0);
    ui.painter().text(foot, Align2::CENTER_BOTTOM, letter, FontId::proportional(13.0), ink);
    button.accessible_name(shape.to_string())
}

impl RuleEditor {
    /// Runs the pattern under `rule` if that is a change, or keeps the error to show under the text
    /// box.
    fn propose(&mut self, panel: &mut PanelContext, rule: Result<impl Into<RuleChoice>>) {
        let rule = match rule {
            Ok(rule) => rule.into(),
            Err(error) => {
                self.objection = Some(sentence(&error.to_string()));
                return;
            }
        };
        self.draft = None;
        self.objection = None;
        let spec = &panel.doc.status().spec;
        if spec.overridden(rule.clone()) != *spec {
            panel.send(Command::TryRule { rule, confirmed: false });
        }
    }

    fn propose_text(&mut self, panel: &mut PanelContext, text: &str) {
        let rule = panel.doc.rulebook(panel.shared).choose(text.trim());
        self.propose(panel, rule);
    }

    /// Shows the box in which a rule is typed, its Try button, and a line under them for an error,
    /// a hint or the rule's name. Enter tries the text, and Esc drops it.
    fn text_box(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
        let rule = &panel.doc.status().spec.rule;
        if self.draft.as_ref().is_some_and(|draft| draft.over != *rule) {
            self.draft = None;
            self.objection = None;
        }
        let mut text = match &self.draft {
            Some(draft) => draft.text.clone(),
            None => rule.to_string(),
        };
        // The button is for those who have no Enter key, as on a phone.
        let row = ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            let add_button = |ui: &mut Ui| ui.add_sized(panel.theme.control(), Button::new("Try"));
            let button = ui.add_enabled_ui(self.draft.is_some(), add_button).inner;
            let edit =
                TextEdit::multiline(&mut text).hint_text("Rule").desired_rows(2).return_key(None);
            (ui.add(edit.margin(fields::margin(ui)).desired_width(f32::INFINITY)), button)
        });
        let (field, button) = row.inner;
        if field.changed() {
            self.draft = Some(Draft { text: text.clone(), over: rule.clone() });
            self.objection = None;
        }
        let is_pressed = |key| ui.input(|input| input.key_pressed(key));
        if button.clicked() || (field.has_focus() && is_pressed(Key::Enter)) {
            self.propose_text(panel, &text);
            // Text that is no rule keeps the keyboard, so that it can be corrected.
            if self.objection.is_none() {
                field.surrender_focus();
            }
        } else if field.lost_focus() && is_pressed(Key::Escape) {
            self.draft = None;
            self.objection = None;
        }
        // The line is always there, so that the buttons keep their places.
        let line = match (&self.objection, &self.draft) {
            (Some(objection), _) => RichText::new(objection).color(panel.theme.bad),
            (None, Some(_)) => RichText::new("Press Enter or Try to run it").weak(),
            (None, None) => RichText::new(rule.common_name().unwrap_or(" ")).weak(),
        };
        ui.add(egui::Label::new(line.small()).truncate());
    }

    /// Toggles together the conditions that `is_meant` picks. They go off if the rule has them all,
    /// and otherwise on. The other conditions stay as they are.
    fn toggle(
        &mut self,
        panel: &mut PanelContext,
        table: Table,
        is_meant: impl Fn(Condition) -> bool,
    ) {
        let has = |condition: Condition| table.get(condition.example);
        let had_all = Condition::all().iter().all(|&it| !is_meant(it) || has(it));
        let rule = &panel.doc.status().spec.rule;
        self.propose(
            panel,
            rule.with_conditions(|it| if is_meant(it) { !had_all } else { has(it) }),
        );
    }

    /// A row for birth and one for survival, with a switch for each count of neighbours.
    fn counts(&mut self, ui: &mut Ui, panel: &mut PanelContext, table: Table) {
        let births_then_survivals =
            Condition::all().chunk_by(|one, other| one.is_survival == other.is_survival);
        for (title, conditions) in ["Birth", "Survival"].into_iter().zip(births_then_survivals) {
            ui.label(panel.theme.caption(title));
            ui.horizontal_wrapped(|ui| {
                for shapes in conditions.chunk_by(|one, other| one.has_count_of(*other)) {
                    let first = shapes[0];
                    let held = Held::of(shapes, table);
                    let name = Condition { letter: None, ..first }.to_string();
                    if switch(ui, panel, &first.count.to_string(), name, held).clicked() {
                        self.toggle(panel, table, |other| other.has_count_of(first));
                    }
                }
            });
        }
    }

    /// A row for each count, such as B2, with a switch for each of its shapes. The counts 0 and 8
    /// have only one shape, and so no row.
    fn letters(&mut self, ui: &mut Ui, panel: &mut PanelContext, table: Table) {
        let counts = Condition::all().chunk_by(|one, other| one.has_count_of(*other));
        for shapes in counts.filter(|shapes| shapes.len() > 1) {
            ui.weak(Condition { letter: None, ..shapes[0] }.to_string());
            ui.horizontal_wrapped(|ui| {
                for &shape in shapes {
                    let is_held = table.get(shape.example);
                    let button = shape_switch(ui, panel, shape, is_held);
                    let example = (shape.example, is_held);
                    if button.on_hover_ui(|ui| help::picture(ui, panel, example)).clicked() {
                        self.toggle(panel, table, |other| other == shape);
                    }
                }
            });
        }
    }

    pub fn show(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
        let is_closed = panel.title_row(ui, "Rule", |_, _| {});
        if is_closed {
            self.open = false;
        }
        let rule = &panel.doc.status().spec.rule;
        scrolling::rest_of_panel(ui, |ui| {
            self.text_box(ui, panel);
            // The button has one size under both its names, so that those beside it keep their places.
            let explore_size = vec2(EXPLORE_WIDTH, ui.spacing().interact_size.y);
            ui.horizontal_wrapped(|ui| {
                if panel.shared.job.as_ref().is_some_and(|job| job.kind == JobKind::Explore) {
                    panel.wire(
                        ui.add_sized(explore_size, Button::new("Stop")),
                        "Stop exploring",
                        Command::Cancel,
                    );
                } else {
                    let tip =
                        "Try a thousand rules near this one, and list those with the best ships";
                    panel.wire(
                        ui.add_sized(explore_size, Button::new("Explore")),
                        tip,
                        Command::Explore,
                    );
                }
                let is_isotropic = rule.isotropic_table().is_some();
                let nearby = ui.add_enabled(is_isotropic, Button::new("Neighbour"));
                if nearby.on_hover_text("Change one transition at random").clicked()
                    && let Some(neighbour) = rule.neighbour(Soup::fresh_seed())
                {
                    self.propose(panel, Ok(neighbour));
                }
                panel.wire(
                    ui.button("New soup"),
                    "Replace the pattern with a soup",
                    Command::NewSoup,
                );
            });
            ui.add_space(4.0);
            ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
            ui.spacing_mut().button_padding.x = 2.0;
            match rule.isotropic_table() {
                Some(table) => {
                    self.counts(ui, panel, table);
                    ui.add_space(4.0);
                    ui.collapsing("Isotropic transitions", |ui| self.letters(ui, panel, table));
                }
                None => drop(ui.weak("Only an isotropic rule on the square grid has switches.")),
            }
            ui.add_space(8.0);
            if let Some(exploration) = &panel.shared.exploration {
                explored::show(ui, panel, exploration);
            }
            if !panel.shared.preferences.settings.recent_rules.is_empty() {
                ui.label(panel.theme.caption("Recent"));
            }
            for text in &panel.shared.preferences.settings.recent_rules {
                let button = Button::new(printable(text)).frame_when_inactive(false).truncate();
                if ui.add(button).clicked() {
                    self.propose_text(panel, text);
                }
            }
        });
    }
}
