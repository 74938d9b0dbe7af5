//! The real binary, used as people and scripts use it.

mod closed_pipes;
mod collisions;
mod exports;
mod failures;
mod families;
mod golly;
mod hashlife;
mod hauls;
mod options;
mod readers;
mod research;
mod results;
mod rig;
mod saves;
mod scripts;
mod terminal;
mod window;
