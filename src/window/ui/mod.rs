//! The panels and dialogs round the world. They read the workspace and answer with commands.

mod canvas;
mod dialogs;
mod fields;
mod help;
mod history;
mod interface;
mod library;
mod menus;
mod stage;
mod status;
mod theme;
mod toolbar;
mod world_forms;

pub use interface::Interface;
