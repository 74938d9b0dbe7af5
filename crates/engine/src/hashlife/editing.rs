//! Edits to a world that is a tree, and changes of its rule.

use std::sync::Mutex;

use emberlife_base::error::Result;
use emberlife_life::tree::{Forest, Keep, NodeId, Root, Sums};
use emberlife_life::{Blend, Cells, PLANE_BYTES, Rect, RuleSpec};

use super::engine::HashLife;
use super::leap::Leaper;
use crate::change::Change;
use crate::interface::Engine;

impl HashLife {
    /// Makes an edit or changes the rule. A refused change leaves the world as it was.
    pub(super) fn apply(&mut self, change: &Change) -> Result<()> {
        // A new rule may be refused, so its kernel is built before any cell is changed.
        let mut new_rule = None;
        if let Change::Rule(spec) = change {
            let planes = spec.rule.planes().max(self.leaper.forest.planes());
            new_rule = Some((
                spec.clone(),
                Self::kernel(spec, planes, self.leaper.forest.budget, self.vectors)?,
            ));
            self.add_planes(planes)?;
        }
        let root = self.with_room(|engine| engine.changed(change))?;
        if self.ages.is_on() {
            self.recent.mark(self.generation, &self.spec, self.root).edits.push(change.clone());
        }
        if let Some((spec, kernel)) = new_rule {
            self.spec = spec;
            self.leap_origin = 0;
            self.leaper.set_kernel(kernel);
        }
        // Roots can be compared only if they share a centre. Otherwise the past is forgotten.
        let before = if self.before_leap.centre == root.centre {
            self.before_leap
        } else {
            Root { id: NodeId::EMPTY, ..root }
        };
        self.replace_root(root, before);
        Ok(())
    }

    /// The root that the world would have after `change`.
    fn changed(&mut self, change: &Change) -> Result<Root> {
        let forest = &mut self.leaper.forest;
        let (kept, added) = match change {
            Change::Draw { points, state: 0 } => {
                let erase =
                    |root, &cell| forest.cut(root, Rect::spanning(cell, cell), Keep::Outside);
                return Ok(points.iter().fold(self.root, erase));
            }
            Change::Draw { points, state } => (
                self.root,
                Cells::from_iter(points.iter().map(|&cell| (cell, *state))).add_to(forest)?,
            ),
            Change::Stamp { clear, cells } => (
                clear.map_or(self.root, |rect| forest.cut(self.root, rect, Keep::Outside)),
                cells.add_to(forest)?,
            ),
            &Change::Soup { rect, soup } => {
                if soup.density() > 0.0 {
                    forest.afford(rect.tile_count().saturating_mul(PLANE_BYTES))?;
                }
                // An empty soup only clears, so its tiles, which may be very many, are not visited.
                let tiles = rect
                    .tiles()
                    .take_while(|_| soup.density() > 0.0)
                    .map(|pos| (pos, soup.tile(pos, rect)));
                (forest.cut(self.root, rect, Keep::Outside), forest.of_tiles(tiles)?)
            }
            Change::Rule(spec) => {
                return Ok(forest.restated(self.root, &spec.rule.inherited_from(&self.spec.rule)));
            }
        };
        forest.overlaid(kept, added, Blend::Or)
    }

    /// Moves the world to a forest with so many bit `planes`, if it has fewer. Planes are never
    /// taken away, since the recent roots may still hold the old states.
    fn add_planes(&mut self, planes: usize) -> Result<()> {
        if planes > self.leaper.forest.planes() {
            let kernel = Self::kernel(&self.spec, planes, self.leaper.forest.budget, self.vectors)?;
            let mut forest = Forest::new(planes, self.leaper.forest.budget);
            let recent_roots = self.recent.0.iter_mut().map(|mark| &mut mark.root);
            for root in recent_roots.chain([&mut self.root, &mut self.before_leap]) {
                *root = forest.copy_of(&self.leaper.forest, *root);
            }
            let streams = self.leaper.scouting.choice();
            self.leaper = Leaper::new(forest, kernel, self.leaper.threads().clone(), streams);
            self.populations = Mutex::default();
        }
        Ok(())
    }

    /// How many cells a change to `spec` would drop.
    pub(super) fn count_dropped(&self, spec: &RuleSpec) -> u128 {
        let mut forest: Forest = Forest::new(self.leaper.forest.planes(), u64::MAX);
        let root = forest.copy_of(&self.leaper.forest, self.root);
        let root = forest.cut(root, spec.grid.rect(), Keep::Inside);
        let root = forest.restated(root, &spec.rule.inherited_from(&self.spec.rule));
        self.population() - forest.population(root.id, &mut Sums::default())
    }
}
