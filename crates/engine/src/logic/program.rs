//! Any rule of 3 x 3 cells as a list of three-input gates, and the interpreter that runs it.
//!
//! A *register* holds one wire for a whole batch of cells, so choosing a gate costs little beside
//! running it. The caller fills the registers of the nine cells and of their count. The last result
//! stays in the processor's own registers, and most gates take it as their first input.

use bytemuck::{Pod, Zeroable};
use emberlife_life::Table;
use fearless_simd::prelude::*;
use rustc_hash::FxHashMap;

use super::circuit::{ALWAYS, CELLS, Circuit, NEVER};
use super::mapping::{Gate, Mapper};
use super::word::Word;

/// The first registers hold the nine cells, column by column and each from the top. Then come the four
/// bits of their count, the two constants, and the wires.
pub const FIRST_COUNT: usize = CELLS;
const ZEROS: usize = FIRST_COUNT + 4;
const ONES: usize = ZEROS + 1;
const FIRST_WIRE: usize = ONES + 1;

/// The most vectors that a gate's result takes, of the 16 or 32 that a processor can hold.
const MOST_VECTORS: usize = 10;

#[derive(Clone, Copy)]
struct Instruction {
    table: u8,
    /// Whether its first input is the result of the instruction before.
    goes_on: bool,
    /// Whether its result is wanted in a register, and not only as the next one's first input.
    is_stored: bool,
    inputs: [u16; 3],
    output: u16,
}

pub struct Program {
    instructions: Vec<Instruction>,
    /// The register with the result, on even and on odd generations.
    results: [u16; 2],
    register_count: usize,
    reads_constants: bool,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u32; 16]);

/// One thread's scratch space for programs.
#[derive(Clone, Default)]
pub struct Registers(Vec<CacheLine>);

/// The table of the same gate with its second and third inputs swapped.
fn with_last_inputs_swapped(table: u8) -> u8 {
    table & 0x99 | (table & 0x22) << 1 | (table & 0x44) >> 1
}

/// The instruction for a gate, with wires in place of registers. `last` is the wire made just before.
fn instruction_for(mapper: &Mapper, gate: &Gate, last: Option<usize>) -> Instruction {
    // If the gate reads the last result, that goes first, where it needs no loading.
    let mut inputs = gate.inputs;
    let last_among_inputs = inputs.iter().position(|&input| Some(input) == last);
    if let Some(place) = last_among_inputs {
        inputs.swap(0, place);
    }
    // Swapping the second and third inputs gives an equivalent gate with another table. The
    // interpreter implements only the lower-numbered table of each such pair.
    let mut table = mapper.table(gate.output, inputs);
    if with_last_inputs_swapped(table) < table {
        table = with_last_inputs_swapped(table);
        inputs.swap(1, 2);
    }
    Instruction {
        table,
        goes_on: last_among_inputs.is_some(),
        is_stored: true,
        inputs: inputs.map(|wire| wire as u16),
        output: gate.output as u16,
    }
}

impl Program {
    pub fn compile(table: &Table) -> Self {
        let (circuit, count_wires) = Circuit::over_totals(table);
        let results = [circuit.output(0), circuit.output(1)];
        let mapper = Mapper::new(&circuit.gates_after(count_wires), &results);
        let mut instructions = Vec::new();
        let mut last = None;
        for gate in mapper.gates(&results) {
            instructions.push(instruction_for(&mapper, &gate, last));
            last = Some(gate.output);
        }
        Self::with_registers(instructions, count_wires, results)
    }

    /// Gives each wire a register. One is used again once its wire has been read for the last time,
    /// so that they all stay in the cache.
    fn with_registers(
        mut instructions: Vec<Instruction>,
        count_wires: [usize; 4],
        results: [usize; 2],
    ) -> Self {
        let mut register_of = FxHashMap::from_iter([(NEVER, ZEROS), (ALWAYS, ONES)]);
        register_of.extend(count_wires.into_iter().zip(FIRST_COUNT..));
        // The circuit numbers its cells row by row, and the registers go column by column.
        register_of.extend((0..CELLS).map(|cell| (cell, cell % 3 * 3 + cell / 3)));

        // Each wire is mapped to the last instruction that reads it. The results are never let go.
        let mut last_reader = FxHashMap::default();
        for (index, instruction) in instructions.iter().enumerate() {
            last_reader.extend(instruction.inputs.map(|wire| (usize::from(wire), index)));
        }
        let after_the_end = usize::MAX;
        last_reader.extend(results.map(|wire| (wire, after_the_end)));

        // A result that is read only as the next instruction's first input need not be stored.
        for index in 1..instructions.len() {
            let wire = instructions[index - 1].output;
            let [first, second, third] = instructions[index].inputs;
            let is_only_passed_on = first == wire && second != wire && third != wire;
            if is_only_passed_on && last_reader[&wire.into()] == index {
                instructions[index - 1].is_stored = false;
            }
        }
        let reads_constants = last_reader.contains_key(&NEVER) || last_reader.contains_key(&ALWAYS);

        // Each instruction frees the registers that it is the last to read, and takes one for its
        // output. The registers of the cells, the count and the constants are never reused.
        let mut end_of_wires = FIRST_WIRE;
        let mut free = Vec::new();
        for (index, instruction) in instructions.iter_mut().enumerate() {
            for input in &mut instruction.inputs {
                let wire = usize::from(*input);
                let register = register_of[&wire];
                let is_spent = last_reader[&wire] == index;
                let is_reusable = (FIRST_WIRE..end_of_wires).contains(&register);
                if is_spent && is_reusable && !free.contains(&register) {
                    free.push(register);
                }
                *input = register as u16;
            }
            // If no register is free, a new one is added at the end.
            let register = free.pop().unwrap_or(end_of_wires);
            end_of_wires = end_of_wires.max(register + 1);
            register_of.insert(instruction.output.into(), register);
            instruction.output = register as u16;
        }

        let results = results.map(|wire| register_of[&wire] as u16);
        Self { instructions, results, register_count: end_of_wires, reads_constants }
    }

    /// The number of gates.
    pub fn size(&self) -> usize {
        self.instructions.len()
    }

    /// Grows the scratch space to hold this program's registers and `more` extra ones, each of
    /// `words` words, and returns it all as one slice.
    #[inline(always)]
    pub fn registers<'a>(
        &self,
        registers: &'a mut Registers,
        words: usize,
        more: usize,
    ) -> &'a mut [u32] {
        // A cache line holds 16 words.
        let lines = (self.register_count + more) * words / 16;
        if registers.0.len() < lines {
            registers.0.resize(lines, CacheLine([0; 16]));
        }
        bytemuck::cast_slice_mut(&mut registers.0)
    }

    /// Runs the gates, and returns the register that has the result.
    ///
    /// Register n is `registers[n * words..][..words]`. The parity of `generation` picks the
    /// result, for rules that alternate.
    #[inline(always)]
    pub fn run<'a, S: Simd>(
        &self,
        simd: S,
        registers: &'a mut [u32],
        words: usize,
        generation: u64,
    ) -> &'a [u32] {
        if self.reads_constants {
            registers[ZEROS * words..ONES * words].fill(0);
            registers[ONES * words..FIRST_WIRE * words].fill(u32::MAX);
        }
        // A register may be more vectors than the processor can hold. The whole program is then run
        // in several turns, each on the next `span` words of every register. Registers of 40
        // vectors take four turns of 10, and those of 8 or fewer take one turn.
        let lanes = S::u32s::LEN;
        let in_register = words / lanes;
        let vectors = if in_register.is_multiple_of(MOST_VECTORS) {
            MOST_VECTORS
        } else {
            in_register.min(8)
        };
        let span = vectors * lanes;
        for turn in 0..in_register / vectors {
            let registers = &mut registers[turn * span..];
            let words_of = |register: u16| {
                let start = usize::from(register) * words;
                start..start + span
            };
            let mut result = [S::u32s::splat(simd, 0); MOST_VECTORS];
            let result = &mut result[..vectors];
            for instruction in &self.instructions {
                let [a, b, c] = instruction.inputs;
                if !instruction.goes_on {
                    let first = &registers[words_of(a)];
                    for index in 0..vectors {
                        result[index] = S::u32s::from_slice(simd, &first[index * lanes..][..lanes]);
                    }
                }
                apply(instruction.table, result, &registers[words_of(b)], &registers[words_of(c)]);
                if instruction.is_stored {
                    let output = &mut registers[words_of(instruction.output)];
                    for index in 0..vectors {
                        result[index].store_slice(&mut output[index * lanes..][..lanes]);
                    }
                }
            }
        }
        &registers[usize::from(self.results[(generation % 2) as usize]) * words..][..words]
    }
}

/// Replaces `first` with a gate's output. Each table has a loop of its own, since an instruction
/// needs it as a constant. The list has every table that gives 0 for three 0s, as all of a circuit's
/// do, but for those that are another with its last inputs swapped.
#[inline(always)]
fn apply<S: Simd, V: Word<S>>(table: u8, first: &mut [V], second: &[u32], third: &[u32]) {
    macro_rules! choose_gate {
        ($($table:literal)*) => {
            match table {
                $($table => apply_table::<$table, S, V>(first, second, third),)*
                _ => unreachable!("a program has no other table"),
            }
        };
    }
    choose_gate!(
        0x00 0x02 0x06 0x08 0x0a 0x0e 0x10 0x12 0x16 0x18 0x1a 0x1e 0x20 0x22 0x24 0x26
        0x28 0x2a 0x2c 0x2e 0x30 0x32 0x34 0x36 0x38 0x3a 0x3c 0x3e 0x60 0x62 0x66 0x68
        0x6a 0x6e 0x70 0x72 0x76 0x78 0x7a 0x7e 0x80 0x82 0x86 0x88 0x8a 0x8e 0x90 0x92
        0x96 0x98 0x9a 0x9e 0xa0 0xa2 0xa4 0xa6 0xa8 0xaa 0xac 0xae 0xb0 0xb2 0xb4 0xb6
        0xb8 0xba 0xbc 0xbe 0xe0 0xe2 0xe6 0xe8 0xea 0xee 0xf0 0xf2 0xf6 0xf8 0xfa 0xfe
    );
}

/// Replaces each vector of `first` with the gate `TABLE` of it and the matching words of `second`
/// and `third`.
#[inline(always)]
fn apply_table<const TABLE: i32, S: Simd, V: Word<S>>(
    first: &mut [V],
    second: &[u32],
    third: &[u32],
) {
    for (index, a) in first.iter_mut().enumerate() {
        let b = V::from_slice(a.token(), &second[index * V::LEN..][..V::LEN]);
        let c = V::from_slice(a.token(), &third[index * V::LEN..][..V::LEN]);
        *a = V::gate::<TABLE>(*a, b, c);
    }
}
