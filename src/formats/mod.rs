//! Pattern files: one module a format, recognised by content and never by name.
//!
//! `input` and `output` choose the format. Each format reads through a `Reader`, which joins the
//! lines of `text`, the `comments` and the `canvas` that collects the cells.

pub(crate) mod apgcode;
mod archive;
#[cfg_attr(target_family = "wasm", path = "download.rs")]
mod atomic;
mod canvas;
mod carried;
mod catagolue;
mod comments;
mod contents;
pub(crate) mod encoding;
mod format;
mod golly;
mod grid;
mod input;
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
pub(crate) mod tests;
mod text;
mod toml_text;
mod trailer;
mod words;
mod wrappers;

pub(crate) use archive::split as split_zip_path;
pub(crate) use atomic::AtomicFile;
pub(crate) use catagolue::{is_address, soup_address};
pub(crate) use contents::Contents;
pub(crate) use format::{Format, Packing};
pub(crate) use input::{apgcode, read, read_file, rules_in};
pub(crate) use output::{
    clipboard_text, posting_text, require_exact_spec, require_spec, write, write_file, write_packed,
};
pub(crate) use picture::{GHOSTS_KEY, Image, SCALE_KEY, STATES_KEY};
pub(crate) use reader::ReadOptions;
pub(crate) use rulebook::{FilesRead, Rulebook};
pub(crate) use several::read_each;
pub(crate) use single::{Loaded, refuse_foreign_script};
pub(crate) use text::TEXT_LIMIT;
pub(crate) use toml_text::parse_toml;
