//! What the window and the terminal need of the operating system or the browser.

mod disk;
#[cfg_attr(target_family = "wasm", path = "browser/mod.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "desktop/mod.rs")]
mod host;
mod pacer;
#[cfg(target_family = "wasm")]
#[path = "browser/page.rs"]
pub mod page;
mod runner;
pub mod settings;
mod tours;
mod work;

pub use pacer::FramePacer;
pub use runner::{Ending, Launch, Runner};
