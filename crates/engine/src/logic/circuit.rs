//! Turns a rule's table into a small boolean circuit, which advances 32 cells with each gate.
//!
//! The search reuses a wire or one new gate where it can. Otherwise it splits on a chosen wire: it
//! builds the function for the cases where that wire is 0, then corrects it where the wire is 1.
//!
//! A *wire* is an input or a gate's output. Its *truth* is its value in each of the 512
//! neighbourhoods, as four words of 128 bits.

use std::fmt::Write;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use emberlife_life::{Axis, Rule, Table};

/// A wire's value in each of the 512 neighbourhoods.
type Truth = [u128; 4];

fn truth(table: Table) -> Truth {
    std::array::from_fn(|word| {
        (0..128).fold(0, |bits, i| bits | u128::from(table.get(word * 128 + i)) << i)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    And,
    Or,
    Xor,
    AndNot,
}

use Op::{And, AndNot, Or, Xor};

impl Op {
    #[inline(always)]
    pub fn of<T: BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>>(
        self,
        a: T,
        b: T,
    ) -> T {
        match self {
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            AndNot => a & !b,
        }
    }

    fn apply(self, a: Truth, b: Truth) -> Truth {
        std::array::from_fn(|word| self.of(a[word], b[word]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Wire(usize);

/// The first wires are the nine cells in reading order, then the constants 0 and 1.
const INPUTS: [&str; 11] = [
    "above.x", "above.y", "above.z", "own.x", "own.y", "own.z", "below.x", "below.y", "below.z",
    "0u", "~0u",
];
const CENTRE: Wire = Wire(4);

/// Gates over the nine cells, with an output for even generations and one for odd.
#[derive(Clone)]
pub struct Circuit {
    gates: Vec<(Op, Wire, Wire)>,
    truths: Vec<Truth>,
    outputs: [Wire; 2],
}

/// The live cells in one row of three, as a two-bit number.
#[derive(Clone, Copy)]
struct RowSum {
    ones: Wire,
    twos: Wire,
}

/// Whether the `centre` cell is live next under B3/S23. `sums` has `[ones, twos]` of the live cells
/// in the row above, its own row and the row below, and `gate` makes or runs one gate.
///
/// The 14 gates were found by random search, so their names are only hints, and a test checks all
/// 512 neighbourhoods. The first four read only the last two rows, so a pair of rows shares them.
#[inline(always)]
pub fn life_from_sums<T: Copy>(
    sums: [[T; 2]; 3],
    centre: T,
    mut gate: impl FnMut(Op, T, T) -> T,
) -> T {
    let [[above_ones, above_twos], [own_ones, own_twos], [below_ones, below_twos]] = sums;
    let pair_ones = gate(Xor, own_ones, below_ones);
    let pair_twos = gate(Xor, own_twos, below_twos);
    let pair_fours = gate(And, own_twos, below_twos);
    let pair_parity = gate(Xor, below_ones, pair_twos);
    let upper_ones = gate(Xor, above_ones, own_ones);
    let odd = gate(Xor, upper_ones, below_ones);
    let mixed = gate(Or, upper_ones, pair_ones);
    let odd_or_live = gate(Or, odd, centre);
    let twos = gate(Xor, pair_twos, above_twos);
    let off_by_two = gate(Xor, twos, mixed);
    let candidate = gate(AndNot, odd_or_live, off_by_two);
    let enough = gate(Or, pair_parity, mixed);
    let in_range = gate(Xor, pair_fours, enough);
    gate(And, candidate, in_range)
}

impl Circuit {
    /// A circuit that only adds up each row of three.
    fn of_row_sums() -> (Circuit, [RowSum; 3]) {
        let cell = |index: usize| truth(Table::from_fn(|cells| cells >> (8 - index) & 1 == 1));
        let truths = (0..9).map(cell).chain([[0; 4], [u128::MAX; 4]]).collect();
        let mut base = Circuit { gates: Vec::new(), truths, outputs: [CENTRE; 2] };
        let rows = [0, 3, 6].map(|first| base.add(Wire(first + 1), Wire(first + 2), Wire(first)));
        (base, rows)
    }

    /// A circuit for the rule's `table`. Life has a ready-made one, and any other is searched for.
    pub fn of(table: &Table) -> Circuit {
        let (mut base, rows) = Self::of_row_sums();
        if Some(*table) == Rule::default().table() {
            let sums = rows.map(|row| [row.ones, row.twos]);
            base.outputs = [life_from_sums(sums, CENTRE, |op, a, b| base.gate(op, a, b)); 2];
            return base;
        }
        let totals = base.total(rows);
        base.completed(table, totals)
    }

    /// Adds the gates that compute `table` on even and odd generations, given the four bits of the
    /// count of live cells. Each plan is an order of wires to split on, and the smallest result is
    /// kept.
    fn completed(self, table: &Table, [ones, twos, fours, eights]: [Wire; 4]) -> Circuit {
        let wanted = [0, 1].map(|generation| truth(table.stored(generation)));
        let cells = |order: [usize; 9]| order.map(Wire).to_vec();
        // Cells are numbered in reading order: 4 is the centre, odd ones are edges and the rest
        // corners.
        let edges_first = cells([4, 1, 7, 3, 5, 0, 2, 6, 8]);
        let plans = [
            [vec![CENTRE, eights, fours, twos, ones], edges_first.clone()].concat(),
            [vec![ones, twos, CENTRE, fours, eights], edges_first.clone()].concat(),
            [vec![fours, ones, twos, CENTRE], cells([4, 0, 8, 2, 6, 1, 7, 3, 5])].concat(),
            [vec![ones], edges_first.clone()].concat(),
            edges_first,
            cells([4, 0, 1, 2, 3, 5, 6, 7, 8]),
        ];
        let mut best: Option<Circuit> = None;
        for splits in plans {
            let mut circuit = self.clone();
            let everywhere = [u128::MAX; 4];
            circuit.outputs = wanted.map(|wanted| circuit.build(wanted, everywhere, &splits));
            if best.as_ref().is_none_or(|best| circuit.size() < best.size()) {
                best = Some(circuit);
            }
        }
        best.unwrap_or(self)
    }

    fn gate(&mut self, op: Op, a: Wire, b: Wire) -> Wire {
        self.gates.push((op, a, b));
        self.truths.push(op.apply(self.truths[a.0], self.truths[b.0]));
        Wire(self.truths.len() - 1)
    }

    /// A full adder that combines `a` and `b` first.
    fn add(&mut self, a: Wire, b: Wire, c: Wire) -> RowSum {
        let either = self.gate(Xor, a, b);
        let both = self.gate(And, a, b);
        let carry = self.gate(And, either, c);
        RowSum { ones: self.gate(Xor, either, c), twos: self.gate(Or, both, carry) }
    }

    /// The live cells among all nine, lowest bit first.
    fn total(&mut self, [above, own, below]: [RowSum; 3]) -> [Wire; 4] {
        let low = self.add(own.ones, below.ones, above.ones);
        let high = self.add(own.twos, below.twos, above.twos);
        let carry = self.gate(And, low.twos, high.ones);
        let twos = self.gate(Xor, low.twos, high.ones);
        [low.ones, twos, self.gate(Xor, high.twos, carry), self.gate(And, high.twos, carry)]
    }

    /// Returns a wire that equals `wanted` in the neighbourhoods that are set in `care`, adding
    /// gates as needed. `splits` lists the wires to split the problem on, in order.
    fn build(&mut self, wanted: Truth, care: Truth, splits: &[Wire]) -> Wire {
        if let Some(wire) = self.within_one_gate(wanted, care) {
            return wire;
        }
        // Every plan ends with the nine cells, which leave a single neighbourhood: a constant fits
        // it.
        let split = splits[0];
        let rest = &splits[1..];
        // `low` is the neighbourhoods that matter in which `split` is 0, and `high` those in which
        // it is 1.
        let [low, high] = [AndNot, And].map(|op| op.apply(care, self.truths[split.0]));
        if low == [0; 4] || high == [0; 4] {
            return self.build(wanted, care, rest);
        }
        // If `wanted` is constant on one side, only the other `half` is built. The result is
        // `half & split` if it is 0 throughout `low`, `half & !split` if it is 0 throughout `high`,
        // and `half | split` if it is 1 throughout `high`.
        let never = |side: Truth| And.apply(wanted, side) == [0; 4];
        if never(low) || never(high) || And.apply(wanted, high) == high {
            let (op, side) =
                if never(low) { (And, high) } else { (if never(high) { AndNot } else { Or }, low) };
            let half = self.build(wanted, side, rest);
            return self.gate(op, half, split);
        }
        // Otherwise a wire that is right on `low` is flipped wherever it is wrong on `high`.
        let guess = self.build(wanted, low, rest);
        let errors = Xor.apply(wanted, self.truths[guess.0]);
        let correction = self.within_one_gate(errors, care).unwrap_or_else(|| {
            let anywhere = self.build(errors, high, rest);
            self.gate(And, anywhere, split)
        });
        self.gate(Xor, guess, correction)
    }

    /// A wire that equals `wanted` in the neighbourhoods that are set in `care`. It is an existing
    /// wire, or one new gate on two existing wires, or `None` if neither will do.
    fn within_one_gate(&mut self, wanted: Truth, care: Truth) -> Option<Wire> {
        let fits = |op: Op, a: &Truth, b: &Truth| {
            (0..4).all(|w| (op.of(a[w], b[w]) ^ wanted[w]) & care[w] == 0)
        };
        // A wire ORed with itself is unchanged, so this tests each wire alone.
        if let Some(wire) = self.truths.iter().position(|truth| fits(Or, truth, truth)) {
            return Some(Wire(wire));
        }
        let wires = || self.truths.iter().enumerate();
        let (op, a, b) = wires().find_map(|(a, first)| {
            // These tests prune the search. An AND can fit only if `first` is 1 wherever `wanted`
            // is, and an OR only if `first` is 0 wherever `wanted` is. XOR is symmetric, so one
            // order is enough.
            let covers = fits(And, first, &wanted);
            let inside = fits(Or, first, &wanted);
            wires().find_map(|(b, second)| {
                let ops = [(Xor, b < a), (And, covers), (AndNot, covers), (Or, inside)];
                ops.into_iter()
                    .find(|&(op, possible)| possible && fits(op, first, second))
                    .map(|(op, _)| (op, a, b))
            })
        })?;
        Some(self.gate(op, Wire(a), Wire(b)))
    }

    /// The gates that an output depends on, in order.
    fn used(&self) -> Vec<Wire> {
        let mut needed = vec![false; self.truths.len()];
        self.outputs.iter().for_each(|wire| needed[wire.0] = true);
        // A gate reads only earlier wires, so one walk backwards finds all that are needed.
        for (gate, &(_, a, b)) in self.gates.iter().enumerate().rev() {
            if needed[INPUTS.len() + gate] {
                needed[a.0] = true;
                needed[b.0] = true;
            }
        }
        (INPUTS.len()..needed.len()).filter(|&wire| needed[wire]).map(Wire).collect()
    }

    /// The number of gates.
    pub fn size(&self) -> usize {
        self.used().len()
    }

    /// Whether the result stays the same when the neighbourhood is turned round along an axis.
    pub fn is_mirrored(&self, axis: Axis) -> bool {
        let at = |truth: Truth, index: usize| truth[index / 128] >> (index % 128) & 1;
        // An index has one octal digit for each row of three cells. Mirroring in X swaps the outer
        // bits of every digit, and mirroring in Y swaps the outer digits.
        let swapped = |index: usize| match axis {
            Axis::X => (index & 0o444) >> 2 | index & 0o222 | (index & 0o111) << 2,
            Axis::Y => index >> 6 | index & 0o070 | (index & 7) << 6,
        };
        let outputs = self.outputs.map(|wire| self.truths[wire.0]);
        outputs.into_iter().all(|truth| {
            (0..=Table::ALL).all(|index| at(truth, index) == at(truth, swapped(index)))
        })
    }

    /// The function `next_live`, whose argument `odd` is all ones on odd generations.
    pub fn wgsl(&self) -> String {
        let name = |wire: Wire| {
            INPUTS.get(wire.0).map_or_else(|| format!("g{}", wire.0), |&input| input.into())
        };
        let mut text =
            "fn next_live(above: vec3u, own: vec3u, below: vec3u, odd: u32) -> u32 {\n".to_owned();
        for wire in self.used() {
            let (op, a, b) = self.gates[wire.0 - INPUTS.len()];
            let symbol = ["& ", "| ", "^ ", "& ~"][op as usize];
            let _ = writeln!(text, "    let {} = {} {symbol}{};", name(wire), name(a), name(b));
        }
        let [on_even, on_odd] = self.outputs.map(name);
        let result = if on_even == on_odd {
            on_even
        } else {
            format!("({on_even} & ~odd) | ({on_odd} & odd)")
        };
        text + &format!("    return {result};\n}}\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate(circuit: &Circuit, cells: usize, generation: usize) -> bool {
        let mut values: Vec<u128> =
            (0..9).map(|i| (cells >> (8 - i) & 1) as u128).chain([0, 1]).collect();
        for &(op, a, b) in &circuit.gates {
            values.push(op.of(values[a.0], values[b.0]));
        }
        values[circuit.outputs[generation].0] == 1
    }

    #[test]
    fn every_circuit_matches_its_table_in_all_512_neighbourhoods() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut rules: Vec<Rule> = Rule::named().map(|(_, rule)| rule).collect();
        rules.extend(
            ["B/S", "B2/S34H", "B13/S012V", "B03/S23", "B012345678/S012345678"]
                .map(|r| r.parse::<Rule>().unwrap()),
        );
        for _ in 0..30 {
            let mut digits = || ('0'..='8').filter(|_| rng.bool()).collect::<String>();
            rules.push(format!("B{}/S{}", digits(), digits()).parse().unwrap());
        }
        for _ in 0..3 {
            rules.push(
                format!("MAP{}", (0..86).map(|_| rng.alphanumeric()).collect::<String>())
                    .parse()
                    .unwrap(),
            );
        }
        for (rule, table) in
            rules.into_iter().filter_map(|rule| Some((rule.clone(), rule.table()?)))
        {
            let circuit = Circuit::of(&table);
            for (generation, cells) in
                [0, 1].into_iter().flat_map(|g| (0..=Table::ALL).map(move |cells| (g, cells)))
            {
                assert_eq!(
                    evaluate(&circuit, cells, generation),
                    table.stored(generation as u64).get(cells),
                    "{rule}"
                );
            }
        }
    }

    #[test]
    fn counting_rules_get_adder_sized_circuits() {
        assert_eq!(Circuit::of(&Rule::default().table().unwrap()).size(), 3 * 5 + 14);
        for rule in ["HighLife", "Day & Night", "Brian's Brain", "B2/S34H"] {
            let size = Circuit::of(&rule.parse::<Rule>().unwrap().table().unwrap()).size();
            assert!(size <= 60, "{rule} takes {size} gates");
        }
    }
}
