//! The panels and dialogs round the world. They read the workspace and answer with commands.

mod canvas;
mod cards;
mod dialogs;
mod explanation;
mod export_form;
mod fields;
mod findings;
mod help;
mod history;
mod icons;
mod information;
mod interface;
mod library;
mod menu_bar;
mod menus;
mod message;
mod overlay;
mod panel;
mod player;
mod search_form;
mod status;
mod tabs;
mod theme;
mod thumbnail;
mod toolbar;
mod world_forms;

pub use findings::Page;
pub use interface::Interface;
