//! The row of menu titles, which the keyboard can walk along. A phone has one title for them all.

use egui::{Button, FocusDirection, Key, Popup, Response, Ui};

use super::menus::{self, MENUS};
use super::panel::PanelContext;
use crate::control::{Command, Dialog};

#[derive(Default)]
pub struct MenuBar {
    /// Whether the first title is to take the keyboard.
    pub wants_focus: bool,
    /// Whether a title had the keyboard in the last frame.
    had_focus: bool,
}

impl MenuBar {
    pub fn show(&mut self, ui: &mut Ui, panel: &mut PanelContext) {
        // egui would move to whatever is nearest below, which need not be in the menu.
        if std::mem::take(&mut self.had_focus) && ui.input(|it| it.key_pressed(Key::ArrowDown)) {
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::Next));
        }
        let help = Command::Show(Dialog::Help);
        if panel.theme.is_compact(ui.ctx().content_rect().width()) {
            let title = menus::popup(ui, "Menu", |ui| {
                for (title, contents) in MENUS {
                    ui.collapsing(title, |ui| contents(ui, panel));
                }
                menus::item(ui, panel, "Help", true, help);
            });
            return self.follow_keyboard(&title);
        }
        for (title, contents) in MENUS {
            self.follow_keyboard(&menus::popup(ui, title, |ui| contents(ui, panel)));
        }
        let button = ui.add(Button::new("Help").frame_when_inactive(false));
        if button.gained_focus() {
            Popup::close_all(ui.ctx());
        }
        if button.clicked() {
            button.surrender_focus();
        }
        panel.wire(button, "The rules, the colours and the keys", help);
    }

    /// A title that has the keyboard shows its menu.
    fn follow_keyboard(&mut self, title: &Response) {
        if std::mem::take(&mut self.wants_focus) {
            title.request_focus();
        }
        let menu = Popup::default_response_id(title);
        if title.has_focus() {
            self.had_focus = true;
            if !Popup::is_id_open(&title.ctx, menu) {
                Popup::open_id(&title.ctx, menu);
                title.ctx.request_repaint();
            }
        }
    }
}
