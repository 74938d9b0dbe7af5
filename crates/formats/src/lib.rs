//! Pattern files: one module a format, recognised by content and never by name.
//!
//! `input` and `output` choose the format. Each format reads through a `Reader`, which joins the
//! lines of `text`, the `comments` and the `canvas` that collects the cells.
//!
//! Start with [`read`] and [`write()`]. The patterns that people know by name are in [`library`]. A
//! LifeViewer script is only a comment here, and the `emberlife` crate gives it its meaning.

pub mod apgcode;
mod archive;
#[cfg_attr(target_family = "wasm", path = "download.rs")]
mod atomic;
mod canvas;
mod carried;
mod catagolue;
mod comments;
mod contents;
pub mod encoding;
mod format;
mod golly;
mod grid;
mod input;
pub mod library;
mod life105;
mod macrocell;
mod mcell;
mod npy;
mod output;
mod picture;
mod plaintext;
mod reader;
mod recognise;
mod rle;
mod rows;
mod rulebook;
mod several;
mod single;
mod starts;
#[cfg(test)]
mod tests;
mod text;
mod toml_text;
mod trailer;
mod words;
mod wrappers;

pub use archive::split as split_zip_path;
pub use atomic::AtomicFile;
pub use catagolue::{is_address, soup_address};
pub use contents::Contents;
pub use format::{Format, Packing};
pub use input::{apgcode, parse, read, read_file, rules_in};
pub use output::{
    clipboard_text, exact_format, live_cells, posting_text, posts_position, require_exact_spec,
    require_spec, write, write_file, write_packed,
};
pub use picture::{GHOSTS_KEY, Image, SCALE_KEY, STATES_KEY};
pub use reader::ReadOptions;
pub use rle::cropped_rle;
pub use rulebook::{FilesRead, Rulebook};
pub use several::read_each;
pub use single::{Loaded, refuse_foreign_script};
pub use text::TEXT_LIMIT;
pub use toml_text::parse_toml;
