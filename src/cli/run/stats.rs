//! The rows of `--stats`.

use emberlife_base::error::Result;
use emberlife_base::executor::Blocking;
use emberlife_engine::Universe;
use emberlife_life::{Blend, Cells, TILE};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Column {
    /// The cells that came alive in this generation
    Births,
    /// The cells that stopped being live in it
    Deaths,
    /// x0, y0, x1 and y1 of the box round the cells
    Bounds,
}

pub struct Stats {
    columns: Vec<Column>,
    /// The cells of the generation before the next row.
    before: Option<Cells>,
}

/// How many cells are live in both.
fn live_in_both(one: &Cells, other: &Cells) -> Result<u128> {
    if one.highest_state().max(other.highest_state()) <= 1 && one.as_tree().is_some() {
        return Ok(one.blended(other, Blend::And)?.population());
    }
    let shared = one.tiles().filter_map(|(pos, tile)| {
        let other = other.tile(pos)?;
        Some(
            (0..TILE as usize)
                .map(|row| (tile.matching(row, 1) & other.matching(row, 1)).count_ones())
                .sum::<u32>(),
        )
    });
    Ok(shared.map(u128::from).sum())
}

impl Stats {
    pub fn new(columns: &[Column]) -> Self {
        Self { columns: columns.into(), before: None }
    }

    pub fn header(&self) -> String {
        let title = |column: &Column| match column {
            Column::Births => ",births",
            Column::Deaths => ",deaths",
            Column::Bounds => ",x0,y0,x1,y1",
        };
        format!("generation,population{}", String::from_iter(self.columns.iter().map(title)))
    }

    /// Whether a row needs the generation before it.
    pub fn looks_back(&self) -> bool {
        self.columns.iter().any(|&column| column != Column::Bounds)
    }

    pub fn remember(&mut self, universe: &Universe) -> Result<()> {
        self.before = Some(universe.pattern()?.cells);
        Ok(())
    }

    /// Births and deaths are 0 at the start.
    pub fn row(&mut self, universe: &Universe) -> Result<String> {
        let mut births = 0;
        let mut deaths = 0;
        if self.looks_back() {
            let before = self.before.take();
            self.remember(universe)?;
            if let (Some(before), Some(now)) = (before, &self.before) {
                let stayed = live_in_both(&before, now)?;
                (births, deaths) =
                    (live_in_both(now, now)? - stayed, live_in_both(&before, &before)? - stayed);
            }
        }
        let mut fields = vec![universe.generation().to_string(), universe.population().to_string()];
        for column in &self.columns {
            match column {
                Column::Births => fields.push(births.to_string()),
                Column::Deaths => fields.push(deaths.to_string()),
                Column::Bounds => {
                    fields.extend(universe.bounds().block()?.map_or(Default::default(), |bounds| {
                        bounds.corners().map(|edge| edge.to_string())
                    }))
                }
            }
        }
        Ok(fields.join(","))
    }
}
