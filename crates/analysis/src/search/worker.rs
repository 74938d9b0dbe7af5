//! Runs soups one after another on one thread.
//!
//! The *quick way* finds an ordinary soup's objects, but only upper bounds on its lifespan and its
//! population. The *overlay* is the rule, the grid and any cells that are laid over each soup. A
//! *block* is the results of some seeds in a row.

use std::ops::Range;

use emberlife_base::error::Result;
use emberlife_base::progress::Progress;
use emberlife_engine::small_world::SmallWorld;
use emberlife_engine::{EngineChoice, Runtime};
use emberlife_formats::library::census_name;
use emberlife_life::Shape;
use rustc_hash::FxHashMap;

use super::haul::{Find, Record};
use super::quick::Quick;
use super::soups::Soups;
use crate::census::Census;
use crate::judgement::Ending;
use crate::orbit::Analyser;
use crate::settling::{LeaveGrowth, judge};

/// How one soup ended.
pub struct SoupResult {
    pub seed: u64,
    /// The generations that it took to settle, if it did.
    pub lifespan: Option<u64>,
    pub population: u64,
    /// If not, the lifespan and the population are only the most that they can be.
    pub is_exact: bool,
}

/// The results of some soups in a row.
#[derive(Default)]
pub struct SoupBatch {
    pub results: Vec<SoupResult>,
    pub finds: FxHashMap<String, Find>,
}

impl SoupBatch {
    fn count(&mut self, seed: u64, code: &str, count: u64, picture: &Shape) {
        if let Some(find) = self.finds.get_mut(code) {
            find.count += count;
            return;
        }
        let picture = picture.clone();
        let find = Find { apgcode: code.into(), name: None, count, seed, soup: None, picture };
        self.finds.insert(code.into(), find);
    }
}

pub struct Worker<'a> {
    soups: &'a Soups,
    analyser: Analyser,
    quick: Option<Quick>,
}

impl<'a> Worker<'a> {
    /// If `is_exact`, every soup gets its exact lifespan, which takes several times as long.
    pub fn new(runtime: &Runtime, soups: &'a Soups, is_exact: bool) -> Self {
        let spec = &soups.overlay.spec;
        // The quick way has its own engine, so it is not taken if the user has named one of these.
        let is_named = matches!(runtime.choice, EngineChoice::Gpu | EngineChoice::Reference);
        let quick = if is_exact || is_named { None } else { Quick::new(spec, runtime.vectors) };
        Self { soups, analyser: Analyser::new(&runtime.clone().with_threads(1), &spec.rule), quick }
    }

    fn settle(&mut self, cells: &Shape, progress: &Progress) -> Result<Ending> {
        let Soups { overlay, max, .. } = self.soups;
        let world = SmallWorld::new(&overlay.spec, overlay.generation, cells);
        judge(&mut self.analyser, world, *max, LeaveGrowth::AtItsLimit, progress)
    }

    /// Runs one soup, the quick way if it can, and counts its objects into `block`.
    fn run(&mut self, seed: u64, block: &mut SoupBatch, progress: &Progress) -> Result<SoupResult> {
        let cells = self.soups.cells(seed)?;
        if let Some(quick) = &mut self.quick
            && quick.settle(&mut self.analyser, &cells, self.soups.max, progress)?
        {
            for part in quick.orbits.iter().flat_map(|orbit| &orbit.parts) {
                block.count(seed, &part.code, 1, &part.phases.get(0));
            }
            // The phase in which the soup settled is not known, so each object counts at its
            // largest.
            let population = quick.orbits.iter().map(|orbit| orbit.peak).sum();
            let lifespan = Some(quick.passed);
            return Ok(SoupResult { seed, lifespan, population, is_exact: false });
        }

        let ending = self.settle(&cells, progress)?;
        let lifespan = ending.settled().map(|settled| settled - self.soups.overlay.generation);
        let population = ending.world.population();
        // A soup that was only cut short has not made its objects yet.
        if lifespan.is_some() || ending.rise.is_some() {
            for object in Census::of_any(&mut self.analyser, ending, progress)?.objects {
                block.count(seed, &object.apgcode, object.count, &object.picture);
            }
        }
        Ok(SoupResult { seed, lifespan, population, is_exact: true })
    }

    pub fn run_block(&mut self, seeds: Range<u64>, progress: &Progress) -> Result<SoupBatch> {
        let mut block = SoupBatch::default();
        for seed in seeds {
            let result = self.run(seed, &mut block, progress)?;
            block.results.push(result);
        }
        Ok(block)
    }

    /// Gives a soup that went the quick way its exact figures.
    pub fn make_exact(&mut self, soup: &mut Record) -> Result<()> {
        let cells = self.soups.cells(soup.seed)?;
        let found_quickly = match &mut self.quick {
            Some(quick) => quick.when_settled(&mut self.analyser, &cells, soup.lifespan)?,
            None => None,
        };
        // The quick way counts generations from 0, and the whole judgement from the overlay's.
        let (world, first_generation) = match found_quickly {
            Some(world) => (world, 0),
            None => (self.settle(&cells, &Progress::idle())?.world, self.soups.overlay.generation),
        };
        soup.lifespan = world.generation - first_generation;
        soup.population = world.population();
        Ok(())
    }

    /// Gives a find its common name and its soup's address.
    pub fn label(&self, find: Find) -> Find {
        let name = census_name(&find.apgcode).map(String::from);
        Find { name, soup: self.soups.address(find.seed), ..find }
    }
}
