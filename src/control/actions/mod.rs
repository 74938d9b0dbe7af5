//! What commands, frames and replies do to a document.
//!
//! An action takes only the parts of the document that it uses, such as the editor or the view. It
//! takes the whole `Document` if it lends the timeline or replaces the world, since the work that
//! follows may touch any part. So do the few that need most of the parts, such as `time::tick`.
//!
//! A file imports only from the rows below its own:
//!
//! | Files | Their job |
//! |---|---|
//! | `turns` | Decides what has the world next |
//! | `dispatch` | Sends each command to its action |
//! | `time` | Runs the world, and goes to other moments |
//! | `drawing`, `forecasting`, `lanes` | The pointer's gestures, what the world will become, and where its ships go |
//! | `building` | Carrying a part back, and finding its copies |
//! | `pasting`, `touring` | The clipboard, and tours |
//! | `files` | Opens and saves |
//! | `painting`, `parts`, `rules`, `studying` | Particular edits and questions |
//! | `labelling` | Labels and arrows |
//! | `editing`, `exporting`, `golly`, `looking`, `recovery`, `scripts` | Need no other action |

mod building;
mod dispatch;
mod drawing;
mod editing;
mod exporting;
pub mod files;
mod forecasting;
mod golly;
mod labelling;
mod lanes;
mod looking;
mod painting;
mod parts;
mod pasting;
mod recovery;
mod rules;
mod scripts;
pub(super) mod studying;
pub mod time;
pub mod touring;
mod turns;

pub use dispatch::accept;
pub use turns::{proceed, take_reply};
