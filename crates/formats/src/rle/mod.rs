//! Run-length encoding: a header such as `x = 3, y = 3, rule = B3/S23`, then `bo$2bo$3o!`.

mod body;
mod header;
mod reader;
mod writer;

pub use header::{is_header, lone_rule};
pub use reader::{is_body, read, starts_bare_body};
pub use writer::{cropped_rle, write, write_plain};
