//! Covers a circuit of two-input gates with as few three-input gates as can quickly be found.
//!
//! A *cut* of a wire is a set of up to three earlier wires that decide it, and so could be the inputs
//! of one gate. Each wire starts with the cut that looks cheapest, and is then given whichever one
//! adds the fewest gates to those that are needed anyway.

use rustc_hash::FxHashMap;

use super::circuit::Op;

/// The wires are in rising order.
type Cut = Vec<usize>;

/// How often every wire's cut is chosen again.
const ROUNDS: usize = 3;

pub struct Gate {
    pub output: usize,
    /// A gate with fewer inputs repeats its last.
    pub inputs: [usize; 3],
}

pub struct Mapper {
    /// The two-input gate that drives each wire. A wire that has none is an input.
    drivers: FxHashMap<usize, (Op, usize, usize)>,
    cuts: FxHashMap<usize, Vec<Cut>>,
    chosen: FxHashMap<usize, Cut>,
    /// How many chosen gates and results read each wire.
    readers: FxHashMap<usize, u32>,
}

impl Mapper {
    /// `gates` are in order, each with the wire that it drives.
    pub fn new(gates: &[(usize, (Op, usize, usize))], results: &[usize]) -> Self {
        let mut mapper = Self {
            drivers: gates.iter().copied().collect(),
            cuts: FxHashMap::default(),
            chosen: FxHashMap::default(),
            readers: FxHashMap::default(),
        };
        mapper.choose_first_cuts(gates);
        mapper.take_up(results);
        for _ in 0..ROUNDS {
            for &(wire, _) in gates {
                mapper.choose_again(wire);
            }
        }
        mapper
    }

    /// The cuts that a reader of `wire` can see it through, of which one is the wire itself.
    fn views_of(&self, wire: usize) -> Vec<Cut> {
        let mut views = self.cuts.get(&wire).cloned().unwrap_or_default();
        views.push(vec![wire]);
        views
    }

    /// Lists every cut of each wire, and chooses the one that looks cheapest. A cut costs one gate
    /// plus a share of each of its wires' costs, which are divided evenly among the gates that read
    /// them.
    fn choose_first_cuts(&mut self, gates: &[(usize, (Op, usize, usize))]) {
        let mut shares = FxHashMap::<usize, f64>::default();
        for &(wire, (_, a, b)) in gates {
            // A cut of this wire is a cut of input `a`, or `a` itself, joined with the same for
            // `b`.
            let mut cuts = Vec::new();
            for one in self.views_of(a) {
                for other in self.views_of(b) {
                    let mut cut = [&one[..], &other[..]].concat();
                    cut.sort_unstable();
                    cut.dedup();
                    if cut.len() <= 3 && !cuts.contains(&cut) {
                        cuts.push(cut);
                    }
                }
            }
            let cost = |cut: &Cut| 1.0 + cut.iter().filter_map(|it| shares.get(it)).sum::<f64>();
            let best = cuts.iter().min_by(|one, other| cost(one).total_cmp(&cost(other)));
            let best = best.expect("a gate's own inputs are a cut").clone();
            let readers = gates.iter().filter(|(_, (_, a, b))| *a == wire || *b == wire).count();
            let share = cost(&best) / readers.max(1) as f64;
            shares.insert(wire, share);
            self.chosen.insert(wire, best);
            self.cuts.insert(wire, cuts);
        }
    }

    /// Gives each of `wires` one more reader, and returns how many gates that brings into use.
    fn take_up(&mut self, wires: &[usize]) -> usize {
        let mut added = 0;
        for wire in wires {
            let readers = self.readers.entry(*wire).or_default();
            *readers += 1;
            if *readers == 1
                && let Some(cut) = self.chosen.get(wire).cloned()
            {
                added += 1 + self.take_up(&cut);
            }
        }
        added
    }

    /// Undoes [`Self::take_up`].
    fn let_go(&mut self, wires: &[usize]) {
        for wire in wires {
            let readers = self.readers.entry(*wire).or_default();
            *readers -= 1;
            if *readers == 0
                && let Some(cut) = self.chosen.get(wire).cloned()
            {
                self.let_go(&cut);
            }
        }
    }

    /// Gives a wire that is in use the cut that adds the fewest gates to those needed anyway. Its
    /// present cut is released, and each candidate is taken up just long enough to count its gates.
    fn choose_again(&mut self, wire: usize) {
        if self.readers.get(&wire).is_none_or(|&readers| readers == 0) {
            return;
        }
        self.let_go(&self.chosen[&wire].clone());
        let cuts = self.cuts[&wire].clone();
        let added_by = |cut: &Cut| {
            let added = self.take_up(cut);
            self.let_go(cut);
            added
        };
        let best = cuts.into_iter().min_by_key(added_by).expect("a gate has a cut");
        self.take_up(&best);
        self.chosen.insert(wire, best);
    }

    /// The gates that `results` need. Where it can, each comes straight after one of its inputs.
    pub fn gates(&self, results: &[usize]) -> Vec<Gate> {
        let mut gates = Vec::new();
        for &result in results {
            self.list(result, &mut gates);
        }
        gates
    }

    /// Appends the gate that makes `wire`, after the gates that it depends on. A wire that is an
    /// input of the circuit, or is listed already, adds nothing.
    fn list(&self, wire: usize, gates: &mut Vec<Gate>) {
        let Some(cut) = self.chosen.get(&wire) else { return };
        if gates.iter().any(|gate| gate.output == wire) {
            return;
        }
        for &input in cut {
            self.list(input, gates);
        }
        // A cut of fewer than three wires repeats its last one.
        let inputs = [0, 1, 2].map(|index| cut[index.min(cut.len() - 1)]);
        gates.push(Gate { output: wire, inputs });
    }

    /// The table of a gate that makes `wire` from `inputs`, which are one of its cuts in any order.
    ///
    /// Bit `4a + 2b + c` of a table is the output for inputs `a`, `b` and `c`. Running the
    /// two-input gates on the inputs' own tables works out all eight cases at once.
    pub fn table(&self, wire: usize, inputs: [usize; 3]) -> u8 {
        /// The tables of the gates that pass on their first, second and third input.
        const PASS_ON: [u8; 3] = [0xf0, 0xcc, 0xaa];
        if let Some(index) = inputs.iter().position(|&input| input == wire) {
            return PASS_ON[index];
        }
        let (op, a, b) = self.drivers[&wire];
        op.of(self.table(a, inputs), self.table(b, inputs))
    }
}
