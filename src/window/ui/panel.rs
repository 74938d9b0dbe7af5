//! What every panel is given: the workspace to read, and somewhere to put commands.

use egui::{Align, Layout, Response, Ui};

use super::icons::{self, Icon, Role};
use super::theme::Theme;
use crate::control::{Command, Document, SharedState, Workspace, keys};

pub struct PanelContext<'a> {
    pub workspace: &'a Workspace,
    /// The document in front.
    pub doc: &'a Document,
    pub shared: &'a SharedState,
    pub theme: Theme,
    /// Whether the viewer is in somebody else's page, and only for watching.
    pub is_embedded: bool,
    commands: &'a mut Vec<Command>,
}

impl<'a> PanelContext<'a> {
    pub fn new(workspace: &'a Workspace, theme: Theme, commands: &'a mut Vec<Command>) -> Self {
        let doc = workspace.front();
        Self { workspace, doc, shared: &workspace.shared, theme, is_embedded: false, commands }
    }

    pub fn send(&mut self, command: Command) {
        self.commands.push(command);
    }

    /// Makes a widget send `command`, with a tooltip that shows its key.
    pub fn wire(&mut self, response: Response, tip: &str, command: Command) {
        let key = keys::shortcut(&command).map_or(String::new(), |key| format!("  ({key})"));
        if response.on_hover_text(format!("{tip}{key}")).clicked() {
            self.send(command);
        }
    }

    /// A side panel's caption and its button to close it, with `more` buttons before that one.
    /// Returns whether the close button was pressed.
    pub fn title_row(
        &mut self,
        ui: &mut Ui,
        caption: &str,
        more: impl FnOnce(&mut Ui, &mut Self),
    ) -> bool {
        let row = ui.horizontal(|ui| {
            ui.label(self.theme.caption(caption));
            let buttons = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let close = icons::button(ui, self.theme, Icon::CLOSE, "", Role::Action);
                more(ui, self);
                close.accessible_name("Close").on_hover_text("Close").clicked()
            });
            buttons.inner
        });
        row.inner
    }

    /// An icon that sends `command`.
    pub fn action(&mut self, ui: &mut Ui, icon: Icon, tip: &str, command: Command) {
        let button = icons::button(ui, self.theme, icon, "", Role::Action);
        self.wire(button.accessible_name(tip), tip, command);
    }
}
