//! Many small worlds through the compute shader at once, laid far apart on one plane.

use super::world::SmallWorld;
use crate::engine::config::EngineConfig;
use crate::engine::universe::Universe;
use crate::error::Result;
use crate::executor::Blocking;
use crate::life::{Cell, Pattern, Point, Rect, Shape, TILE};

/// The cells between two small worlds' origins.
const SPACING: i64 = 1 << 32;

/// The small worlds must share their rule, grid and generation. Those on bounded grids go one after
/// another.
pub fn advance_together(
    config: &EngineConfig,
    small_worlds: &mut [&mut SmallWorld],
    generations: u64,
) -> Result<()> {
    let Some(first) = small_worlds.first() else { return Ok(()) };
    let spec = first.spec.clone();
    let generation = first.generation;
    // A soup starts in the middle of a tile, where it keeps the fewest awake.
    let origin = |index: usize| Point::new(index as i64 * SPACING + TILE / 2, TILE / 2);
    let room = Rect::centred(SPACING / 2, SPACING / 2);
    let shapes = Vec::from_iter(small_worlds.iter().map(|small_world| small_world.shape()));
    let fit = generations < SPACING as u64 / 8
        && shapes.iter().filter_map(Shape::bounds).all(|bounds| room.encloses(bounds));
    if !spec.grid.is_plane() || !fit {
        return small_worlds
            .iter_mut()
            .try_for_each(|small_world| small_world.advance_on_engine(config, generations));
    }

    let mut pattern = Pattern { spec: spec.clone(), generation, ..Pattern::default() };
    for (index, shape) in shapes.iter().enumerate() {
        for cell in shape.iter() {
            pattern.cells.set(cell.moved(origin(index)).at(), cell.state);
        }
    }
    let mut universe = Universe::of(config, &pattern).block()?;
    universe.advance(generations)?;
    let mut results = vec![Vec::new(); small_worlds.len()];
    for (at, state) in universe.pattern()?.cells.iter() {
        let index = (at.x + SPACING / 2).div_euclid(SPACING) as usize;
        results[index].push(Cell::new(at.offset(-origin(index).x, -origin(index).y), state));
    }
    for (small_world, cells) in small_worlds.iter_mut().zip(results) {
        **small_world =
            SmallWorld::new(&spec, generation + generations, &cells.into_iter().collect());
    }
    Ok(())
}
