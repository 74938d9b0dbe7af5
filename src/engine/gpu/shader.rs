//! Assembles every shader variant from the files in `shaders/`.

use std::fmt::{self, Write};

use super::atlas::ATLAS_COLUMNS;
use super::plan::{HALO, PASS};
use crate::engine::ages::{AGE_PLANES, FRESH};
use crate::engine::circuit::Circuit;
use crate::life::{Rule, TILE};

macro_rules! file {
    ($name:literal) => {
        include_str!(concat!("../../../shaders/", $name, ".wgsl"))
    };
}

/// How a workgroup shares out a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// 8 lanes of 20 rows that swap rows by shuffling. For software adapters, where a subgroup is
    /// one SIMD register and what spills from the registers stays in the cache.
    Tall,
    /// 32 lanes of 5 rows that swap rows by shuffling. For real GPUs: 25 words of state a lane.
    Wide,
    /// 32 lanes of 5 rows that swap rows through workgroup memory.
    Portable,
}

impl Shape {
    pub fn lanes(self) -> u32 {
        if self == Self::Tall { 8 } else { 32 }
    }

    /// The shape that runs `rule` when this one is asked for.
    pub fn for_rule(self, rule: Rule) -> Shape {
        let is_large = || rule.planes() > 2 || Circuit::of(&rule).size() > TALL_GATES;
        if self == Self::Tall && is_large() { Self::Portable } else { self }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tall => "tall",
            Self::Wide => "wide",
            Self::Portable => "portable",
        })
    }
}

/// Everything that one compiled step depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub rule: Rule,
    pub shape: Shape,
    /// Whether the grid has dead edges, which must be masked after every generation.
    pub walls: bool,
    pub aged: bool,
}

/// A compute shader. Those that read cells depend on the number of state planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shader {
    Step(Step),
    Schedule,
    Seam { planes: usize },
    Sample { planes: usize, aged: bool },
    Ceiling,
}

/// The tall shape writes the rule out 100 times. Past this many gates that takes too long to compile.
const TALL_GATES: usize = 200;

impl Shader {
    pub fn wgsl(&self) -> String {
        match *self {
            Self::Step(step) => step.wgsl(),
            Self::Schedule => assemble(1, &[], &[file!("pass"), file!("schedule")]),
            Self::Seam { planes } => assemble(planes, &[], &[file!("pass"), file!("seam")]),
            Self::Sample { planes, aged } => assemble(planes, &[("AGED", aged.into())], &[file!("sample")]),
            Self::Ceiling => assemble(1, &[], &[file!("ceiling")]),
        }
    }
}

impl Step {
    fn wgsl(self) -> String {
        let circuit = Circuit::of(&self.rule);
        let shape = self.shape.for_rule(self.rule);
        let constants = [
            ("LANES", shape.lanes()),
            ("ROWS", (TILE + 2 * HALO) as u32 / shape.lanes()),
            ("LAST_STATE", u32::from(self.rule.states()) - 1),
            ("MIRRORED", circuit.is_mirrored().into()),
            ("AGED", self.aged.into()),
            ("DYING", (self.rule.states() > 2).into()),
            ("WALLS", self.walls.into()),
            ("ALWAYS_FITS", (shape == Shape::Tall).into()),
        ];
        let parts = [
            file!("pass"),
            &circuit.wgsl(),
            file!("step"),
            if self.aged { file!("ages") } else { "" },
            file!("exchange"),
            if shape == Shape::Portable { file!("entry_portable") } else { file!("entry_subgroup") },
        ];
        assemble(self.rule.planes(), &constants, &parts)
    }
}

fn assemble(planes: usize, own_constants: &[(&str, u32)], parts: &[&str]) -> String {
    const { assert!(PASS as i64 <= HALO) };
    let mut constants = vec![
        ("TILE", TILE as u32),
        ("HALO", HALO as u32),
        ("ATLAS_COLUMNS", ATLAS_COLUMNS),
        ("PLANES", planes as u32),
        ("AGE_PLANES", AGE_PLANES as u32),
        ("FRESH", FRESH.into()),
    ];
    constants.extend(own_constants);
    let mut text = String::new();
    for (name, value) in &constants {
        let _ = writeln!(text, "const {name} = {value}u;");
    }
    for part in [file!("atlas")].iter().chain(parts) {
        unroll(&part.lines().collect::<Vec<_>>(), &constants, &mut text);
    }
    text
}

/// Copies `lines`, writing out each `for (var i = 0u; i < N; i++) { // unrolled` once for each `i`, and
/// each `if N == 1u { // constant` once or not at all.
fn unroll(mut lines: &[&str], constants: &[(&str, u32)], out: &mut String) {
    let value = |word: &str| {
        let word = word.trim_end_matches([';', 'u']);
        let known = constants.iter().find(|constant| constant.0 == word).map(|constant| constant.1);
        known.or_else(|| word.parse().ok()).expect("a marked block depends only on constants")
    };
    while let [line, rest @ ..] = lines {
        lines = rest;
        let openings: Vec<_> = match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["for", _, name, _, from, _, _, until, _, "{", "//", "unrolled"] => {
                (value(from)..value(until)).map(|index| format!("{{ const {name} = {index}u;")).collect()
            }
            ["if", left, "==", right, "{", "//", "constant"] => {
                (value(left) == value(right)).then(|| "{".into()).into_iter().collect()
            }
            [.., "//", "unrolled" | "constant"] => panic!("this cannot be unrolled: {line}"),
            _ => {
                let _ = writeln!(out, "{line}");
                continue;
            }
        };
        let closing = format!("{}}}", &line[..line.len() - line.trim_start().len()]);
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
    #[test]
    #[should_panic(expected = "cannot be unrolled")]
    fn a_malformed_marker_is_not_passed_over() {
        super::unroll(&["for (var i=0u; i<2u; i++) { // unrolled", "}"], &[], &mut String::new());
    }
}
