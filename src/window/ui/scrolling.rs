//! Makes lists and pages scroll for someone who has only a keyboard.

use egui::style::ScrollAnimation;
use egui::{Key, ScrollArea, Ui, vec2};

/// The points that an arrow key scrolls by.
const LINE: f32 = 40.0;

/// Call this inside a scroll area, after its contents. It brings a control among them into view when
/// that is given the keyboard.
pub fn follow_focus(ui: &Ui) {
    let focused = ui.memory(|memory| memory.focused());
    // egui moves the focus for an arrow key after the frame, so the last focus is kept here.
    let memory = ui.scope_id().with("followed focus");
    let followed = ui.data(|data| data.get_temp(memory)).flatten();
    ui.data_mut(|data| data.insert_temp(memory, focused));
    if focused != followed
        && let Some(control) = focused.and_then(|id| ui.ctx().read_response(id))
        && control.layer_id == ui.layer_id()
        && ui.min_rect().contains(control.rect.center())
    {
        ui.scroll_to_rect_animation(control.rect, None, ScrollAnimation::none());
    }
}

/// Call this inside a scroll area that is there to be read. The arrow and page keys then scroll it.
pub fn obey_keys(ui: &Ui) {
    let page = 0.9 * ui.clip_rect().height();
    let whole = ui.min_rect().height();
    let keys = [
        (Key::ArrowUp, LINE),
        (Key::ArrowDown, -LINE),
        (Key::PageUp, page),
        (Key::PageDown, -page),
        (Key::Home, whole),
        (Key::End, -whole),
    ];
    for (key, distance) in keys {
        let presses = ui.input(|input| input.num_presses(key)) as f32;
        if presses > 0.0 {
            ui.scroll_with_delta_animation(vec2(0.0, presses * distance), ScrollAnimation::none());
        }
    }
}

/// Shows `contents` in a scroll area that follows the keyboard's focus.
pub fn show<T>(ui: &mut Ui, area: ScrollArea, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let scrolled = area.show(ui, |ui| {
        let inner = contents(ui);
        follow_focus(ui);
        inner
    });
    scrolled.inner
}

/// The same, in all the room that is left in a side panel.
pub fn rest_of_panel(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    show(ui, ScrollArea::vertical().auto_shrink(false), contents);
}
