//! `emberlife-window`: the same program, for starting from an icon. It opens no console on Windows.

#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    emberlife::main_with_dialogs()
}
