//! The row of menu titles, which the keyboard can walk along. A phone has one title for them all.

use egui::{Button, FocusDirection, Key, Popup, Response, Ui};

use super::menus::{self, MENUS};
use super::panel::PanelContext;
use crate::control::{Command, Dialog};

/// The width of a phone's one menu, in points.
const COMPACT_WIDTH: f32 = 300.0;

#[derive(Default)]
pub struct MenuBar {
    /// The title that is to take the keyboard, counted from the left.
    pub wanted: Option<usize>,
    /// The title that had the keyboard in the last frame.
    focused: Option<usize>,
}

impl MenuBar {
    /// Has Left and Right go round the titles, and Down enter the open menu. Left to itself, egui
    /// would move to whatever lies nearest in an arrow's direction, in the menus or not.
    fn take_arrows(&mut self, ui: &Ui, titles: usize) {
        let Some(focused) = self.focused.take() else { return };
        let pressed = |key| ui.input(|input| input.key_pressed(key));
        let next = (focused + 1) % titles;
        let previous = (focused + titles - 1) % titles;
        for (key, title) in [(Key::ArrowRight, next), (Key::ArrowLeft, previous)] {
            if pressed(key) {
                self.wanted = Some(title);
                ui.memory_mut(|memory| memory.move_focus(FocusDirection::None));
            }
        }
        if pressed(Key::ArrowDown) {
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::Next));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
        let is_compact = panel.theme.is_compact(ui.ctx().content_rect().width());
        self.take_arrows(ui, if is_compact { 1 } else { MENUS.len() });
        let help = Command::Show(Dialog::Help);
        if is_compact {
            let title = menus::popup(ui, "Menu", |ui| {
                ui.set_width(COMPACT_WIDTH.min(ui.ctx().content_rect().width() - 36.0));
                for (title, contents) in MENUS {
                    menus::folded(ui, title, |ui| contents(ui, panel));
                }
                menus::item(ui, panel, "Help", true, help);
            });
            return self.follow_keyboard(0, &title);
        }
        for (index, (title, contents)) in MENUS.into_iter().enumerate() {
            self.follow_keyboard(index, &menus::popup(ui, title, |ui| contents(ui, panel)));
        }
        let button = ui.add(Button::new("Help").frame_when_inactive(false));
        panel.wire(button, "The rules, the colours and the keys", help);
    }

    /// Gives a title the keyboard if it is the wanted one, and opens its menu while it has that.
    fn follow_keyboard(&mut self, index: usize, title: &Response) {
        if self.wanted == Some(index) {
            self.wanted = None;
            title.request_focus();
        }
        let menu = Popup::default_response_id(title);
        if title.has_focus() {
            self.focused = Some(index);
            if !Popup::is_id_open(&title.ctx, menu) {
                Popup::open_id(&title.ctx, menu);
                title.ctx.request_repaint();
            }
        }
    }
}
