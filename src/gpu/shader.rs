//! Assembles every shader variant from the files in `shaders/`.
//!
//! The *step* is the shader that advances tiles. A *lane* is one invocation of its workgroup, and a
//! tile's *halo* is the border of neighbouring cells that is loaded with it. A long-range rule has
//! three shaders instead: *unfold* copies cells into *layers* of bits, *count* adds up the
//! neighbours, and *settle* writes the next cells.

use std::fmt::Write;

use emberlife_engine::ages::{AGE_PLANES, FRESH};
use emberlife_engine::logic::circuit::Circuit;
use emberlife_engine::tiling::{HALO, PASS};
use emberlife_life::{Axis, Marks, Method, Neighbourhood, Rule, TILE, Table, Transition};

use super::layout::WorkgroupLayout;
use super::list::LIST_COLUMNS;
use super::ranged::{COUNT_LANES, CountShape, Layers, lives_wgsl};
use super::textures::ATLAS_COLUMNS;

macro_rules! wgsl {
    ($name:literal) => {
        include_str!(concat!("../../shaders/", $name, ".wgsl"))
    };
}

/// Everything that one compiled step depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub rule: Rule,
    pub layout: WorkgroupLayout,
    /// Whether the grid has dead edges, which must be masked after every generation.
    pub walls: bool,
    pub aged: bool,
}

/// A compute shader. Those that read cells depend on the number of state planes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shader {
    Step(Step),
    Schedule,
    Report,
    Seam {
        planes: usize,
    },
    Sample {
        planes: usize,
        aged: bool,
    },
    /// The three stages of a generation under a long range.
    Unfold(Rule),
    Count(CountShape),
    Settle {
        states: u16,
        colours: u32,
        aged: bool,
    },
    Ceiling,
}

impl Shader {
    /// The shader's whole source. Each call of `assemble` gives the number of bit planes in a
    /// cell's state (1 if the shader reads no states), the shader's own constants, and its files in
    /// order.
    pub fn wgsl(&self) -> String {
        match *self {
            Self::Step(ref step) => step.wgsl(),
            Self::Schedule => assemble(1, &[], &[wgsl!("pass"), wgsl!("schedule")]),
            Self::Report => assemble(1, &[], &[wgsl!("pass"), wgsl!("report")]),
            Self::Seam { planes } => assemble(planes, &[], &[wgsl!("pass"), wgsl!("seam")]),
            Self::Sample { planes, aged } => {
                assemble(planes, &[("AGED", aged.into()), ("ACROSS", 8)], &[wgsl!("sample")])
            }
            Self::Unfold(ref rule) => {
                let layers = Layers::of(rule);
                let constants =
                    [("LAYERS", layers.count()), ("CHECKERED", layers.is_checkered.into())];
                assemble(
                    rule.planes(),
                    &constants,
                    &[wgsl!("lists"), wgsl!("lines"), &layers.wgsl(), wgsl!("unfold")],
                )
            }
            Self::Count(CountShape { layers, colours, height, words, ref square }) => {
                let mut constants = vec![("COUNT_LANES", COUNT_LANES), ("HEIGHT", height)];
                let count = match square.as_ref().and_then(Rule::long_range) {
                    Some(ranged) => {
                        let range = ranged.area.range as u32;
                        // A strip reads this many words of 32 cells beyond each of its sides.
                        let margin = range / 32 + 1;
                        constants.extend([
                            ("RANGE", range),
                            ("WORDS", words),
                            ("MARGIN", margin),
                            ("SEEN", words + 2 * margin),
                        ]);
                        lives_wgsl(ranged) + wgsl!("square")
                    }
                    None => {
                        constants.extend([("LAYERS", layers), ("COLOURS", colours)]);
                        wgsl!("count").into()
                    }
                };
                assemble(1, &constants, &[wgsl!("lists"), wgsl!("lines"), &count])
            }
            Self::Settle { states, colours, aged } => assemble(
                // The planes are the bits that the highest state needs.
                (states - 1).ilog2() as usize + 1,
                &[
                    ("LAST_STATE", u32::from(states) - 1),
                    ("COLOURS", colours),
                    ("AGED", aged.into()),
                ],
                &[
                    wgsl!("lists"),
                    wgsl!("lines"),
                    wgsl!("dying"),
                    if aged { wgsl!("countdown") } else { "" },
                    wgsl!("settle"),
                ],
            ),
            Self::Ceiling => assemble(1, &[], &[wgsl!("ceiling")]),
        }
    }
}

/// The table that the shader runs as a circuit. A rule that has none is looked up, or has a long
/// range.
pub fn circuit_table(rule: &Rule) -> Option<Table> {
    match rule.transition() {
        Transition::Table(table) => Some(*table),
        Transition::Marked(marked)
            if marked.marks == Marks::History && marked.near == Neighbourhood::Moore =>
        {
            Some(marked.table)
        }
        _ => None,
    }
}

impl Step {
    /// The source of the step shader, for this rule and layout.
    fn wgsl(&self) -> String {
        let layout = self.layout;
        // The lanes share out the rows of a tile and of the halo above and below it.
        let rows = (TILE + 2 * HALO) as u32 / self.layout.lanes();
        let mut constants = vec![
            ("LANES", layout.lanes()),
            ("ROWS", rows),
            ("KEEPS_LOADED", (layout == WorkgroupLayout::Tall).into()),
            ("AGED", self.aged.into()),
            ("WALLS", self.walls.into()),
            ("ALWAYS_FITS", (layout == WorkgroupLayout::Tall).into()),
        ];
        // This is the source of the function that advances one generation. It is Life in eight
        // gates, or the rule's own circuit, or a walk through the rule's decision diagram.
        let advance = match (circuit_table(&self.rule), self.rule.method()) {
            _ if layout.has_eight_gates() => wgsl!("step_eight_gates").into(),
            (Some(table), _) => {
                let circuit = Circuit::of(&table);
                // History is the only kind of rule that has a circuit but is not a plain table.
                let is_history = self.rule.table().is_none();
                constants.extend([
                    ("WITH_BESIDE", rows + 2),
                    ("LAST_STATE", u32::from(self.rule.states()) - 1),
                    ("FLIPS_ACROSS", circuit.is_mirrored(Axis::X).into()),
                    ("FLIPS_DOWN", circuit.is_mirrored(Axis::Y).into()),
                    ("MANY_STATES", (self.rule.states() > 2).into()),
                    ("HISTORY", is_history.into()),
                ]);
                let states = if is_history { wgsl!("history") } else { wgsl!("dying") };
                circuit.wgsl() + states + wgsl!("step")
            }
            (None, Method::Lookup(diagram)) => {
                let gates = match self.rule.transition() {
                    Transition::Marked(marked) if marked.marks != Marks::Investigator => {
                        Circuit::of(&marked.table).wgsl() + wgsl!("history")
                    }
                    _ => String::new(),
                };
                constants.extend([
                    ("MARKS", (!gates.is_empty()).into()),
                    ("FIRST_ROW", diagram.first_row),
                    ("LOOKS", diagram.order.len() as u32),
                ]);
                let order =
                    Vec::from_iter(diagram.order.iter().map(|&place| format!("{}u", place as u32)));
                format!(
                    "const ORDER = array({});\n{gates}{}{}",
                    order.join(", "),
                    wgsl!("lists"),
                    wgsl!("lookup")
                )
            }
            (None, _) => unreachable!("a long range has stages of its own"),
        };
        let parts = [
            wgsl!("pass"),
            wgsl!("band"),
            &advance,
            if self.aged { wgsl!("countdown") } else { "" },
            if self.aged { wgsl!("ages") } else { "" },
            wgsl!("exchange"),
            if layout.shuffles() { wgsl!("entry_subgroup") } else { wgsl!("entry_portable") },
        ];
        assemble(self.rule.planes(), &constants, &parts)
    }
}

/// Joins a shader's source: the constants that all shaders have and its `own_constants`, then
/// atlas.wgsl and strands.wgsl, then its `parts`. Marked loops are unrolled on the way. `planes` is
/// the number of bits in a cell's state.
fn assemble(planes: usize, own_constants: &[(&str, u32)], parts: &[&str]) -> String {
    const { assert!(PASS as i64 <= HALO) };
    let mut constants = vec![
        ("TILE", TILE as u32),
        ("HALO", HALO as u32),
        ("ATLAS_COLUMNS", ATLAS_COLUMNS),
        ("LIST_COLUMNS", LIST_COLUMNS),
        ("PLANES", planes as u32),
        ("AGE_PLANES", AGE_PLANES as u32),
        ("FRESH", FRESH.into()),
    ];
    constants.extend(own_constants);
    let mut text = String::new();
    for (name, value) in &constants {
        let _ = writeln!(text, "const {name} = {value}u;");
    }
    for part in [wgsl!("atlas"), wgsl!("strands")].iter().chain(parts) {
        unroll(&part.lines().collect::<Vec<_>>(), &constants, &mut text);
    }
    text
}

/// Copies `lines` to `out`, expanding the blocks that are marked with a comment. A loop marked
/// `unrolled` is written once for each index. An `if` marked `constant` is written once or not at
/// all. If the constant `N` is 2:
///
/// ```text
/// for (var i = 0u; i < N; i++) { // unrolled        { const i = 0u; f(i); }
///     f(i);                                   ->    { const i = 1u; f(i); }
/// }
/// ```
fn unroll(mut lines: &[&str], constants: &[(&str, u32)], out: &mut String) {
    let value = |word: &str| {
        // A word such as `ROWS;` or `0u;` is a constant's name or a number.
        let word = word.trim_end_matches([';', 'u']);
        let known = constants.iter().find(|constant| constant.0 == word).map(|constant| constant.1);
        known.or_else(|| word.parse().ok()).expect("a marked block depends only on constants")
    };
    while let [line, rest @ ..] = lines {
        lines = rest;
        // A marked line gives one opening line for each copy of its block that is to be written.
        let openings: Vec<_> = match line.split_whitespace().collect::<Vec<_>>()[..] {
            // This matches a line such as `for (var i = 0u; i < ROWS; i++) { // unrolled`.
            ["for", "(var", name, "=", from, _name, "<", until, _step, "{", "//", "unrolled"] => {
                let indices = value(from)..value(until);
                indices.map(|index| format!("{{ const {name} = {index}u;")).collect()
            }
            ["if", left, "==", right, "{", "//", "constant"] => {
                if value(left) == value(right) {
                    vec!["{".into()]
                } else {
                    Vec::new()
                }
            }
            [.., "//", "unrolled" | "constant"] => panic!("this cannot be unrolled: {line}"),
            _ => {
                let _ = writeln!(out, "{line}");
                continue;
            }
        };
        // A block ends at the first closing brace with the same indentation.
        let indent = &line[..line.len() - line.trim_start().len()];
        let closing = indent.to_owned() + "}";
        let end = rest.iter().position(|line| *line == closing).expect("a marked block is closed");
        for opening in openings {
            let _ = writeln!(out, "{opening}");
            unroll(&rest[..end], constants, out);
            out.push_str("}\n");
        }
        lines = &rest[end + 1..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Run this with `REWRITE_SHADER=1` after changing a shader.
    #[test]
    fn the_checked_in_life_shader_is_the_one_that_runs() {
        let step = Step {
            rule: Rule::default(),
            layout: WorkgroupLayout::Portable,
            walls: false,
            aged: false,
        };
        let heading = "// The step shader for B3/S23, exactly as src/gpu/shader.rs assembles it.\n\
             // It is here to be read. Edit its parts in shaders/, and see CONTRIBUTING.md.\n\n";
        let generated = heading.to_owned() + &step.wgsl();
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/generated/life.wgsl");
        if std::env::var_os("REWRITE_SHADER").is_some() {
            std::fs::write(path, &generated).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == generated, "{path} is out of date");
    }

    #[test]
    #[should_panic(expected = "cannot be unrolled")]
    fn a_malformed_marker_is_not_passed_over() {
        unroll(&["for (var i=0u; i<2u; i++) { // unrolled", "}"], &[], &mut String::new());
    }
}
