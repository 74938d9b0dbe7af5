//! The window, on a desktop or in a web page: turns winit's events into commands, and shows the
//! workspace with egui panels round it.

#[cfg_attr(target_family = "wasm", path = "browser/mod.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "desktop/mod.rs")]
mod host;
mod input;
mod pointer;
mod screen;
mod touch;
mod ui;
mod viewer;

#[cfg(not(target_family = "wasm"))]
pub use self::host::{run, show_error};
