//! How a grid's edges look to tiles: who neighbours whom, and where the seams are.
//!
//! A *seam* is a pair of joined edges that linking whole tiles cannot express, because the join is
//! shifted or twisted or falls inside a tile. A *seam tile* is one whose halo crosses a seam. The
//! *halo* is the border of cells that is loaded round a tile for a *pass* of a few generations.

use emberlife_life::{
    Axis, Edges, Grid, Neighbourhood, Point, Rect, Rule, TILE, TilePos, Transition,
};

use super::{HALO, MARGIN, PASS};

/// Tiles this close to a joined edge form the rim. It holds every cell that a seam tile reads.
const RIM: i64 = TILE + 2 * HALO;

/// Cells side by side in one tile, which are copied together into a row of a seam tile and its
/// halo.
pub struct Run {
    pub from: Point,
    /// The first column that they go to, counted from the halo's first.
    pub to: usize,
    pub len: usize,
}

/// Whether the rule is known to be the same in a mirror. A rule file is not looked into.
fn is_same_in_mirrors(rule: &Rule) -> bool {
    match rule.transition() {
        Transition::Table(table) => table.is_same_in_mirrors(),
        Transition::Marked(marked) => {
            marked.near != Neighbourhood::Hexagonal && marked.table.is_same_in_mirrors()
        }
        Transition::File(_) | Transition::Ranged(_) => false,
    }
}

#[derive(Clone, Copy)]
pub struct Topology {
    grid: Grid,
    rect: Rect,
}

impl Topology {
    pub fn new(grid: Grid) -> Self {
        Self { grid, rect: grid.rect() }
    }

    /// Whether the grid has edges beyond which every cell stays dead.
    pub fn has_walls(&self) -> bool {
        self.grid.edges() == Edges::Dead && !self.grid.is_plane()
    }

    /// Whether edges are joined in a way that linking whole tiles cannot express.
    fn has_seams(&self) -> bool {
        // A grid is centred on the origin, so its edges fall between tiles only if each side is an
        // even number of tiles. An unbounded side has no edges.
        let whole_tiles = |side: Option<u64>| side.unwrap_or(0).is_multiple_of(2 * TILE as u64);
        match self.grid.edges() {
            Edges::Dead => false,
            Edges::WRAP => !(whole_tiles(self.grid.width()) && whole_tiles(self.grid.height())),
            _ => true,
        }
    }

    /// How far beyond a seam a halo is filled. A cross-surface and a sphere have corners round
    /// which no deeper halo fits.
    fn halo_depth(&self) -> u64 {
        if matches!(self.grid.edges(), Edges::CrossSurface | Edges::Sphere) { 1 } else { PASS }
    }

    /// The most generations in a pass. A halo that is copied across a twist is a mirror image, and
    /// so can be advanced with its tile only under a rule that is the same in a mirror.
    pub fn longest_pass(&self, rule: &Rule) -> u64 {
        let is_mirrored = matches!(self.grid.edges(), Edges::Klein { .. });
        if is_mirrored && !is_same_in_mirrors(rule) { 1 } else { self.halo_depth() }
    }

    /// The most tiles that the grid can hold.
    pub fn tile_count(&self) -> u64 {
        self.rect.tile_count()
    }

    /// Whether a seam lies within `distance` cells of the tile.
    fn near_seam(&self, pos: TilePos, distance: i64) -> bool {
        self.has_seams() && !self.rect.encloses(pos.rect().grown(distance))
    }

    /// Whether the tile's halo crosses a seam, so that it must be assembled before each pass.
    pub fn is_seam(&self, pos: TilePos) -> bool {
        self.near_seam(pos, HALO)
    }

    pub fn is_rim(&self, pos: TilePos) -> bool {
        self.near_seam(pos, RIM)
    }

    /// The 3 x 3 tiles round `pos`, wrapped where whole tiles wrap.
    pub fn neighbours(&self, pos: TilePos) -> [Option<TilePos>; 9] {
        let wraps = self.grid.edges() == Edges::WRAP && !self.has_seams();
        pos.around().map(|other| match self.rect.intersection(other.rect()) {
            Some(_) => Some(other),
            None if wraps => self.grid.source(other.origin()).map(Point::tile),
            None => None,
        })
    }

    /// Boxes that hold every cell which those at `pos` might reach, through a seam, within the
    /// margin.
    pub fn reach_across_seams(&self, pos: TilePos) -> Vec<Rect> {
        if !self.near_seam(pos, MARGIN as i64) {
            return Vec::new();
        }
        // Round a small grid the margin would wind many times.
        if self.tile_count() <= 4 {
            return vec![self.rect];
        }
        let Rect { min, max } = self.rect;
        let mut reached = Vec::new();
        // Whatever part of a box sticks out of the grid is carried over that edge, and looked at
        // again, since it may then stick out of another.
        let mut unfolded =
            Vec::from_iter(pos.rect().intersection(self.rect).map(|own| own.grown(MARGIN as i64)));
        while let Some(rect) = unfolded.pop() {
            reached.extend(rect.intersection(self.rect));
            // These regions lie left of, right of, above and below the grid. The first two include
            // the corners.
            let beyond = [
                (Axis::X, [i64::MIN, i64::MIN, min.x - 1, i64::MAX]),
                (Axis::X, [max.x + 1, i64::MIN, i64::MAX, i64::MAX]),
                (Axis::Y, [min.x, i64::MIN, max.x, min.y - 1]),
                (Axis::Y, [min.x, max.y + 1, max.x, i64::MAX]),
            ];
            for (axis, [x0, y0, x1, y1]) in beyond {
                if let Some(part) =
                    rect.intersection(Rect { min: Point::new(x0, y0), max: Point::new(x1, y1) })
                {
                    unfolded.push(Rect::spanning(
                        self.across(axis, part.min),
                        self.across(axis, part.max),
                    ));
                }
            }
        }
        reached
    }

    /// Carries a point that has left the grid along `axis` back over that one edge.
    fn across(&self, axis: Axis, p: Point) -> Point {
        let Rect { min, .. } = self.rect;
        // Turns (x, y) into (along `axis`, along the edge), and back.
        let axis_first = |x, y| if axis == Axis::X { (x, y) } else { (y, x) };
        let (outward, along_edge) = axis_first(p.x - min.x, p.y - min.y);
        let (depth, edge_length) = axis_first(self.rect.width(), self.rect.height());
        let direction = if outward < 0 { -1 } else { 1 };
        // This is where the point comes in if the edge is joined to the opposite one.
        let wrapped = outward - direction * depth;
        let mirrored = |place: i64| edge_length - 1 - place;
        let (outward, along_edge) = match self.grid.edges() {
            Edges::Torus { shift_x, shift_y } => {
                let (_, shift) = axis_first(shift_x, shift_y);
                (wrapped, along_edge + direction * shift)
            }
            Edges::Klein { twisted, shifted } if twisted != axis => {
                (wrapped, mirrored(along_edge) - i64::from(shifted))
            }
            Edges::Klein { .. } | Edges::Dead => (wrapped, along_edge),
            Edges::CrossSurface => (wrapped, mirrored(along_edge)),
            // A sphere joins each edge to an adjacent one, so the axes change places.
            Edges::Sphere => (along_edge, mirrored(wrapped)),
        };
        let (x, y) = axis_first(outward, along_edge);
        min.offset(x, y)
    }

    /// See `Links.inside` in atlas.wgsl.
    /// The four bytes are the grid's left, top, right + 1 and bottom + 1, counted from the corner
    /// of the tile's halo.
    pub fn inside(&self, pos: TilePos) -> [u8; 4] {
        let corner = pos.origin().offset(-HALO, -HALO);
        let [x0, y0, x1, y1] = self.rect.offset(-corner.x, -corner.y).corners();
        [x0, y0, x1 + 1, y1 + 1].map(|edge| edge.clamp(0, TILE + 2 * HALO) as u8)
    }

    /// The runs that make up row `y` of a seam tile and its halo.
    /// The runs leave out the cells that no pass reads, so a row may have none.
    pub fn runs(&self, pos: TilePos, y: i64) -> Vec<Run> {
        let mut runs = Vec::new();
        let depth = self.halo_depth() as i64;
        let Some(own) = pos.rect().intersection(self.rect) else { return runs };
        let wanted = own.grown(depth);
        if !(wanted.min.y..=wanted.max.y).contains(&y) {
            return runs;
        }
        let is_torus = matches!(self.grid.edges(), Edges::Torus { .. });
        // `at` is a place in the row, and `from` is the grid's cell that is seen there. Only a
        // place beyond a dead edge has no source, and a grid with seams has no dead edge.
        let mut at = Point::new(wanted.min.x, y);
        while at.x <= wanted.max.x
            && let Some(from) = self.grid.source(at)
        {
            let (column, _) = from.in_tile();
            // A run ends with its source's tile, with the wanted cells, or at the grid's edge.
            let room = (TILE - column as i64).min(wanted.max.x + 1 - at.x);
            // A place inside the grid is its own source. There, and anywhere on a torus, the next
            // places show the next cells of the same row.
            let len = if is_torus || from == at {
                room.min(self.rect.max.x + 1 - from.x) as usize
            } else {
                // Beyond a twist, the cells may come backwards or from a column.
                let follows = |&step: &i64| {
                    self.grid.source(at.offset(step, 0)) == Some(from.offset(step, 0))
                };
                1 + (1..room).take_while(follows).count()
            };
            runs.push(Run { from, to: (at.x - pos.origin().x + HALO) as usize, len });
            at.x += len as i64;
        }
        runs
    }
}
