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
/// The generations after which other work gets a turn.
const GENERATIONS_A_TURN: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loop {
    /// Whole periods to run first, until streams have filled the picture and ages repeat too.
    pub lead_in: u64,
    pub period: u64,
}

/// A hash of the cells. Empty bit planes are left out, so that they make no difference.
fn fingerprint(cells: &Cells) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (pos, tile) in cells.tiles() {
        let planes = tile.planes().iter().enumerate();
        for (index, plane) in planes {
            if plane.iter().any(|&row| row != 0) {
                (pos, index, plane).hash(&mut hasher);
            }
        }
    }
    hasher.finish()
}

/// Runs `universe` on to find the period of the cells in `crop`. Returns `None` if they are still,
/// would first have to turn into something else, or are not seen to repeat.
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
        if now % GENERATIONS_A_TURN == 0 {
            yield_now().await;
        }
        let print = fingerprint(&cells);
        history.push(print);
        // The same cells at two times suggest the period `now - earlier`. It counts only when `now`
        // is a multiple of it, so that the cells are in the same phase as `first`.
        if let Some(earlier) = seen.insert(print, now)
            && now.is_multiple_of(now - earlier)
        {
            // Two whole periods must agree, since something may be on its way in from outside.
            let period = now - earlier;
            let mut periods = history.rchunks_exact(period as usize);
            let (latest_period, the_one_before) = (periods.next(), periods.next());
            if latest_period == the_one_before {
                // Streams may have been added, but all the first cells must still be there.
                let has_only_grown = first.blended(&cells, Blend::And)? == first;
                if !has_only_grown || period == 1 {
                    return Ok(None);
                }
                // The picture also shows how recently each cell changed, for up to `FRESH`
                // generations. Enough whole periods are added for that to repeat too.
                let lead_in = now + u64::from(FRESH).next_multiple_of(period);
                return Ok(Some(Loop { lead_in, period }));
            }
        }
        universe.run(1).await?;
        cells = universe.cells_in(crop).await?;
    }
    Ok(None)
}
