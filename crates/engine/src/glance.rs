//! What a viewer wants to know of a running world besides its picture, without holding it up.
//!
//! The tiles to look at are chosen from totals that may lag, so the answer is only near enough to
//! steer a camera or to show beside a selection.

use emberlife_life::Rect;

use super::interface::Pending;
use super::tiled::Tiled;

/// The most tiles that are read for one question. Beyond them, whole tiles stand for their cells.
const MOST_READ: usize = 2048;

#[derive(Clone, Copy, Default)]
pub struct Glance {
    pub bounds: Option<Rect>,
    pub has_cells_in_view: bool,
    /// The selection, and its population.
    pub selected: Option<(Rect, u128)>,
}

/// Starts to find the box round all the cells, which is `None` in an empty world. Of the outermost
/// tiles, those beyond [`MOST_READ`] are not read, and count as full.
fn bounds(world: &Tiled) -> Pending<'static, Option<Rect>> {
    let mut positions = world.outermost();
    let unread = positions.split_off(positions.len().min(MOST_READ));
    let tiles = world.read_later(&positions);
    Box::pin(async move {
        let read = positions.into_iter().zip(tiles.await?);
        let boxes = read.filter_map(|(pos, tile)| tile.cells.bounds(pos));
        Ok(boxes.chain(unread.into_iter().map(|pos| pos.rect())).reduce(Rect::union))
    })
}

/// Starts to count the cells in `rect`. Only the tiles that its edge cuts are read. If those are
/// too many, all their cells are counted, inside `rect` or not.
fn population_in(world: &Tiled, rect: Rect) -> Pending<'static, u128> {
    let (mut population, mut on_edge) = world.split_by(rect);
    if on_edge.len() > MOST_READ {
        population = world.population_near(rect);
        on_edge.clear();
    }
    let tiles = world.read_later(&on_edge);
    Box::pin(async move {
        for (pos, mut tile) in on_edge.into_iter().zip(tiles.await?) {
            tile.cells.crop(pos, rect);
            population += u64::from(tile.cells.population());
        }
        Ok(population.into())
    })
}

impl Glance {
    /// Asks every question now. The world may move on before the answers are waited for.
    pub fn begin(world: &Tiled, view: Rect, selection: Option<Rect>) -> Pending<'static, Self> {
        let bounds = bounds(world);
        let in_view = population_in(world, view);
        let in_selection = selection.map(|rect| (rect, population_in(world, rect)));
        Box::pin(async move {
            let selected = match in_selection {
                Some((rect, population)) => Some((rect, population.await?)),
                None => None,
            };
            Ok(Self { bounds: bounds.await?, has_cells_in_view: in_view.await? > 0, selected })
        })
    }
}
