//! A place in a world and a zoom, as cameras and saves keep them.

use super::Point;

/// Where a camera looks, whatever the size of its view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    pub centre: Point,
    /// How far into that cell the centre lies, from 0 to 1.
    pub fraction: [f64; 2],
    /// Pixels a cell.
    pub zoom: f64,
}
