//! Pictures and animations of a world, for the command, the viewers and the library alike.
//!
//! A front end fills in an [`ExportRequest`] with what its user has said. An [`ExportPlan`] decides
//! the rest: which cells are shown, in `view`, and which generations, in `timing`. The plan then
//! draws the frames. `run` hands it the world at each stop, since it has other files to write on
//! the way. Everyone else has the plan run the world too.

mod plan;
mod request;
mod timing;
mod view;

pub use plan::ExportPlan;
pub use request::{ExportRequest, ExportView};
pub use timing::{ANIMATION_FRAMES, rest_of_show};
pub use view::picture_view;
