//! One generation of any rule that is a circuit.
//!
//! Counting the neighbours is compiled in. The rule's own gates are interpreted, each over a whole
//! strand, so that choosing a gate costs little beside running it.

use super::frame::{Frame, ROWS, Words};
use super::strands::STRANDS;
use crate::engine::circuit::{ALWAYS, Circuit, Op, sum_of_three};
use crate::life::Table;

/// The values of one wire in all the rows of a strand.
#[derive(Clone)]
#[repr(align(64))]
pub struct Register([u32; ROWS]);

/// The first registers hold the circuit's inputs: the nine cells, the constants 0 and 1, and the
/// four bits of the number of live cells among the nine.
const CELLS: usize = 9;
const FIRST_TOTAL: usize = ALWAYS + 1;
const INPUTS: usize = FIRST_TOTAL + 4;

/// A gate, in terms of registers.
struct Instruction {
    op: Op,
    inputs: [usize; 2],
    output: usize,
}

/// A circuit whose wires share as few registers as they can, so that they stay in the cache.
pub struct Program {
    instructions: Vec<Instruction>,
    /// Those of the nine cells that some gate reads.
    cells_read: Vec<usize>,
    /// The register with the result, on even and on odd generations.
    results: [usize; 2],
    registers: usize,
}

impl Program {
    pub fn of(table: &Table) -> Self {
        let (circuit, totals) = Circuit::over_totals(table);
        let gates = circuit.gates_after(totals);
        let outputs = [circuit.output(0), circuit.output(1)];
        let mut last_reader = vec![None; circuit.wires()];
        for &(wire, (_, a, b)) in &gates {
            last_reader[a] = Some(wire);
            last_reader[b] = Some(wire);
        }
        for output in outputs {
            last_reader[output] = Some(usize::MAX);
        }

        let mut register_of = Vec::from_iter(0..circuit.wires());
        for (bit, wire) in totals.into_iter().enumerate() {
            register_of[wire] = FIRST_TOTAL + bit;
        }
        let mut registers = INPUTS;
        let mut free = Vec::new();
        let mut instructions = Vec::new();
        for (wire, (op, a, b)) in gates {
            let output = free.pop().unwrap_or(registers);
            registers = registers.max(output + 1);
            register_of[wire] = output;
            instructions.push(Instruction { op, inputs: [register_of[a], register_of[b]], output });
            for input in [a, b] {
                let is_spent = last_reader[input] == Some(wire);
                if is_spent && register_of[input] >= INPUTS {
                    free.push(register_of[input]);
                }
            }
        }
        let cells_read = (0..CELLS).filter(|&cell| last_reader[cell].is_some()).collect();
        Self { instructions, cells_read, results: outputs.map(|wire| register_of[wire]), registers }
    }

    /// About how long a tile takes, where Life's takes 1.
    pub fn cost(&self) -> f64 {
        2.0 + self.instructions.len() as f64 / 8.0
    }

    pub fn new_registers(&self) -> Vec<Register> {
        let mut registers = vec![Register([0; ROWS]); self.registers];
        registers[ALWAYS] = Register([u32::MAX; ROWS]);
        registers
    }

    /// Writes to `by_rule` the cells that the rule has live after `generation`.
    #[inline(always)]
    pub fn step(
        &self,
        registers: &mut [Register],
        generation: u64,
        live: &Frame,
        by_rule: &mut Frame,
    ) {
        let rows = live.with_rows_beside();
        for strand in 0..STRANDS {
            let columns = Columns::beside(strand);
            count_neighbours(rows, &columns, &mut registers[FIRST_TOTAL..INPUTS]);
            for &cell in &self.cells_read {
                let column = &columns[cell % 3];
                let words = column.of(rows[cell / 3]);
                for (to, &from) in registers[cell].0.iter_mut().zip(words) {
                    *to = column.aligned(from);
                }
            }
            for instruction in &self.instructions {
                instruction.run(registers);
            }
            *by_rule.strand_mut(strand) = registers[self.results[(generation % 2) as usize]].0;
        }
    }
}

/// Where the cells on one side of a strand's own are found.
struct Columns {
    strand: usize,
    /// The first and last strands find them a bit away, which is a rotation by 1 or by 31.
    rotation: u32,
}

impl Columns {
    /// Those to the west, the strand's own, and those to the east.
    #[inline(always)]
    fn beside(strand: usize) -> [Self; 3] {
        let last = STRANDS - 1;
        let west_rotation = if strand == 0 { 1 } else { 0 };
        let east_rotation = if strand == last { 31 } else { 0 };
        [
            Self { strand: (strand + last) % STRANDS, rotation: west_rotation },
            Self { strand, rotation: 0 },
            Self { strand: (strand + 1) % STRANDS, rotation: east_rotation },
        ]
    }

    #[inline(always)]
    fn of<'a>(&self, words: &'a Words) -> &'a [u32; ROWS] {
        &words.as_chunks().0[self.strand]
    }

    #[inline(always)]
    fn aligned(&self, word: u32) -> u32 {
        word.rotate_left(self.rotation)
    }

    /// The live cells among three in a column, as ones and twos.
    #[inline(always)]
    fn sum(&self, [above, own, below]: [&Words; 3], row: usize) -> [u32; 2] {
        let [ones, twos] =
            sum_of_three([self.of(above)[row], self.of(own)[row], self.of(below)[row]]);
        [self.aligned(ones), self.aligned(twos)]
    }
}

/// Writes the four bits of the number of live cells among each nine, the lowest first.
#[inline(always)]
fn count_neighbours(rows: [&Words; 3], columns: &[Columns; 3], totals: &mut [Register]) {
    let [ones, twos, fours, eights] = totals else { unreachable!("a total has four bits") };
    for row in 0..ROWS {
        let west = columns[0].sum(rows, row);
        let own = columns[1].sum(rows, row);
        let east = columns[2].sum(rows, row);
        let [low_ones, low_twos] = sum_of_three([west[0], own[0], east[0]]);
        let [high_twos, high_fours] = sum_of_three([west[1], own[1], east[1]]);
        let carry = low_twos & high_twos;
        ones.0[row] = low_ones;
        twos.0[row] = low_twos ^ high_twos;
        fours.0[row] = high_fours ^ carry;
        eights.0[row] = high_fours & carry;
    }
}

impl Instruction {
    #[inline(always)]
    fn run(&self, registers: &mut [Register]) {
        let [a, b, output] = registers
            .get_disjoint_mut([self.inputs[0], self.inputs[1], self.output])
            .expect("a gate has three registers of its own");
        // Each arm is a loop of its own, with no choice left inside it.
        match self.op {
            Op::And => combine(Op::And, a, b, output),
            Op::Or => combine(Op::Or, a, b, output),
            Op::Xor => combine(Op::Xor, a, b, output),
            Op::AndNot => combine(Op::AndNot, a, b, output),
        }
    }
}

#[inline(always)]
fn combine(op: Op, a: &Register, b: &Register, output: &mut Register) {
    for row in 0..ROWS {
        output.0[row] = op.of(a.0[row], b.0[row]);
    }
}
