//! The panels and dialogs round the world. They read the workspace and answer with commands.

mod canvas;
mod cards;
mod dialogs;
pub mod explanation;
mod export_form;
mod fields;
mod figures;
mod findings;
mod finds;
mod graph;
mod help;
mod history;
mod icons;
mod information;
mod interface;
mod library;
mod menu_bar;
mod menus;
mod message;
mod minimap;
mod outcome;
mod overlay;
mod panel;
mod period_map;
mod player;
mod rule_editor;
mod search_form;
mod status;
mod tabs;
mod theme;
mod thumbnail;
mod toolbar;
mod tour;
mod world_forms;

pub use findings::Page;
pub use interface::{Interface, RightPanel};
