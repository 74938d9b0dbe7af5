//! Changing a world's cells, rule and grid. A refused change leaves the world as it was.

use std::collections::BTreeMap;

use super::{BATCH, EngineConfig, Universe};
use crate::engine::{AgedTile, Change, FRESH};
use crate::life::{Cells, Point, Rect, RuleSpec, TILE, Tile, TilePos, span};
use crate::messages::error::{Error, Result};

/// Tiles as they were before an edit.
pub type Patch = Vec<(TilePos, AgedTile)>;

impl Universe {
    /// Returns what the change replaced, if ages are kept and that is little.
    pub(crate) fn apply(&mut self, change: &Change) -> Result<Option<Patch>> {
        debug_assert!(self.is_settled());
        self.revision = super::next_revision();
        match change {
            Change::Draw { points, state } => {
                let mut by_tile: BTreeMap<TilePos, Vec<Point>> = BTreeMap::new();
                points.iter().for_each(|&p| by_tile.entry(p.tile()).or_default().push(p));
                self.check_fit(points.iter().map(|&p| Rect::spanning(p, p)).reduce(Rect::union), *state)?;
                self.rewrite(by_tile.keys().copied().collect(), |pos, tile| {
                    for (column, row) in by_tile[&pos].iter().map(|p| p.in_tile()) {
                        tile.paint(row, span(column, 1), *state);
                    }
                })
            }
            Change::Stamp { clear, cells } => self.stamp(*clear, cells),
            &Change::Soup { rect, soup } => {
                self.check_fit(Some(rect), 1)?;
                self.engine
                    .check_budget(rect.tile_count().saturating_sub(self.engine.tile_totals().len() as u64))?;
                self.rewrite(rect.tiles().collect(), |pos, tile| match soup.tile(pos, rect) {
                    fill if rect.encloses(pos.rect()) => *tile = fill,
                    fill => (0..)
                        .zip(Tile::mask(pos, rect))
                        .for_each(|(row, mask)| tile.copy_row(row, mask, &fill)),
                })
            }
            &Change::Rule(spec) => self.set_spec(spec).map(|()| None),
        }
    }

    /// Takes back the last change.
    pub(crate) fn revert(&mut self, patch: Patch) -> Result<()> {
        self.revision = super::next_revision();
        let freed: Vec<_> = patch.iter().map(|tile| tile.0).filter(|&pos| !self.engine.holds(pos)).collect();
        self.engine.reserve(&freed).and_then(|()| self.engine.write(&patch)).map_err(half_done)
    }

    fn check_fit(&self, bounds: Option<Rect>, highest_state: u8) -> Result<()> {
        let RuleSpec { rule, grid } = self.spec;
        if let Some(rect) = bounds.filter(|&rect| !grid.rect().encloses(rect)) {
            let [x0, y0, x1, y1] = rect.corners();
            let room = if grid.is_plane() { "coordinate limit of 2^60".into() } else { grid.describe() };
            return Err(Error::invalid(format!(
                "cells from ({x0}, {y0}) to ({x1}, {y1}) do not fit in the {room}"
            )));
        }
        if u16::from(highest_state) >= rule.states() {
            return Err(Error::invalid(format!("rule {rule} has no state {highest_state}")));
        }
        Ok(())
    }

    pub(super) fn stamp(&mut self, clear: Option<Rect>, cells: &Cells) -> Result<Option<Patch>> {
        self.check_fit(cells.bounds(), cells.highest_state())?;
        let mut positions = clear.map_or(Vec::new(), |rect| self.positions_in(rect));
        positions.extend(cells.tiles().map(|(pos, _)| pos));
        positions.sort_unstable();
        positions.dedup();
        self.rewrite(positions, |pos, tile| {
            if let Some(rect) = clear {
                (0..).zip(Tile::mask(pos, rect)).for_each(|(row, mask)| tile.paint(row, mask, 0));
            }
            if let Some(stamp) = cells.tile(pos) {
                (0..TILE as usize).for_each(|row| tile.copy_row(row, stamp.occupied(row), stamp));
            }
        })
    }

    fn rewrite(
        &mut self,
        positions: Vec<TilePos>,
        edit: impl Fn(TilePos, &mut Tile),
    ) -> Result<Option<Patch>> {
        let aged = self.config.aged;
        let mut patch = (aged && (1..=BATCH).contains(&positions.len())).then(Patch::new);
        let (held, new): (Vec<_>, Vec<_>) = positions.into_iter().partition(|&pos| self.engine.holds(pos));
        self.engine.reserve(&new)?;
        for (batch, is_held) in
            held.chunks(BATCH).map(|b| (b, true)).chain(new.chunks(BATCH).map(|b| (b, false)))
        {
            let old = if is_held {
                self.engine.read(batch, aged).map_err(half_done)?
            } else {
                vec![AgedTile::default(); batch.len()]
            };
            let mut tiles: Vec<_> = batch.iter().copied().zip(old).collect();
            patch.iter_mut().for_each(|patch| patch.extend_from_slice(&tiles));
            for (pos, tile) in &mut tiles {
                if aged {
                    let mut cells = tile.cells.clone();
                    edit(*pos, &mut cells);
                    tile.edit(cells);
                } else {
                    edit(*pos, &mut tile.cells);
                }
            }
            self.engine.write(&tiles).map_err(half_done)?;
        }
        Ok(patch)
    }

    fn set_spec(&mut self, spec: RuleSpec) -> Result<()> {
        if spec.grid == self.spec.grid && spec.rule.states() == self.spec.rule.states() {
            self.engine.set_rule(spec.rule);
        } else {
            let mut positions = self.positions(self.config.aged);
            positions.retain(|pos| pos.rect().intersection(spec.grid.rect()).is_some());
            let mut engine = self.config.engine(spec)?;
            engine.reserve(&positions)?;
            for batch in positions.chunks(BATCH) {
                let mut tiles: Vec<_> =
                    batch.iter().copied().zip(self.engine.read(batch, self.config.aged)?).collect();
                tiles.iter_mut().for_each(|(pos, tile)| conform(spec, self.spec, *pos, tile));
                engine.write(&tiles)?;
            }
            self.engine = engine;
        }
        self.spec = spec;
        Ok(())
    }

    /// How many cells a change to `spec` would drop.
    pub(crate) fn casualties(&self, spec: RuleSpec) -> Result<u64> {
        let mut positions = self.positions(false);
        positions.retain(|pos| {
            spec.rule.states() < self.spec.rule.states() || !spec.grid.rect().encloses(pos.rect())
        });
        let mut lost = 0;
        self.visit(&positions, false, |pos, mut tile| {
            lost += u64::from(tile.cells.population());
            conform(spec, self.spec, pos, &mut tile);
            lost -= u64::from(tile.cells.population());
            Ok(())
        })?;
        Ok(lost)
    }

    /// A world made of the tiles at `positions`, which `next_tile` yields in order.
    ///
    /// Without `with_ages` the tiles' countdowns mean nothing, and ages are exact only after 25 more
    /// generations.
    pub(crate) fn restore(
        config: &EngineConfig,
        (spec, generation): (RuleSpec, u64),
        (positions, with_ages): (&[TilePos], bool),
        mut next_tile: impl FnMut(TilePos) -> Result<AgedTile>,
    ) -> Result<Self> {
        let mut universe = Self::empty(config, spec, generation)?;
        universe.engine.reserve(positions)?;
        for batch in positions.chunks(BATCH) {
            let tiles: Result<Vec<_>> = batch.iter().map(|&pos| Ok((pos, next_tile(pos)?))).collect();
            universe.engine.write(&tiles?)?;
        }
        universe.age_debt = if with_ages { 0 } else { FRESH.into() };
        Ok(universe)
    }
}

/// After a failure in the middle of an edit the cells cannot be trusted, and must be rebuilt from history.
fn half_done(error: Error) -> Error {
    if matches!(error, Error::DeviceLost(_)) { error } else { Error::DeviceLost(error.to_string()) }
}

/// Erases what has no place or state under `spec`.
fn conform(spec: RuleSpec, old: RuleSpec, pos: TilePos, tile: &mut AgedTile) {
    let mut cells = tile.cells.clone();
    for state in spec.rule.states()..old.rule.states() {
        (0..TILE as usize).for_each(|row| cells.paint(row, cells.matching(row, state as u8), 0));
    }
    tile.edit(cells);
    tile.cells.crop(pos, spec.grid.rect());
    tile.countdown.crop(pos, spec.grid.rect());
}
