//! What goes into an eater, a reflector or a conduit, and what comes out.

use emberlife_life::Cells;
use serde::Deserialize;

use super::Facts;

/// How a part acts on a signal. The part's own cells do not include the signal.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Circuit {
    /// The signal at generation 0, clear of the part and about to go in.
    pub input: Signal,
    /// An eater has none. A conduit's Herschel comes first, and then the gliders that escape.
    #[serde(default)]
    pub outputs: Vec<Signal>,
    /// Inputs may follow one another by this many generations, or by any greater number. If the
    /// part oscillates, the number must also be a multiple of its period.
    pub repeat_time: u64,
}

impl Circuit {
    /// Such as `turns 90°, repeat time 43`.
    pub(super) fn summary(&self, facts: &Facts) -> String {
        let mut phrases = Vec::new();
        match facts.turn {
            Some(0) => phrases.push("straight on".into()),
            Some(degrees) => phrases.push(format!("turns {degrees}°")),
            None => {}
        }
        if let Some(period @ 2..) = facts.period {
            phrases.push(format!("period {period}"));
        }
        phrases.push(format!("repeat time {}", self.repeat_time));
        phrases.join(", ")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SignalShape {
    Glider,
    Herschel,
}

/// A glider or a Herschel, as it stands at one generation.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signal {
    #[serde(default)]
    pub generation: u64,
    shape: SignalShape,
    /// The top-left corner of the signal, measured from that of the part.
    x: i64,
    y: i64,
    /// The body of an RLE.
    cells: String,
}

impl Signal {
    /// The signal's cells, in the coordinates of the part's own.
    pub fn cells(&self) -> Cells {
        let rle = format!("x = 0, y = 0\n{}", self.cells);
        crate::parse(&rle).expect("a built-in signal parses").cells.moved(self.x, self.y)
    }

    /// Either `glider` or `Herschel`.
    pub fn name(&self) -> &str {
        match self.shape {
            SignalShape::Glider => "glider",
            SignalShape::Herschel => "Herschel",
        }
    }
}
