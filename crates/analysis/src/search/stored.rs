//! Reads hauls that have been stored, of any version, and refuses those that cannot be true.
//!
//! | Version | Meaning |
//! |---|---|
//! | 1 | It has no `version` field. A Generations object is spelt by the bits of its states, and an object is spelt however large its box. |
//! | 2 | Apgcodes are all Catagolue's, and `unsettled_seeds` is kept. |
//!
//! A *haul* is what a search found, and a *find* is one kind of object in it.

use emberlife_base::error::{Error, Result};
use emberlife_base::progress::Progress;
use emberlife_engine::{Ages, EngineChoice, Runtime};
use emberlife_formats::apgcode;
use emberlife_life::RuleSpec;
use serde::Deserialize;
use serde_json::Value;

use super::haul::Haul;
use crate::apgcode::{ObjectKind, may_be_spelt, period_in};
use crate::orbit::Analyser;

pub const VERSION: u64 = 2;

/// The longest period of an object that a search of version 1 could find.
const LONGEST_OLD_PERIOD: u64 = 4096;

pub fn first_version() -> u64 {
    1
}

fn not_a_haul(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("this is not the haul of a search: {cause}"))
}

impl Haul {
    /// Reads what `emberlife search --json` prints, or has printed in any earlier release.
    pub fn from_json(text: &str) -> Result<Self> {
        Self::from_value(serde_json::from_str(text).map_err(not_a_haul)?)
    }

    /// Reads any number of hauls, one after another.
    #[doc(hidden)]
    pub fn all_from_json(text: &str) -> Result<Vec<Self>> {
        let values = serde_json::Deserializer::from_str(text).into_iter();
        values.map(|value| Self::from_value(value.map_err(not_a_haul)?)).collect()
    }

    /// The haul as `emberlife search --json` prints it.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a haul has no maps")
    }

    fn from_value(value: Value) -> Result<Self> {
        // The version is looked at first, since a later one may have other fields.
        if let Some(version) = value["version"].as_u64().filter(|&version| version > VERSION) {
            return Err(Error::invalid(format!(
                "this haul is of version {version}, and needs a newer emberlife"
            )));
        }
        let mut haul = Self::deserialize(value).map_err(not_a_haul)?;
        haul.check_figures()?;
        if haul.version < VERSION {
            haul.respell()?;
            haul.version = VERSION;
        }
        Ok(haul)
    }

    /// Refuses figures that contradict each other.
    fn check_figures(&self) -> Result<()> {
        let Self { soups, unsettled, .. } = *self;
        let listed: u128 = self.seeds.iter().map(|seeds| u128::from(seeds.count)).sum();
        let damage = if unsettled > soups {
            format!("it has {unsettled} unsettled soups among {soups}")
        } else if !self.seeds.is_empty() && listed != soups.into() {
            format!("it has {soups} soups and lists the seeds of {listed}")
        } else if self.unsettled_seeds.len() as u64 > unsettled {
            format!("it has {unsettled} unsettled soups and lists more")
        } else if self.seeds.iter().any(|seeds| seeds.first.checked_add(seeds.count).is_none()) {
            "its seeds pass 2^64 - 1".into()
        } else if soups == 0 && !self.objects.is_empty() {
            "it has objects and no soups".into()
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("this haul is damaged: {damage}")))
    }

    /// Gives each object of a version 1 haul the code that it has now, so that the two add up.
    fn respell(&mut self) -> Result<()> {
        // A rule that went by a file's name cannot be parsed here. It had two states, so its codes
        // are left as they are.
        let Ok(RuleSpec { rule, .. }) = self.rule.parse() else { return Ok(()) };
        let runtime = Runtime::without_gpu(EngineChoice::Auto, Ages::Off);
        let mut analyser = None;
        for find in &mut self.objects {
            let is_periodic = ObjectKind::of(&find.apgcode) != Some(ObjectKind::Growth);
            if !is_periodic || !apgcode::is_code(find.apgcode.as_bytes()) {
                continue;
            }
            let damaged = || Error::invalid(format!("{rule} has no object {}", find.apgcode));
            // In version 1, a cell's layers were the bits of its state.
            let state_of = |bits: u16| match bits < rule.states() {
                true => Ok(bits as u8),
                false => Err(damaged()),
            };
            let cells = apgcode::cells(find.apgcode.to_ascii_lowercase().as_bytes(), state_of)?;
            let is_spelt_as_before = rule.states() == 2 && may_be_spelt(&cells);
            if is_spelt_as_before {
                continue;
            }
            let period = period_in(&find.apgcode).filter(|&period| period <= LONGEST_OLD_PERIOD);
            let period = period.ok_or_else(damaged)?;
            // Objects are told apart only under rules that have tables.
            if rule.table().is_none() {
                return Err(damaged());
            }
            let analyser = analyser.get_or_insert_with(|| Analyser::new(&runtime, &rule));
            let phases = analyser.phases(&cells, 0, period)?.ok_or_else(damaged)?;
            find.apgcode = analyser.coder.code(&phases, &Progress::idle())?;
        }
        // Several old codes may have become one.
        self.join_objects();
        Ok(())
    }
}
