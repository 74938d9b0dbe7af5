//! The pattern's name, author and comments, to read and to edit.

use egui::{Align, Layout, RichText, TextEdit, Ui, vec2};
use emberlife_base::wording::printable;
use emberlife_life::Notes;

use super::fields;
use super::panel::PanelContext;
use super::scrolling;
use crate::control::{Command, links};

#[derive(Default)]
pub struct InformationPanel {
    is_editing: bool,
    /// What the boxes hold while one of them has the keyboard. The document hears of each change a
    /// little later.
    draft: Option<Draft>,
}

struct Draft {
    name: String,
    author: String,
    comments: String,
}

impl Draft {
    fn of(notes: &Notes) -> Self {
        Self {
            name: notes.name.clone().unwrap_or_default(),
            author: notes.author.clone().unwrap_or_default(),
            comments: notes.comments.join("\n"),
        }
    }

    fn notes(&self) -> Notes {
        let unless_blank =
            |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        Notes {
            name: unless_blank(&self.name),
            author: unless_blank(&self.author),
            comments: self.comments.lines().map(String::from).collect(),
            frame: None,
        }
    }
}

/// A line of text whose web links can be clicked.
fn line(ui: &mut Ui, panel: &mut PanelContext, line: &str) {
    let line = printable(&line.replace('\t', "    "));
    let styled = |text: &str| RichText::new(text).size(13.0);
    let links = links::find(&line);
    if links.is_empty() {
        ui.add(egui::Label::new(styled(&line)).wrap().selectable(true));
        return;
    }
    ui.horizontal_wrapped(|ui| {
        let mut plain_start = 0;
        for link in links {
            ui.label(styled(&line[plain_start..link.start]));
            plain_start = link.end;
            panel.wire(
                ui.link(styled(&line[link.clone()])),
                "Open in your browser",
                Command::OpenLink(line[link].into()),
            );
        }
        ui.label(styled(&line[plain_start..]));
    });
}

fn read(ui: &mut Ui, panel: &mut PanelContext) {
    let notes = &panel.doc.file.notes;
    ui.heading(printable(&panel.doc.file.name()));
    ui.spacing_mut().item_spacing = vec2(0.0, 2.0);
    ui.spacing_mut().interact_size.y = 15.0;
    if let Some(author) = &notes.author {
        line(ui, panel, author);
    }
    ui.add_space(8.0);
    script(ui, panel);
    if notes.comments.is_empty() {
        ui.weak("This pattern has no comments.");
    }
    for comment in &notes.comments {
        line(ui, panel, comment);
    }
}

/// Shows what there is to say about the viewer script in the pattern's comments: its errors, the
/// commands in it that are ignored, and a button for each of its points of interest.
fn script(ui: &mut Ui, panel: &mut PanelContext) {
    let show = &panel.doc.script_state.show;
    for fault in &show.script.faults {
        let text = format!("Line {} of the comments: {}", fault.comment + 1, fault.cause);
        ui.label(RichText::new(printable(&text)).small().color(panel.theme.bad));
    }
    if !show.script.ignored.is_empty() {
        let text = format!("Viewer commands that are ignored: {}", show.script.ignored.join(", "));
        ui.label(RichText::new(printable(&text)).small().weak());
    }
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        for (number, (at, message)) in (1..).zip(show.sights(panel.doc.view.lens())) {
            let tip = format!("A point of interest. {}", printable(message));
            panel.wire(ui.button(format!("Point {number}")), &tip, Command::Look(at));
        }
    });
}

impl InformationPanel {
    pub fn show(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
        ui.horizontal(|ui| {
            ui.label(panel.theme.caption("Pattern"));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button(if self.is_editing { "Done" } else { "Edit" }).clicked() {
                    self.is_editing = !self.is_editing;
                }
                if ui.button("Copy").on_hover_text("Copy the comments").clicked() {
                    ui.ctx().copy_text(panel.doc.file.notes.comments.join("\n"));
                }
            });
        });
        scrolling::rest_of_panel(ui, |ui| {
            if self.is_editing { self.edit(ui, panel) } else { read(ui, panel) }
        });
    }

    fn edit(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
        let mut draft = self.draft.take().unwrap_or_else(|| Draft::of(&panel.doc.file.notes));
        let boxes = [
            TextEdit::singleline(&mut draft.name).hint_text("Name"),
            TextEdit::singleline(&mut draft.author).hint_text("Author"),
            TextEdit::multiline(&mut draft.comments).hint_text("Comments").desired_rows(12),
        ];
        let boxes =
            boxes.map(|text| ui.add(text.margin(fields::margin(ui)).desired_width(f32::INFINITY)));
        if boxes.iter().any(egui::Response::changed) {
            panel.send(Command::SetNotes(draft.notes()));
        }
        let has_focus = boxes.iter().any(egui::Response::has_focus);
        self.draft = if has_focus { Some(draft) } else { None };
    }
}
