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

/// The state of a live cell. Any higher state is dying, or has some other meaning.
const LIVE: u8 = 1;

/// How many cells are live in both.
fn live_in_both(one: &Cells, other: &Cells) -> Result<u128> {
    // A tree may stand for far too many tiles to visit, so it is intersected as a tree.
    let has_two_states = one.highest_state().max(other.highest_state()) <= LIVE;
    if has_two_states && one.as_tree().is_some() {
        return Ok(one.blended(other, Blend::And)?.population());
    }
    let mut count = 0;
    for (pos, tile) in one.tiles() {
        let Some(other_tile) = other.tile(pos) else { continue };
        let in_row = |row| (tile.matching(row, LIVE) & other_tile.matching(row, LIVE)).count_ones();
        count += u128::from((0..TILE as usize).map(in_row).sum::<u32>());
    }
    Ok(count)
}

/// How many cells are live. The population would count the other states too.
fn live(cells: &Cells) -> Result<u128> {
    live_in_both(cells, cells)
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

    /// The line of CSV for the present generation. Births and deaths are 0 in the first row.
    pub fn row(&mut self, universe: &Universe) -> Result<String> {
        let mut births = 0;
        let mut deaths = 0;
        if self.looks_back() {
            // `self.before` holds the previous generation. `remember` replaces it with the present
            // one, which is why it is read back as `now`.
            let before = self.before.take();
            self.remember(universe)?;
            if let (Some(before), Some(now)) = (before, &self.before) {
                let stayed = live_in_both(&before, now)?;
                births = live(now)? - stayed;
                deaths = live(&before)? - stayed;
            }
        }
        let mut fields = vec![universe.generation().to_string(), universe.population().to_string()];
        for column in &self.columns {
            match column {
                Column::Births => fields.push(births.to_string()),
                Column::Deaths => fields.push(deaths.to_string()),
                Column::Bounds => match universe.bounds().block()? {
                    Some(bounds) => fields.extend(bounds.corners().map(|edge| edge.to_string())),
                    // An empty world leaves the four fields blank.
                    None => fields.extend([""; 4].map(String::from)),
                },
            }
        }
        Ok(fields.join(","))
    }
}
