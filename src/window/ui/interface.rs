//! Where each panel goes, and which are open.

use egui::{Area, Id, Order, Panel, Popup, Sense, Ui};

use super::menu_bar::MenuBar;
use super::message::MessageLine;
use super::panel::PanelContext;
use super::placement::Placement;
use super::theme::{PHONE, Theme};
use super::{
    canvas, caption, cards, dialogs, findings, history, information, library, message, outcome,
};
use super::{player, rule_editor, status, tabs, toolbar, tour};
use crate::control::{Command, SharedState, Workspace};
use crate::render::Pixel;

/// In a window narrower than this many points, one side panel closes when the other opens.
const NARROW: f32 = 900.0;

/// In a window lower than this many points, as one enlarged for a projector is, the line for hints
/// is left out, and notices float over the world.
const LOW: f32 = 520.0;

/// If the panels leave the world less width than this many points, it counts as covered.
const NARROWEST_VIEW: f32 = PHONE / 10.0;

/// The panels that take turns at the right. The findings show while none of them does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RightPanel {
    History,
    Information,
    Outcome,
}

#[derive(Default)]
pub struct Interface {
    /// Whether it is only the world and its play controls, in somebody else's page.
    pub is_embedded: bool,
    /// Whether fingers are all that there is to point with.
    is_touch_screen: bool,
    /// Whether a finger has been used.
    pub is_touched: bool,
    placement: Placement,
    /// Whether a panel takes the whole width, so that the world is out of sight.
    pub is_covered: bool,
    /// Whether the path being asked for is typed, and not chosen in the system's dialog.
    pub types_paths: bool,
    theme: Option<Theme>,
    narrow: bool,
    status_height: f32,
    right: Option<RightPanel>,
    rule_editor: rule_editor::RuleEditor,
    menu_bar: MenuBar,
    library: library::LibraryPanel,
    history: history::HistoryPanel,
    information: information::InformationPanel,
    findings: findings::FindingsPanel,
    outcome: outcome::OutcomePanel,
    dialogs: dialogs::Dialogs,
    commands: Vec<Command>,
}

impl Interface {
    pub fn new(is_touch_screen: bool) -> Self {
        Self { is_touch_screen, is_touched: is_touch_screen, ..Self::default() }
    }

    /// Where the world's view starts, in the window's pixels.
    pub fn corner(&self) -> Pixel {
        self.placement.corner
    }

    pub fn focus_menus(&mut self) {
        self.menu_bar.wanted = Some(0);
    }

    pub fn open_library(&mut self) {
        self.library.open_search();
        self.rule_editor.open = false;
        self.make_room_on_the_left();
    }

    pub fn close_library(&mut self) {
        self.library.open = false;
    }

    pub fn toggle_rule_editor(&mut self) {
        self.rule_editor.open ^= true;
        self.library.open = false;
        self.make_room_on_the_left();
    }

    pub fn toggle(&mut self, panel: RightPanel) {
        self.right = if self.right == Some(panel) { None } else { Some(panel) };
        self.make_room_on_the_right();
    }

    pub fn show_findings(&mut self, page: findings::Page) {
        self.findings.open = true;
        self.findings.page = page;
        self.right = None;
        self.make_room_on_the_right();
    }

    fn make_room_on_the_left(&mut self) {
        if self.narrow {
            self.right = None;
            self.findings.open = false;
        }
    }

    fn make_room_on_the_right(&mut self) {
        self.library.open &= !self.narrow;
        self.rule_editor.open &= !self.narrow;
    }

    /// Adapts a key's command to what is on screen. `None` means that the key is ignored: an
    /// embedded viewer takes only the keys for watching, and cells that a panel covers cannot be
    /// edited. With nothing else to cancel, Esc ends a presentation or closes the library.
    pub fn route_key(&self, command: Command, workspace: &Workspace) -> Option<Command> {
        let editor = &workspace.front().editor;
        // Space draws when there is a cursor, and Enter puts a floating paste down.
        let edits_cells = match command {
            Command::StepOnce => editor.cursor.is_some(),
            Command::Play => editor.floating.is_some(),
            _ => command.edits_cells(),
        };
        match command {
            _ if self.is_embedded && !command.is_for_watching() => None,
            _ if self.is_covered && edits_cells => None,
            Command::Cancel
                if workspace.shared.is_presenting && !workspace.has_something_to_cancel() =>
            {
                Some(Command::Present)
            }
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
        // A presentation shows no panel or menu that could take the keyboard.
        let awaits_panel = self.library.just_opened || self.menu_bar.wanted.is_some();
        (awaits_panel && !shared.is_presenting)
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

    /// Lays out one frame: the panels, then what is drawn over the world in the room that they
    /// leave, and then any dialog. The commands that they send are kept for `take_commands`.
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let theme = Theme::of(workspace.shared.preferences.palette(), self.is_touch_screen);
        if self.theme != Some(theme) {
            self.theme = Some(theme);
            theme.install(ui.ctx());
            ui.set_style(ui.ctx().global_style());
        }
        self.narrow = ui.available_width() < NARROW;
        let is_low = ui.available_height() < LOW;
        let mut commands = std::mem::take(&mut self.commands);
        let is_presenting = workspace.shared.is_presenting;
        workspace.shared.wants_outcome = self.right == Some(RightPanel::Outcome);
        let panel = &mut PanelContext::new(workspace, theme, &mut commands);
        if is_presenting {
            caption::presented(ui, panel, self.is_touched);
        } else if self.is_embedded {
            Panel::bottom("player").frame(theme.bar()).show(ui, |ui| player::show(ui, panel));
            panel.is_embedded = true;
            caption::under_world(ui, panel);
        } else {
            self.editor_panels(ui, panel, is_low);
        }
        let area = ui.available_rect_before_wrap();
        self.is_covered = area.width() < NARROWEST_VIEW;
        // A view that a panel covers keeps its size, so that a pattern that is opened from the
        // panel is fitted to the view that will come back.
        if !self.is_covered {
            self.placement.place(ui, area, workspace);
        }

        let panel = &mut PanelContext::new(workspace, theme, &mut commands);
        if !self.is_covered {
            canvas::show(ui, area, panel);
            if !self.is_embedded {
                let message_floats = (is_low || is_presenting) && message::is_urgent(panel);
                cards::show(ui, area, panel, self.message_line(message_floats));
            }
        }
        self.dialogs.show(ui.ctx(), panel, &mut self.types_paths);
        // On a phone a panel covers the world, so it closes to show what was picked.
        if self.is_covered && commands.iter().any(picks_from_list) {
            self.library.open = false;
            self.findings.open = false;
        }
        // On its side a phone shows both, but leaves too little of the world to place a paste in.
        let stamps = commands
            .iter()
            .any(|command| matches!(command, Command::Stamp(_) | Command::StampWithInput(_)));
        if stamps && theme.is_touch && self.narrow {
            self.library.open = false;
        }
        self.commands = commands;
    }

    /// Shows everything that stands round the world in a viewer that is not embedded.
    fn editor_panels(&mut self, ui: &mut Ui, panel: &mut PanelContext, is_low: bool) {
        let width = ui.available_width();
        self.bars(ui, panel, is_low);
        self.side_panels(ui, panel);
        let has_side_panel = ui.available_width() < width - 1.0;
        let is_watching = panel.doc.clock.tour.as_ref().is_some_and(|it| !it.tour.is_lesson());
        if is_watching && !has_side_panel {
            self.tour_panel(ui, panel, is_low);
        } else if !is_watching && ui.available_width() >= NARROWEST_VIEW {
            caption::under_world(ui, panel);
        }
    }

    fn message_line(&self, is_shown: bool) -> MessageLine {
        if !is_shown {
            MessageLine::Hidden
        } else if self.is_touched {
            MessageLine::ForFingers
        } else {
            MessageLine::ForMouse
        }
    }

    /// Shows the toolbar and the tabs along the top, and the status bar along the bottom. `is_low`
    /// says that the window is lower than `LOW`.
    fn bars(&mut self, ui: &mut Ui, panel: &mut PanelContext, is_low: bool) {
        let theme = panel.theme;
        let open = toolbar::OpenPanels {
            library: self.library.open,
            information: self.right == Some(RightPanel::Information),
            history: self.right == Some(RightPanel::History),
        };
        Panel::top("toolbar")
            .frame(theme.bar())
            .show(ui, |ui| toolbar::show(ui, panel, open, &mut self.menu_bar));
        if Popup::is_any_open(ui.ctx()) {
            // A mouse goes from one menu's title straight to another's, so those stay within reach.
            let whole = ui.ctx().content_rect();
            shield(ui, if theme.is_touch { whole } else { ui.available_rect_before_wrap() });
        }
        if panel.workspace.documents().len() > 1 {
            Panel::top("tabs")
                .frame(theme.bar().inner_margin(egui::Margin::symmetric(10, 3)))
                .show(ui, |ui| tabs::show(ui, panel));
        }
        // In a low window the message floats over the world instead, if that is in sight.
        let message_line = self.message_line(!is_low || self.is_covered);
        let status = Panel::bottom("status").frame(theme.low_bar()).show(ui, |ui| {
            status::show(ui, panel, message_line);
            ui.min_rect().height()
        });
        // egui places a panel by its height in the frame before, so a change needs another frame.
        if self.status_height != status.inner {
            self.status_height = status.inner;
            ui.ctx().request_repaint();
        }
    }

    fn tour_panel(&self, ui: &mut Ui, panel: &mut PanelContext, is_low: bool) {
        let theme = panel.theme;
        if !self.narrow {
            side_panel(ui, Panel::left("tour"), theme, 276.0, |ui| tour::beside(ui, panel));
        } else {
            Panel::top("tour above")
                .frame(theme.bar())
                .show(ui, |ui| tour::above(ui, panel, is_low));
        }
    }

    fn side_panels(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
        let theme = panel.theme;
        // On a phone a panel covers the world, and these two have no button to close them.
        let needs_way_back =
            matches!(self.right, Some(RightPanel::History | RightPanel::Information));
        if ui.available_width() < PHONE && needs_way_back {
            Panel::top("way back").frame(theme.bar()).show(ui, |ui| {
                if ui.button("Back to the world").clicked() {
                    self.right = None;
                }
            });
        }
        if self.library.open {
            side_panel(ui, Panel::left("library"), theme, 330.0, |ui| self.library.show(ui, panel));
        }
        if self.rule_editor.open {
            side_panel(ui, Panel::left("rules"), theme, 290.0, |ui| {
                self.rule_editor.show(ui, panel)
            });
        }
        let (name, width) = match self.right {
            Some(RightPanel::History) => ("history", 270.0),
            Some(RightPanel::Information) => {
                ("information", (ui.available_width() * 0.45).min(480.0))
            }
            Some(RightPanel::Outcome) => ("outcome", 320.0),
            None if self.findings.has_something_to_show(panel) => ("findings", 310.0),
            None => return,
        };
        side_panel(ui, Panel::right(name), theme, width, |ui| match self.right {
            Some(RightPanel::History) => self.history.show(ui, panel),
            Some(RightPanel::Information) => self.information.show(ui, panel),
            Some(RightPanel::Outcome) => self.outcome.show(ui, panel),
            None => self.findings.show(ui, panel),
        });
    }
}

/// Covers `area` unseen, under an open menu. A click that closes the menu then presses nothing else.
fn shield(ui: &Ui, area: egui::Rect) {
    let cover = Area::new(Id::unique("shield")).order(Order::Middle).fixed_pos(area.min);
    let cover = cover.sense(Sense::CLICK | Sense::DRAG).constrain(false).fade_in(false);
    let shown = cover.show(ui.ctx(), |ui| ui.set_min_size(area.size()));
    ui.ctx().move_to_top(shown.response.layer_id);
}

/// Whether a command opens, floats or finds something that was chosen from a list.
fn picks_from_list(command: &Command) -> bool {
    matches!(
        command,
        Command::OpenLibrary(_)
            | Command::Stamp(_)
            | Command::StampWithInput(_)
            | Command::Find(_)
            | Command::New(_)
    )
}

/// On a phone it takes the whole width.
fn side_panel(ui: &mut Ui, panel: Panel, theme: Theme, width: f32, contents: impl FnOnce(&mut Ui)) {
    let whole = ui.ctx().content_rect().width();
    let width = if whole < PHONE { whole } else { width };
    panel.frame(theme.side()).resizable(false).exact_size(width).show(ui, contents);
}
