//! Keeps a tree within its memory budget and on the plane.
//!
//! A *collection* frees the nodes of the forest that are no longer needed, and gives the rest new ids.

use std::sync::Mutex;

use emberlife_base::error::{Error, Result};
use emberlife_life::tree::Root;
use emberlife_life::{COORDINATE_LIMIT, Rect};

use super::engine::HashLife;
use super::leap::Results;
use crate::interface::Engine;
use crate::slice::check_room;

/// A root of this level is half as wide as the coordinate limit, so its cells may be near that.
const FAR_OUT_LEVEL: u32 = 59;

impl HashLife {
    /// Refuses a world that has outgrown the plane or the budget. The root is handed back because a
    /// collection gives it a new id.
    pub(super) fn check_limits(&mut self, mut root: Root) -> Result<Root> {
        let Root { centre, level, .. } = root;
        let is_far_out =
            level >= FAR_OUT_LEVEL || centre.x.abs().max(centre.y.abs()) >= COORDINATE_LIMIT / 2;
        if is_far_out && !root.id.is_empty() {
            check_room(self.leaper.forest.bounds(root).unwrap_or(Rect::PLANE))?;
        }
        if self.bytes() > self.collect_at.min(self.leaper.forest.room()) {
            self.make_room(Some(&mut root), 0)?;
        }
        Ok(root)
    }

    /// Frees every node that the world, its past, its recent roots and `extra` do not need. The
    /// populations are cached by node id, so they go too.
    fn collect(&mut self, extra: Option<&mut Root>, results: Results) {
        let marks = self.recent.0.iter_mut().map(|mark| &mut mark.root);
        let roots = marks
            .chain([&mut self.root, &mut self.before_leap])
            .chain(extra.map(|root| &mut *root));
        self.leaper.collect(roots.map(|root| &mut root.id), results);
        self.populations = Mutex::default();
    }

    /// Collects the forest, keeping the `extra` root too. The leap under way has already caused so
    /// many `earlier_collections`. It fails if so little comes free that collecting would be all
    /// the work.
    pub(super) fn make_room(
        &mut self,
        mut extra: Option<&mut Root>,
        earlier_collections: u32,
    ) -> Result<()> {
        let needed = self.bytes();
        let budget = self.leaper.forest.room();
        self.collect(extra.as_deref_mut(), Results::Keep);
        // While the budget has room to spare, a forest that fills too soon is allowed to double.
        if self.collect_at < budget {
            if earlier_collections > 0 || self.bytes() > self.collect_at / 2 {
                self.collect_at = self.collect_at.saturating_mul(2);
            }
            return Ok(());
        }
        // At the budget, remembered results are given up to make room.
        if self.bytes() > budget / 2 {
            self.collect(extra, Results::Shed);
        }
        // With less than an eighth of the budget free, the next collection would come at once.
        if self.bytes() > budget - budget / 8 {
            Err(Error::over_budget(needed, budget))
        } else {
            Ok(())
        }
    }

    /// Makes a new root, trying again after a collection if there is no room for it.
    pub(super) fn with_room(&mut self, make: impl Fn(&mut Self) -> Result<Root>) -> Result<Root> {
        if self.bytes() > self.collect_at {
            self.collect(None, Results::Keep);
        }
        if let Ok(root) = make(self) {
            return Ok(root);
        }
        self.leaper.forget_progress();
        self.collect(None, Results::Shed);
        let second_try = make(self);
        if second_try.is_err() {
            // This frees the nodes that the failed attempt has left behind.
            self.collect(None, Results::Shed);
        }
        second_try
    }
}
