//! A limit on work whose cost cannot be told beforehand.
//!
//! Two trees are combined a pair of squares at a time, and each pair is worked out once. Regular
//! trees have few distinct pairs, however large they are. Irregular ones can have more than would
//! fit in memory.

use emberlife_base::error::{Error, Result};

use super::forest::Forest;

/// Any trees may take so many steps, which is a few seconds' worth.
const STEPS_FOR_ANY: usize = 1 << 22;
/// Large trees may take so many more for each of their distinct squares.
const STEPS_A_SQUARE: usize = 32;

pub(super) struct Effort {
    steps_left: usize,
    /// What is being done, as in "too irregular to ...".
    task: &'static str,
}

impl Effort {
    /// The allowance for a task on the trees of `forest`.
    pub fn new(forest: &Forest, task: &'static str) -> Self {
        let squares = forest.node_count.get() + forest.leaf_count.get();
        Self { steps_left: STEPS_FOR_ANY + STEPS_A_SQUARE * squares, task }
    }

    pub fn spend(&mut self, steps: usize) -> Result<()> {
        if steps > self.steps_left {
            let task = self.task;
            return Err(Error::invalid(format!(
                "the cells are too many and too irregular to {task}; crop them first"
            )));
        }
        self.steps_left -= steps;
        Ok(())
    }
}
