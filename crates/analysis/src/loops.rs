//! Where an animation of part of a world can start and end so that it loops without a join.

use std::hash::{DefaultHasher, Hash, Hasher};

use emberlife_base::error::Result;
use emberlife_base::executor::yield_now;
use emberlife_base::progress::Progress;
use emberlife_engine::{FRESH, Universe};
use emberlife_life::{Blend, Cells, Rect};
use rustc_hash::FxHashMap;

/// The most generations that are looked through, and the most tiles that are read in all of them.
const LONGEST_SEARCH: u64 = 4000;
const MOST_TILES: u64 = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    /// Whole periods to run first, until streams have filled the picture and ages repeat too.
    pub lead_in: u64,
    pub period: u64,
}

fn fingerprint(cells: &Cells) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (pos, tile) in cells.tiles() {
        let planes = tile.planes().iter().enumerate();
        planes
            .filter(|(_, plane)| plane.iter().any(|&row| row != 0))
            .for_each(|plane| (pos, plane).hash(&mut hasher));
    }
    hasher.finish()
}

/// Runs `universe` on to find the period of the cells in `crop`. Cells that would first have to
/// turn into something else have none.
pub async fn find_loop(
    universe: &mut Universe,
    crop: Rect,
    progress: &Progress,
) -> Result<Option<Loop>> {
    let first = universe.cells_in(crop).await?;
    let mut seen = FxHashMap::default();
    let mut history = Vec::new();
    let mut tiles = 0;
    let mut cells = first.clone();
    for now in 0..LONGEST_SEARCH {
        tiles += cells.tile_count();
        if tiles > MOST_TILES || cells.is_empty() {
            break;
        }
        progress.check()?;
        if now % 64 == 0 {
            yield_now().await;
        }
        let print = fingerprint(&cells);
        history.push(print);
        // A repeat counts only a whole number of periods from the start, where the cells are in the
        // same phase as `first`.
        if let Some(earlier) =
            seen.insert(print, now).filter(|&earlier| now.is_multiple_of(now - earlier))
        {
            // Two whole periods must agree, since something may be on its way in from outside.
            let period = now - earlier;
            let mut periods = history.rchunks_exact(period as usize);
            if periods.next() == periods.next() {
                let has_only_grown = first.blended(&cells, Blend::And)? == first;
                let lead_in = now + u64::from(FRESH).next_multiple_of(period);
                return Ok((has_only_grown && period > 1).then_some(Loop { lead_in, period }));
            }
        }
        universe.run(1).await?;
        cells = universe.cells_in(crop).await?;
    }
    Ok(None)
}
