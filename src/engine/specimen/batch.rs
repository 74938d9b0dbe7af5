//! Many specimens through the compute shader at once, laid far apart on one plane.

use super::world::Specimen;
use crate::device::Blocking;
use crate::engine::config::EngineConfig;
use crate::engine::universe::Universe;
use crate::life::{Cell, Pattern, Point, Rect, Shape, TILE};
use crate::messages::error::Result;

/// The cells between two specimens' origins.
const SPACING: i64 = 1 << 32;

/// The specimens must share their rule, grid and generation. Those on bounded grids go one after another.
pub fn advance_together(
    config: &EngineConfig,
    specimens: &mut [&mut Specimen],
    generations: u64,
) -> Result<()> {
    let Some(&&mut Specimen { spec, generation, .. }) = specimens.first() else { return Ok(()) };
    // A soup starts in the middle of a tile, where it keeps the fewest awake.
    let origin = |index: usize| Point::new(index as i64 * SPACING + TILE / 2, TILE / 2);
    let room = Rect::centred(SPACING / 2, SPACING / 2);
    let shapes = Vec::from_iter(specimens.iter().map(|specimen| specimen.shape()));
    let fit = generations < SPACING as u64 / 8
        && shapes.iter().filter_map(Shape::bounds).all(|bounds| room.encloses(bounds));
    if !spec.grid.is_plane() || !fit {
        return specimens.iter_mut().try_for_each(|specimen| specimen.advance_on_engine(config, generations));
    }

    let mut pattern = Pattern { spec, generation, ..Pattern::default() };
    for (index, shape) in shapes.iter().enumerate() {
        for cell in shape.iter() {
            pattern.cells.set(cell.moved(origin(index)).at(), cell.state);
        }
    }
    let mut universe = Universe::of(config, &pattern).block()?;
    universe.advance(generations)?;
    let mut results = vec![Vec::new(); specimens.len()];
    for (at, state) in universe.pattern()?.cells.iter() {
        let index = (at.x + SPACING / 2).div_euclid(SPACING) as usize;
        results[index].push(Cell::new(at.offset(-origin(index).x, -origin(index).y), state));
    }
    for (specimen, cells) in specimens.iter_mut().zip(results) {
        **specimen = Specimen::new(spec, generation + generations, &cells.into_iter().collect());
    }
    Ok(())
}
