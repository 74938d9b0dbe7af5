//! The real binary, used as people and scripts use it.

mod exports;
mod failures;
mod golly;
mod results;
mod rig;
mod saves;
mod terminal;
mod window;
