//! One generation of any rule that is a circuit.
//!
//! Counting the neighbours is compiled in. The rule's own gates are interpreted, each over a whole
//! strand, so that choosing a gate costs little beside running it.

use std::sync::{Arc, Mutex, PoisonError};

use emberlife_life::Table;

use super::frame::{Frame, ROWS, Words};
use super::strands::STRANDS;
use crate::circuit::{ALWAYS, Circuit, Op, sum_of_three};

/// The values of one wire in all the rows of a strand.
#[derive(Clone)]
#[repr(align(64))]
struct Register([u32; ROWS]);

impl Register {
    const ZERO: Self = Self([0; ROWS]);
}

/// One thread's scratch space.
#[derive(Default)]
pub struct Registers {
    wires: Vec<Register>,
    /// The live cells among each three in a column, as ones and twos. There is a pair for each
    /// strand, after one for the columns west of the first and before one for those east of the
    /// last.
    column_sums: Vec<[Register; 2]>,
}

/// The first registers hold the circuit's inputs: the nine cells, the constants 0 and 1, and the
/// four bits of the number of live cells among the nine.
const CELLS: usize = 9;
const FIRST_TOTAL: usize = ALWAYS + 1;
const INPUTS: usize = FIRST_TOTAL + 4;

/// What is done with a gate's result and a third input, before anything is stored.
#[derive(Clone, Copy)]
enum Then {
    Nothing,
    Gate(Op),
    /// `AndNot` with the third input first.
    NotAnd,
}

/// One gate or two. Storing a result costs more than a gate does, so a gate that only feeds one
/// other is joined to it.
#[derive(Clone, Copy)]
struct Instruction {
    op: Op,
    then: Then,
    /// These are wires at first, and registers once those have been given out.
    inputs: [usize; 3],
    output: usize,
}

/// The instructions for some gates. `results` are the wires that are wanted at the end.
fn instructions_for(
    gates: &[(usize, (Op, usize, usize))],
    results: [usize; 2],
) -> Vec<Instruction> {
    let read_wires = gates.iter().flat_map(|&(_, (_, a, b))| [a, b]).chain(results);
    let is_read_once = |wire: usize| read_wires.clone().filter(|&read| read == wire).count() == 1;
    let mut instructions = Vec::<Instruction>::new();
    for &(output, (op, a, b)) in gates {
        let can_join = |earlier: &Instruction| {
            let is_single = matches!(earlier.then, Then::Nothing);
            is_single && [a, b].contains(&earlier.output) && is_read_once(earlier.output)
        };
        let Some(index) = instructions.iter().rposition(can_join) else {
            instructions.push(Instruction { op, then: Then::Nothing, inputs: [a, b, b], output });
            continue;
        };
        let mut joined = instructions.remove(index);
        let is_first_input = joined.output == a;
        joined.then =
            if op == Op::AndNot && !is_first_input { Then::NotAnd } else { Then::Gate(op) };
        joined.inputs[2] = if is_first_input { b } else { a };
        instructions.push(Instruction { output, ..joined });
    }
    instructions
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
    /// Finding a circuit can take a tenth of a second, and HashLife makes a new engine for the ages
    /// of every frame. So the last program is kept.
    pub fn of(table: &Table) -> Arc<Self> {
        static LAST: Mutex<Option<(Table, Arc<Program>)>> = Mutex::new(None);
        let lock = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().clone().filter(|(last, _)| last == table);
        let program = known.map_or_else(|| Arc::new(Self::compile(table)), |(_, program)| program);
        *lock() = Some((*table, program.clone()));
        program
    }

    fn compile(table: &Table) -> Self {
        let (circuit, totals) = Circuit::over_totals(table);
        let outputs = [circuit.output(0), circuit.output(1)];
        let mut instructions = instructions_for(&circuit.gates_after(totals), outputs);
        let mut last_reader = vec![None; circuit.wires()];
        for (index, instruction) in instructions.iter().enumerate() {
            for input in instruction.inputs {
                last_reader[input] = Some(index);
            }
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
        for (index, instruction) in instructions.iter_mut().enumerate() {
            for input in &mut instruction.inputs {
                let is_spent = last_reader[*input] == Some(index);
                *input = register_of[*input];
                if is_spent && *input >= INPUTS && !free.contains(input) {
                    free.push(*input);
                }
            }
            let register = free.pop().unwrap_or(registers);
            registers = registers.max(register + 1);
            register_of[instruction.output] = register;
            instruction.output = register;
        }
        let cells_read = (0..CELLS).filter(|&cell| last_reader[cell].is_some()).collect();
        Self { instructions, cells_read, results: outputs.map(|wire| register_of[wire]), registers }
    }

    /// About how long a tile takes, where Life's takes 1.
    pub fn cost(&self) -> f64 {
        2.0 + self.instructions.len() as f64 / 3.0
    }

    pub fn new_registers(&self) -> Registers {
        let mut wires = vec![Register::ZERO; self.registers];
        wires[ALWAYS] = Register([u32::MAX; ROWS]);
        Registers { wires, column_sums: vec![[Register::ZERO; 2]; STRANDS + 2] }
    }

    /// Writes to `by_rule` the cells that the rule has live after `generation`.
    #[inline(always)]
    pub fn step(
        &self,
        registers: &mut Registers,
        generation: u64,
        live: &Frame,
        by_rule: &mut Frame,
    ) {
        let Registers { wires, column_sums } = registers;
        let rows = live.with_rows_beside();
        add_columns(rows, column_sums);
        for strand in 0..STRANDS {
            count_neighbours(&column_sums[strand..strand + 3], &mut wires[FIRST_TOTAL..INPUTS]);
            for &cell in &self.cells_read {
                copy_cells(rows[cell / 3], strand + cell % 3, &mut wires[cell]);
            }
            for instruction in &self.instructions {
                instruction.run(wires);
            }
            let result = &wires[self.results[(generation % 2) as usize]];
            for (to, from) in by_rule.strand_mut(strand).iter_mut().zip(&result.0) {
                *to = *from;
            }
        }
    }
}

/// Copies one of seven sets of columns: those west of the first strand, each strand's own, or those
/// east of the last.
#[inline(always)]
fn copy_cells(words: &Words, columns: usize, register: &mut Register) {
    let strand = (columns + STRANDS - 1) % STRANDS;
    let rotation = match columns {
        0 => 1,
        1..=STRANDS => 0,
        _ => u32::BITS - 1,
    };
    for (to, from) in register.0.iter_mut().zip(&words[strand * ROWS..][..ROWS]) {
        *to = from.rotate_left(rotation);
    }
}

#[inline(always)]
fn add_columns([above, own, below]: [&Words; 3], sums: &mut [[Register; 2]]) {
    for (strand, [ones, twos]) in sums[1..=STRANDS].iter_mut().enumerate() {
        for row in 0..ROWS {
            let index = strand * ROWS + row;
            [ones.0[row], twos.0[row]] = sum_of_three([above[index], own[index], below[index]]);
        }
    }
    let [west, first, _, _, _, last, east] = sums else { unreachable!("there are five strands") };
    for bit in 0..2 {
        for row in 0..ROWS {
            west[bit].0[row] = last[bit].0[row] << 1;
            east[bit].0[row] = first[bit].0[row] >> 1;
        }
    }
}

/// Writes the four bits of the number of live cells among each nine, the lowest first.
#[inline(always)]
fn count_neighbours(sums: &[[Register; 2]], totals: &mut [Register]) {
    let [west, own, east] = sums else { unreachable!("nine cells are three columns") };
    let [ones, twos, fours, eights] = totals else { unreachable!("a total has four bits") };
    for row in 0..ROWS {
        let [low_ones, low_twos] = sum_of_three([west[0].0[row], own[0].0[row], east[0].0[row]]);
        let [high_twos, high_fours] = sum_of_three([west[1].0[row], own[1].0[row], east[1].0[row]]);
        let carry = low_twos & high_twos;
        ones.0[row] = low_ones;
        twos.0[row] = low_twos ^ high_twos;
        fours.0[row] = high_fours ^ carry;
        eights.0[row] = high_fours & carry;
    }
}

impl Instruction {
    /// Each pair of gates gets a loop of its own, with no choice left inside it.
    #[inline(always)]
    fn run(self, registers: &mut [Register]) {
        match self.op {
            Op::And => self.run_with(Op::And, registers),
            Op::Or => self.run_with(Op::Or, registers),
            Op::Xor => self.run_with(Op::Xor, registers),
            Op::AndNot => self.run_with(Op::AndNot, registers),
        }
    }

    #[inline(always)]
    fn run_with(self, op: Op, registers: &mut [Register]) {
        match self.then {
            Then::Nothing => self.combine(op, Then::Nothing, registers),
            Then::Gate(Op::And) => self.combine(op, Then::Gate(Op::And), registers),
            Then::Gate(Op::Or) => self.combine(op, Then::Gate(Op::Or), registers),
            Then::Gate(Op::Xor) => self.combine(op, Then::Gate(Op::Xor), registers),
            Then::Gate(Op::AndNot) => self.combine(op, Then::Gate(Op::AndNot), registers),
            Then::NotAnd => self.combine(op, Then::NotAnd, registers),
        }
    }

    #[inline(always)]
    fn combine(self, op: Op, then: Then, registers: &mut [Register]) {
        // A few vectors are read before any is written, so the output may be one of the inputs.
        const GROUP: usize = 32;
        let [a, b, c] = self.inputs;
        for first in (0..ROWS / GROUP).map(|group| group * GROUP) {
            let mut words = [0; GROUP];
            for (row, word) in (first..).zip(&mut words) {
                let result = op.of(registers[a].0[row], registers[b].0[row]);
                *word = match then {
                    Then::Nothing => result,
                    Then::Gate(second) => second.of(result, registers[c].0[row]),
                    Then::NotAnd => registers[c].0[row] & !result,
                };
            }
            registers[self.output].0[first..first + GROUP].copy_from_slice(&words);
        }
    }
}
