//! Modal dialogs: what they have in common, and the small ones.

use egui::{Align, Context, Id, Key, Layout, Modal, RichText, ScrollArea, Sense, Ui, Vec2, vec2};
use emberlife_base::IN_BROWSER;
use emberlife_base::error::Result;
use emberlife_base::wording::{printable, sentence};

use super::fields::{field, paragraph};
use super::panel::PanelContext;
use super::search_form::SearchForm;
use super::theme::PHONE;
use super::thumbnail::Row;
use super::world_forms::WorldForm;
use super::{export_form, graph, help, scrolling};
use crate::control::{
    Command, Dialog, LabelTarget, Listed, PathUse, caption, parse_generation, parse_position,
};
use crate::render::Size;

/// What the open dialog's fields hold.
#[derive(Default)]
pub struct Dialogs {
    showing: Option<Dialog>,
    text: String,
    world: WorldForm,
    search: SearchForm,
    /// The dialog has just appeared, and its first field should take the keyboard.
    needs_focus: bool,
    help_shows_keys: bool,
    /// What Go to generation was last told.
    last_goal: Option<String>,
}

const PATH: &str = if IN_BROWSER { "Name" } else { "Path" };

/// A button that answers a dialog.
struct Answer {
    label: &'static str,
    /// `None` disables the button.
    command: Option<Command>,
}

/// The buttons along the bottom. Enter presses the first, unless another has the keyboard.
fn buttons(ui: &mut Ui, panel: &mut PanelContext, answers: Vec<Answer>) {
    ui.add_space(8.0);
    let mut pressed = None;
    // While the system's file dialog is open there are no answers, but still something to cancel.
    let can_cancel = !answers.is_empty() || matches!(panel.shared.dialog, Some(Dialog::Path(_)));
    let default = answers.first().and_then(|answer| answer.command.clone());
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), panel.theme.control().y),
        Layout::right_to_left(Align::Center),
        |ui| {
            for (index, Answer { label, command }) in answers.into_iter().enumerate() {
                let button =
                    if index == 0 { panel.theme.primary(label) } else { egui::Button::new(label) };
                if ui.add_enabled(command.is_some(), button).clicked() {
                    pressed = command.map(|command| Command::Answer(Box::new(command)));
                }
            }
            if ui.button(if can_cancel { "Cancel" } else { "Close" }).clicked() {
                pressed = Some(Command::Cancel);
            }
        },
    );
    // A focused button has already taken its Enter as a click.
    let entered =
        ui.input(|input| input.key_pressed(Key::Enter)) && !egui::Popup::is_any_open(ui.ctx());
    if let Some(command) = pressed {
        panel.send(command);
    } else if entered && let Some(command) = default {
        panel.send(Command::Answer(Box::new(command)));
    }
}

/// Ends a form, and returns its one button, which is called `label` and gives `command`. If that is
/// an error, the error is shown and the button is disabled.
fn submit(
    ui: &mut Ui,
    panel: &PanelContext,
    label: &'static str,
    command: Result<Command>,
) -> Vec<Answer> {
    if let Err(error) = &command {
        ui.label(RichText::new(sentence(&error.to_string())).color(panel.theme.bad));
    }
    vec![Answer { label, command: command.ok() }]
}

fn show_refusal(ui: &mut Ui, panel: &PanelContext) {
    if let Some(refusal) = panel.shared.refusal() {
        ui.label(RichText::new(refusal).color(panel.theme.bad));
    }
}

impl Dialogs {
    /// Whether keys can go to `dialog`: there is none, or it is shown and has taken the keyboard.
    pub fn is_ready_for(&self, dialog: Option<&Dialog>) -> bool {
        dialog.is_none() || (self.showing.as_ref() == dialog && !self.needs_focus)
    }

    pub fn was_drawn(&self) -> bool {
        self.showing.is_some()
    }

    /// Gives the fields their first values, when the dialog has changed.
    fn reset_fields(&mut self, panel: &PanelContext) {
        self.search.reseed();
        self.world = WorldForm::of(
            &panel.doc.status().spec,
            panel.shared.dialog == Some(Dialog::NewWorld),
            panel.doc.rulebook(panel.shared),
        );
        let centre = panel.doc.view.camera.at.centre;
        self.text = match panel.shared.dialog {
            Some(Dialog::Path(what)) => panel.workspace.suggested_path(what).display().to_string(),
            Some(Dialog::Locate) => format!("{}, {}", centre.x, centre.y),
            Some(Dialog::Prompt(ref prompt)) => prompt.initial.clone().unwrap_or_default(),
            Some(Dialog::Caption) => caption::of(&panel.doc.file.notes),
            Some(Dialog::Label(LabelTarget::New(_))) => String::new(),
            Some(Dialog::Label(LabelTarget::Old(number))) => {
                panel.doc.labels().text(number).unwrap_or_default()
            }
            Some(Dialog::Numbers(numbers)) => numbers.proposed().into(),
            // Of the other dialogs, only Go to generation uses the text.
            _ => self.last_goal.clone().unwrap_or(panel.doc.status().generation.to_string()),
        };
    }

    /// Shows the open dialog, if there is one. `types_paths` says whether a path is typed here or
    /// chosen in the system's dialog, and the user may switch it.
    pub fn show(&mut self, context: &Context, panel: &mut PanelContext, types_paths: &mut bool) {
        if self.showing != panel.shared.dialog {
            self.showing.clone_from(&panel.shared.dialog);
            self.needs_focus = true;
            self.reset_fields(panel);
        }
        let Some(dialog) = &panel.shared.dialog else { return };
        let is_phone = context.content_rect().width() < PHONE;
        let margin = if is_phone { 10 } else { 18 };
        let room = context.content_rect().size() - Vec2::splat(3.5 * f32::from(margin));
        let width: f32 = match dialog {
            Dialog::Help if self.help_shows_keys => 1120.0,
            Dialog::Help => 520.0,
            Dialog::Graph => 1120.0,
            Dialog::Traceback(_) => 760.0,
            _ => 440.0,
        };
        let frame = panel.theme.card().inner_margin(margin);
        let id = Id::unique(("dialog", std::mem::discriminant(dialog), self.help_shows_keys));
        let modal = Modal::new(id).frame(frame).show(context, |ui| {
            ui.set_width(width.min(room.x).max(100.0));
            ui.ctx().accesskit_node_builder(ui.unique_id(), |node| {
                node.set_role(egui::Role::Dialog);
                node.set_label(dialog.title());
                node.set_modal();
            });
            let for_buttons = panel.theme.control().y + 20.0;
            // Help has its Close button at the top, so it needs no room for buttons underneath.
            let height = if *dialog == Dialog::Help { room.y } else { room.y - for_buttons };
            let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
            let answers = scrolling::show(ui, area, |ui| {
                let answers = self.contents(ui, panel, dialog, types_paths);
                if matches!(dialog, Dialog::Help | Dialog::Traceback(_) | Dialog::Question(_)) {
                    scrolling::obey_keys(ui);
                }
                answers
            });
            if *dialog != Dialog::Help {
                buttons(ui, panel, answers);
            }
            // A field cannot take the keyboard while egui lays a new dialog out unseen, or while
            // the system's dialog stands in for it. The click that opened the dialog would take the
            // keyboard away again.
            let is_clicking = ui.input(|input| input.pointer.any_click());
            if is_clicking {
                ui.ctx().request_repaint();
            }
            let uses_system_dialog = matches!(dialog, Dialog::Path(_)) && !*types_paths;
            if !ui.is_sizing_pass() && !uses_system_dialog && !is_clicking {
                self.needs_focus = false;
            }
        });
        if modal.backdrop_response.clicked() && *dialog == Dialog::Help {
            panel.send(Command::Cancel);
        }
    }

    /// Shows a dialog's heading and fields, and returns the buttons that are to go under them.
    fn contents(
        &mut self,
        ui: &mut Ui,
        panel: &mut PanelContext,
        dialog: &Dialog,
        types_paths: &mut bool,
    ) -> Vec<Answer> {
        if *dialog != Dialog::Help {
            ui.heading(dialog.title());
            ui.add_space(4.0);
        }
        match dialog {
            Dialog::Help => {
                self.help(ui, panel);
                Vec::new()
            }
            Dialog::NewWorld => {
                let recipe = self.world.new_world(ui, self.needs_focus);
                submit(ui, panel, "Create", recipe.map(Command::New))
            }
            Dialog::Rule => {
                let spec = self.world.change_spec(ui, self.needs_focus);
                submit(
                    ui,
                    panel,
                    "Apply",
                    spec.map(|spec| Command::SetRule { spec, confirmed: false }),
                )
            }
            Dialog::GoTo => {
                field(ui, &mut self.text, "Generation", f32::INFINITY, self.needs_focus);
                ui.weak("Earlier or later. +100 and -100 count from the present.");
                let generation = parse_generation(&self.text, panel.doc.status().generation);
                if generation.is_ok() && !self.needs_focus {
                    self.last_goal = Some(self.text.clone());
                }
                submit(ui, panel, "Go", generation.map(Command::GoTo))
            }
            Dialog::Numbers(numbers) => {
                field(ui, &mut self.text, "Two numbers", f32::INFINITY, self.needs_focus);
                ui.weak(format!("{}.", sentence(numbers.hint())));
                submit(ui, panel, "Apply", numbers.command(&self.text))
            }
            Dialog::Caption => {
                paragraph(ui, &mut self.text, "Caption", self.needs_focus);
                ui.weak("It is shown under this tab's world, and goes with the tab into a tour.");
                submit(ui, panel, "Apply", Ok(Command::SetCaption(self.text.clone())))
            }
            &Dialog::Label(target) => {
                paragraph(ui, &mut self.text, "Text", self.needs_focus);
                let set = Command::SetLabel(target, self.text.clone());
                let is_blank = self.text.trim().is_empty();
                let mut answers = vec![Answer {
                    label: "Apply",
                    command: if is_blank { None } else { Some(set) },
                }];
                if let LabelTarget::Old(_) = target {
                    let command = Some(Command::SetLabel(target, String::new()));
                    answers.push(Answer { label: "Delete", command });
                }
                answers
            }
            Dialog::Graph => {
                graph::show(ui, panel, (ui.ctx().content_rect().height() - 220.0).max(80.0));
                let export = Command::Show(Dialog::Path(PathUse::Graph));
                vec![Answer { label: "Export", command: Some(export) }]
            }
            Dialog::Search => {
                let search = self.search.show(ui, &panel.doc.status().spec.rule, self.needs_focus);
                submit(ui, panel, "Search", search)
            }
            Dialog::Locate => {
                field(ui, &mut self.text, "x, y", f32::INFINITY, self.needs_focus);
                ui.weak("x counts to the right, and y downwards.");
                submit(ui, panel, "Go", parse_position(&self.text).map(Command::LookAt))
            }
            Dialog::Path(_) if !*types_paths => {
                ui.weak("Choose a file in the system's dialog.");
                show_refusal(ui, panel);
                *types_paths = ui.button("Type the path instead").clicked();
                Vec::new()
            }
            &Dialog::Path(what @ (PathUse::Picture | PathUse::Animation)) => {
                let size = export_form::show(ui, panel, what);
                ui.add_space(4.0);
                ui.horizontal(|ui| {
                    let for_browse = if IN_BROWSER { 0.0 } else { 100.0 };
                    field(
                        ui,
                        &mut self.text,
                        PATH,
                        ui.available_width() - for_browse,
                        self.needs_focus,
                    );
                    let wants_system_dialog = !IN_BROWSER && ui.button("Browse…").clicked();
                    *types_paths = !wants_system_dialog;
                });
                if let Ok(Size { width, height }) = size {
                    ui.weak(format!("{} {width} × {height} pixels.", what.advice()));
                }
                show_refusal(ui, panel);
                let mut answers = submit(ui, panel, "Export", size.map(|_| what.typed(&self.text)));
                if self.text.trim().is_empty() {
                    answers[0].command = None;
                }
                answers
            }
            Dialog::Path(what) => {
                field(ui, &mut self.text, PATH, f32::INFINITY, self.needs_focus);
                ui.weak(what.advice());
                show_refusal(ui, panel);
                let label = match what {
                    PathUse::Open => "Open",
                    PathUse::Script => "Run",
                    _ => "Save",
                };
                let is_blank = self.text.trim().is_empty();
                let command = if is_blank { None } else { Some(what.typed(&self.text)) };
                vec![Answer { label, command }]
            }
            Dialog::Prompt(prompt) => {
                ui.label(prompt.text.trim());
                if prompt.initial.is_some() {
                    field(ui, &mut self.text, "Answer", f32::INFINITY, self.needs_focus);
                }
                let command = Some(Command::AnswerScript(self.text.clone()));
                vec![Answer { label: "OK", command }]
            }
            Dialog::Traceback(text) => {
                ui.add(egui::Label::new(RichText::new(text).monospace()).wrap().selectable(true));
                ui.weak("The world is as it was.");
                Vec::new()
            }
            Dialog::Question(question) => {
                ui.label(&question.text);
                for Listed { name, detail, thumbnail } in &question.list {
                    let title = &printable(name);
                    let row = Row { title, detail, figure: "", sense: Sense::hover() };
                    row.show(ui, panel, || thumbnail.clone());
                }
                question
                    .answers
                    .iter()
                    .map(|(label, command)| Answer { label, command: Some(command.clone()) })
                    .collect()
            }
        }
    }

    fn help(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
        let is_pressed = |key| ui.input(|input| input.key_pressed(key));
        if is_pressed(Key::ArrowLeft) || is_pressed(Key::ArrowRight) {
            self.help_shows_keys = !self.help_shows_keys;
        }
        ui.horizontal(|ui| {
            if ui.available_width() > PHONE - 100.0 {
                ui.heading("Help");
                ui.add_space(12.0);
            }
            ui.selectable_value(&mut self.help_shows_keys, false, "Rule and colours");
            ui.selectable_value(&mut self.help_shows_keys, true, "Keys");
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                panel.wire(ui.button("Close"), "Close", Command::Cancel)
            });
        });
        ui.add_space(6.0);
        if self.help_shows_keys { help::keys(ui, panel) } else { help::rule(ui, panel) }
    }
}
