//! Keys and wheels as commands, whatever the keyboard layout or pointing device.

use winit::event::MouseScrollDelta;
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};

use crate::control::Command;
use crate::control::keys::{self, Chord, Viewer};

/// Notches of the wheel that double the zoom.
const NOTCHES_TO_DOUBLE: f64 = 3.0;

/// Trackpad travel, in logical pixels, that counts as one notch.
const PIXELS_PER_NOTCH: f64 = 50.0;

/// The factor by which a scroll zooms.
pub fn zoom_factor(delta: MouseScrollDelta, display_scale: f64) -> f64 {
    let notches = match delta {
        MouseScrollDelta::LineDelta(_, lines) => f64::from(lines),
        MouseScrollDelta::PixelDelta(pixels) => pixels.y / display_scale / PIXELS_PER_NOTCH,
    };
    (notches.clamp(-NOTCHES_TO_DOUBLE, NOTCHES_TO_DOUBLE) / NOTCHES_TO_DOUBLE).exp2()
}

/// The events that make the focused text box hold `text`: select all, Backspace, and a paste.
pub fn replacement(text: String) -> [egui::Event; 3] {
    let press = |key, modifiers| egui::Event::Key {
        key,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers,
    };
    let select_all = press(egui::Key::A, egui::Modifiers::COMMAND);
    [select_all, press(egui::Key::Backspace, egui::Modifiers::NONE), egui::Event::Paste(text)]
}

/// The key table's name for a key that types nothing, if it has one.
fn named(key: NamedKey) -> Option<keys::Key> {
    use NamedKey::*;
    Some(match key {
        Enter => keys::Key::Enter,
        Space => keys::Key::Space,
        Tab => keys::Key::Tab,
        Backspace => keys::Key::Backspace,
        Delete => keys::Key::Del,
        Escape => keys::Key::Esc,
        ArrowLeft => keys::Key::Left,
        ArrowRight => keys::Key::Right,
        ArrowUp => keys::Key::Up,
        ArrowDown => keys::Key::Down,
        PageUp => keys::Key::PageUp,
        PageDown => keys::Key::PageDown,
        _ => {
            let function_keys = [F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12];
            let index = function_keys.iter().position(|&known| known == key)?;
            keys::Key::Function(index as u8 + 1)
        }
    })
}

/// What the key in this position types on a US keyboard.
fn us_symbol(position: PhysicalKey, modifiers: ModifiersState) -> Option<char> {
    let PhysicalKey::Code(code) = position else { return None };
    match code {
        KeyCode::Comma if modifiers.shift_key() => Some('<'),
        KeyCode::Period if modifiers.shift_key() => Some('>'),
        KeyCode::BracketLeft => Some('['),
        KeyCode::BracketRight => Some(']'),
        _ => {
            // winit names these positions `KeyA` to `KeyZ` and `Digit0` to `Digit9`.
            let name = format!("{code:?}");
            name.strip_prefix("Key").or(name.strip_prefix("Digit"))?.parse().ok()
        }
    }
}

/// The command for a key press. `logical` is what the key types, and `physical` is where it is.
///
/// A key usually means what it types, with two exceptions that go by its place on a US keyboard.
/// One is a key that types no ASCII, so the key that types `ф` in Russian means A. The other is a
/// key of the digit row whose symbol has no command, so `&` on AZERTY means 1.
pub fn key_command(
    logical: &Key,
    physical: PhysicalKey,
    modifiers: ModifiersState,
) -> Option<Command> {
    // A Mac's Command key counts as Ctrl, and a web page may be on a Mac.
    let may_be_mac = cfg!(target_os = "macos") || emberlife_base::IN_BROWSER;
    let ctrl = modifiers.control_key() || (may_be_mac && modifiers.super_key());
    // On a Mac, some layouts need Option to type a symbol such as `[`.
    let is_symbol = |text: &str| text.bytes().all(|byte| byte.is_ascii_punctuation());
    let types_symbol = matches!(logical, Key::Character(text) if is_symbol(text));
    let alt = modifiers.alt_key() && !types_symbol;
    let shift = modifiers.shift_key();
    let command = |key: keys::Key| Chord { key, ctrl, alt, shift }.command(Viewer::GRAPHICAL);
    let by_position = us_symbol(physical, modifiers);
    match logical {
        Key::Named(key) => command(named(*key)?),
        Key::Character(text) if text.is_ascii() => {
            let typed: char = text.parse().ok()?;
            let digit_by_position = by_position.filter(char::is_ascii_digit);
            command(typed.into()).or_else(|| command(digit_by_position?.into()))
        }
        _ => command(by_position?.into()),
    }
}

#[cfg(test)]
mod tests {
    use emberlife_life::Turn;
    use winit::dpi::PhysicalPosition;

    use super::*;

    const CTRL: ModifiersState =
        if cfg!(target_os = "macos") { ModifiersState::SUPER } else { ModifiersState::CONTROL };

    fn press(typed: &str, position: KeyCode, modifiers: ModifiersState) -> Option<Command> {
        key_command(&Key::Character(typed.into()), position.into(), modifiers)
    }

    #[test]
    fn shortcuts_follow_the_labels_on_an_azerty_keyboard() {
        assert_eq!(press("z", KeyCode::KeyW, CTRL), Some(Command::Undo));
        assert_eq!(press("a", KeyCode::KeyQ, CTRL), Some(Command::SelectAll));
        assert_eq!(press("w", KeyCode::KeyZ, CTRL), Some(Command::CloseTab));
        assert_eq!(press("(", KeyCode::Digit5, CTRL), Some(Command::RandomFill));
        assert_eq!(press("-", KeyCode::Digit6, ModifiersState::empty()), Some(Command::Slower));
        assert_eq!(press("+", KeyCode::Equal, ModifiersState::SHIFT), Some(Command::Faster));
    }

    #[test]
    fn shortcuts_follow_the_positions_on_a_cyrillic_keyboard() {
        assert_eq!(press("я", KeyCode::KeyZ, CTRL), Some(Command::Undo));
        assert_eq!(press("Я", KeyCode::KeyZ, CTRL | ModifiersState::SHIFT), Some(Command::Redo));
        assert_eq!(press("а", KeyCode::KeyF, ModifiersState::empty()), Some(Command::Fit));
        assert_eq!(
            press("ъ", KeyCode::BracketRight, ModifiersState::empty()),
            Some(Command::Zoom(2.0))
        );
        assert_eq!(
            press("Ю", KeyCode::Period, ModifiersState::SHIFT),
            Some(Command::Turn(Turn::Clockwise))
        );
    }

    #[test]
    fn a_symbol_typed_with_option_is_that_symbol_and_control_is_never_ignored() {
        assert_eq!(press("[", KeyCode::Digit5, ModifiersState::ALT), Some(Command::Zoom(0.5)));
        assert_eq!(press("b", KeyCode::KeyB, ModifiersState::CONTROL), None);
    }

    #[test]
    fn a_trackpad_zooms_as_gently_as_the_wheel() {
        let notch = zoom_factor(MouseScrollDelta::LineDelta(0.0, 1.0), 2.0);
        let swipe = zoom_factor(MouseScrollDelta::PixelDelta(PhysicalPosition::new(0.0, 4.0)), 2.0)
            .powi(25);
        assert!((notch - swipe).abs() < 1e-9 && notch < 1.3);
    }
}
