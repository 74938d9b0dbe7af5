//! Where each panel goes, and which are open.

use egui::{Panel, Ui};

use super::menu_bar::MenuBar;
use super::panel::PanelContext;
use super::theme::{PHONE, Theme};
use super::{
    canvas, cards, dialogs, findings, history, information, library, player, status, tabs, toolbar,
};
use crate::control::{Command, SharedState, Workspace};
use crate::render::{Pixel, Size};

/// In a window narrower than this many points, one side panel closes when the other opens.
const NARROW: f32 = 900.0;

#[derive(Default)]
pub struct Interface {
    /// Whether it is only the world and its play controls, in somebody else's page.
    pub is_embedded: bool,
    /// Whether fingers are all that there is to point with.
    is_touch_screen: bool,
    /// Whether a finger has been used.
    pub is_touched: bool,
    /// Where the world's view starts, in the window's pixels.
    pub corner: Pixel,
    /// Whether a panel takes the whole width, so that the world is out of sight.
    pub is_covered: bool,
    /// Whether the path being asked for is typed, and not chosen in the system's dialog.
    pub types_paths: bool,
    theme: Option<Theme>,
    narrow: bool,
    status_height: f32,
    /// Which of the side panels the last frame had.
    shown: [bool; 4],
    menu_bar: MenuBar,
    library: library::LibraryPanel,
    history: history::HistoryPanel,
    information: information::InformationPanel,
    findings: findings::FindingsPanel,
    dialogs: dialogs::Dialogs,
    commands: Vec<Command>,
}

impl Interface {
    pub fn new(is_touch_screen: bool) -> Self {
        Self { is_touch_screen, is_touched: is_touch_screen, ..Self::default() }
    }

    pub fn focus_menus(&mut self) {
        self.menu_bar.wanted = Some(0);
    }

    pub fn open_library(&mut self) {
        self.library.open_search();
        if self.narrow {
            self.history.open = false;
            self.information.open = false;
            self.findings.open = false;
        }
    }

    pub fn close_library(&mut self) {
        self.library.open = false;
    }

    pub fn toggle_history(&mut self) {
        self.history.open ^= true;
        self.information.open = false;
        self.make_room_on_the_right();
    }

    pub fn toggle_information(&mut self) {
        self.information.open ^= true;
        self.history.open = false;
        self.make_room_on_the_right();
    }

    pub fn show_findings(&mut self, page: findings::Page) {
        self.findings.open = true;
        self.findings.page = page;
        self.history.open = false;
        self.information.open = false;
        self.make_room_on_the_right();
    }

    fn make_room_on_the_right(&mut self) {
        self.library.open &= !self.narrow;
    }

    /// What a key's command becomes, given what the user can see.
    pub fn route_key(&self, command: Command, workspace: &Workspace) -> Option<Command> {
        let editor = &workspace.front().editor;
        let edits_cells = match command {
            Command::StepOnce => editor.cursor.is_some(),
            Command::Play => editor.floating.is_some(),
            _ => command.edits_cells(),
        };
        match command {
            _ if self.is_embedded && !command.is_for_watching() => None,
            _ if self.is_covered && edits_cells => None,
            Command::Cancel if self.library.open && !workspace.has_something_to_cancel() => {
                Some(Command::CloseLibrary)
            }
            command => Some(command),
        }
    }

    /// Call when egui's context has been replaced.
    pub fn forget_theme(&mut self) {
        self.theme = None;
    }

    /// Whether a dialog or the library has been asked for, but cannot take keys yet.
    pub fn awaits_focus(&self, shared: &SharedState) -> bool {
        self.library.just_opened
            || self.menu_bar.wanted.is_some()
            || !self.dialogs.is_ready_for(shared.dialog.as_ref())
    }

    /// Whether a panel has the keyboard. A closed dialog's text box would seem to until the next
    /// frame.
    pub fn has_keyboard(&self, context: &egui::Context) -> bool {
        context.egui_wants_keyboard_input() && !self.dialogs.was_drawn()
    }

    pub fn take_commands(&mut self) -> Vec<Command> {
        std::mem::take(&mut self.commands)
    }

    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let theme = Theme::of(workspace.shared.preferences.palette(), self.is_touch_screen);
        if self.theme.replace(theme) != Some(theme) {
            theme.install(ui.ctx());
            ui.set_style(ui.ctx().global_style());
        }
        self.narrow = ui.available_width() < NARROW;
        if self.is_embedded {
            let panel = &mut PanelContext::new(workspace, theme, &mut self.commands);
            Panel::bottom("player").frame(theme.bar()).show(ui, |ui| player::show(ui, panel));
        } else {
            let before = self.shown;
            self.panels(ui, workspace, theme);
            // Opening or closing a panel resizes the view, which must not fit the world again.
            if self.shown != before {
                workspace.view_mut().hold_zoom();
            }
        }
        let area = ui.available_rect_before_wrap();
        let scale = ui.pixels_per_point();
        let pixels = |points: f32| (points * scale).round().max(0.0);
        self.corner = Pixel::new(pixels(area.min.x).into(), pixels(area.min.y).into());
        // A view that a panel covers keeps its size, so that what is opened from there is fitted to
        // it.
        self.is_covered = area.width() < PHONE / 10.0;
        if !self.is_covered {
            workspace.view_mut().resize(Size {
                width: pixels(area.width()).max(1.0) as u32,
                height: pixels(area.height()).max(1.0) as u32,
            });
        }

        let panel = &mut PanelContext::new(workspace, theme, &mut self.commands);
        if !self.is_covered {
            canvas::show(ui, area, panel);
            if !self.is_embedded {
                cards::show(ui, area, panel);
            }
        }
        self.dialogs.show(ui.ctx(), panel, &mut self.types_paths);
    }

    fn panels(&mut self, ui: &mut Ui, workspace: &Workspace, theme: Theme) {
        let width = ui.available_width();
        // On a phone a side panel takes the whole width.
        let side = |points: f32| if width < PHONE { width } else { points };
        let panel = &mut PanelContext::new(workspace, theme, &mut self.commands);
        let open = toolbar::OpenPanels {
            library: self.library.open,
            information: self.information.open,
            history: self.history.open,
        };
        Panel::top("toolbar")
            .frame(theme.bar())
            .show(ui, |ui| toolbar::show(ui, panel, open, &mut self.menu_bar));
        if panel.workspace.documents().len() > 1 {
            Panel::top("tabs")
                .frame(theme.bar().inner_margin(egui::Margin::symmetric(10, 3)))
                .show(ui, |ui| tabs::show(ui, panel));
        }
        let status = Panel::bottom("status").frame(theme.bar()).show(ui, |ui| {
            status::show(ui, panel, self.is_touched);
            ui.min_rect().height()
        });
        // egui places a panel by its height in the frame before.
        if std::mem::replace(&mut self.status_height, status.inner) != status.inner {
            ui.ctx().request_repaint();
        }
        // The findings wait behind the other panels of the right side.
        let is_right_free = !self.history.open && !self.information.open;
        let shows_findings = is_right_free && self.findings.has_something_to_show(panel);
        self.shown = [self.library.open, self.history.open, self.information.open, shows_findings];
        let hides_world = self.history.open || self.information.open;
        if width < PHONE && hides_world {
            Panel::top("way back").frame(theme.bar()).show(ui, |ui| {
                if ui.button("Back to the world").clicked() {
                    self.history.open = false;
                    self.information.open = false;
                }
            });
        }
        if self.library.open {
            Panel::left("library")
                .frame(theme.side())
                .resizable(false)
                .exact_size(side(300.0))
                .show(ui, |ui| self.library.show(ui, panel));
        }
        if self.history.open {
            Panel::right("history")
                .frame(theme.side())
                .resizable(false)
                .exact_size(side(270.0))
                .show(ui, |ui| self.history.show(ui, panel));
        }

        if self.information.open {
            Panel::right("information")
                .frame(theme.side())
                .resizable(false)
                .exact_size(side((ui.available_width() * 0.45).min(480.0)))
                .show(ui, |ui| self.information.show(ui, panel));
        }
        if shows_findings {
            Panel::right("findings")
                .frame(theme.side())
                .resizable(false)
                .exact_size(side(310.0))
                .show(ui, |ui| self.findings.show(ui, panel));
        }
        let picks = |command: &Command| {
            matches!(
                command,
                Command::OpenLibrary(_) | Command::Stamp(_) | Command::Find(_) | Command::New(_)
            )
        };
        // On a phone the panel covers the world, so it closes to show what was picked.
        if width < PHONE && self.commands.iter().any(picks) {
            self.library.open = false;
            self.findings.open = false;
        }
    }
}
