//! What the window, the terminal and the command line need of the operating system.

pub mod interrupt;
