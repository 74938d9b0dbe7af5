//! A long-range rule as the shaders take it: layers of cells, and the spans of them that a count
//! adds up.

use bytemuck::{Pod, Zeroable};
use emberlife_life::{Point, Ranged, Rect, Rule, Span, TILE};

/// The sets of cells that a sheet holds. The first is those in state 1.
pub struct Layers {
    /// Each one's states, and what a cell of it weighs.
    layers: Vec<(Vec<u8>, i32)>,
    /// Whether the other two are the live cells on even and on odd squares. A checkerboard is then
    /// a plain square of one of them.
    pub is_checkered: bool,
}

impl Layers {
    pub fn of(rule: &Rule) -> Self {
        let mut layers = vec![(vec![1], 0)];
        let is_checkered = rule.long_range().is_some_and(|ranged| ranged.area.is_checkered());
        let weights = rule.long_range().map_or(&[][..], |ranged| &ranged.state_weights);
        // A weight is the sum of its bits, of which the top one is negative.
        for (bit, worth) in [1, 2, 4, 8, -16].into_iter().enumerate() {
            let states = (0..=u8::MAX)
                .zip(weights)
                .filter(|(_, weight)| *weight >> bit & 1 == 1)
                .map(|state| state.0);
            let states = Vec::from_iter(states);
            match layers.iter_mut().find(|layer| layer.0 == states) {
                Some(layer) => layer.1 += worth,
                None if states.is_empty() => {}
                None => layers.push((states, worth)),
            }
        }
        Self { layers: if is_checkered { vec![(vec![1], 1); 3] } else { layers }, is_checkered }
    }

    pub fn count(&self) -> u32 {
        self.layers.len() as u32
    }

    /// The function `layers` of unfold.wgsl.
    pub fn wgsl(&self) -> String {
        let cells = |(states, _): &(Vec<u8>, i32)| {
            Vec::from_iter(states.iter().map(|state| format!("in_state(cells, {state}u)")))
                .join(" | ")
        };
        let each = Vec::from_iter(self.layers.iter().map(cells)).join(", ");
        format!(
            "fn layers(cells: array<vec4u, PLANES>) -> array<vec4u, LAYERS> \
             {{ return array({each}); }}\n"
        )
    }
}

/// What count.wgsl or square.wgsl is compiled for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CountShape {
    pub layers: u32,
    pub colours: u32,
    /// The rows that an invocation takes, and the words across.
    pub height: u32,
    pub words: u32,
    /// The rule, if it has square.wgsl to itself.
    pub square: Option<Rule>,
}

/// The most intervals of counts, for even and odd generations together, that are written into a
/// shader.
const MOST_WRITTEN_OUT: usize = 12;

/// The function `lives` of square.wgsl.
pub fn lives_wgsl(ranged: &Ranged) -> String {
    // The shader's count includes the cell itself, so `own` moves the survival intervals up by 1. A
    // count below an interval wraps round, so one unsigned comparison tests both ends.
    let [even, odd] = [0, 1].map(|generation| {
        let sides = (0..).zip(ranged.stored(generation)).map(|(own, side)| {
            let tests = side.iter().map(|counts| {
                format!(
                    "count - {}u <= {}u",
                    (counts.start() + own) as u32,
                    counts.end() - counts.start()
                )
            });
            Vec::from_iter(tests.map(|test| format!("({test})")).chain(["false".into()]))
                .join(" | ")
        });
        format!("vec2({})", Vec::from_iter(sides).join(", "))
    });
    let result = if even == odd { even } else { format!("select({even}, {odd}, is_odd)") };
    format!("fn lives(count: u32, is_odd: bool) -> vec2<bool> {{ return {result}; }}\n")
}

/// See `ranges` in count.wgsl.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Ranges {
    pub jobs: [u32; 2],
    parity: [u32; 2],
    conditions: [[u32; 2]; 2],
    spans: [[u32; 4]; 2],
}

pub struct Lists {
    pub form: CountShape,
    /// See `Span` in count.wgsl.
    pub spans: Vec<[i32; 4]>,
    pub intervals: Vec<[u32; 4]>,
    /// For even and odd generations.
    pub ranges: [Ranges; 2],
    /// The turns of its loops that one tile takes.
    pub work: u64,
}

/// The spans of a cell of one colour, and those by which the cell below it would differ if it had
/// the same colour's.
fn spans_of(ranged: &Ranged, layers: &Layers, grid: Rect, colour: i64) -> [Vec<Span>; 2] {
    let area = &ranged.area;
    // A checkerboard counts a square of one colour's layer: the other colour's for kind B, and the
    // cell's own for kind D. Under B the middle is empty there, and so need not break a span.
    let weight = |at: Point| match layers.is_checkered {
        true => {
            i32::from(area.extent().contains(at) && (at != Point::default() || area.kind == 'B'))
        }
        false => area.weight_for(Point::new(colour, 0), grid, at),
    };
    let seen = |layer: usize| {
        !layers.is_checkered || layer as i64 == 1 + (colour + i64::from(area.kind == 'B')) % 2
    };
    let in_layers = |spans: Vec<Span>| {
        let weighed =
            layers.layers.iter().enumerate().filter(|(index, layer)| layer.1 != 0 && seen(*index));
        let spans = weighed.flat_map(|(index, layer)| {
            // A sheet interleaves its layers, with one line of each for every row.
            let line = move |span: &Span| span.row * layers.count() as i32 + index as i32;
            spans.iter().map(move |span| Span {
                row: line(span),
                weight: span.weight * layer.1,
                ..*span
            })
        });
        spans.collect()
    };
    let change = |at: Point| weight(at) - weight(at.offset(0, 1));
    [Span::all(area.extent(), weight), Span::all(area.extent().grown(1), change)].map(in_layers)
}

impl Lists {
    /// A software adapter has few lanes to keep busy, so there an invocation takes more cells.
    pub fn new(rule: &Rule, ranged: &Ranged, grid: Rect, is_software: bool) -> Self {
        let layers = Layers::of(rule);
        let colours = 1 + u32::from(layers.is_checkered || ranged.area.is_triangular());
        let mut spans = Vec::new();
        let mut intervals = Vec::new();
        let mut ranges = [Ranges::default(); 2];
        let mut turns = [0; 2];
        for colour in 0..colours as usize {
            for (list, own) in
                spans_of(ranged, &layers, grid, colour as i64).into_iter().enumerate()
            {
                let ends = [spans.len(), spans.len() + own.len()].map(|end| end as u32);
                ranges.iter_mut().for_each(|ranges| {
                    ranges.spans[colour][2 * list..][..2].copy_from_slice(&ends)
                });
                turns[list] = own.iter().map(Span::turns).sum();
                spans.extend(own.iter().map(|span| [span.row, span.first, span.last, span.weight]));
            }
        }
        for (generation, ranges) in (0..).zip(&mut ranges) {
            ranges.parity = [generation as u32; 2];
            ranges.conditions = ranged.stored(generation).each_ref().map(|side| {
                let first = intervals.len() as u32;
                for interval in side {
                    let [least, most] = [interval.start(), interval.end()]
                        .map(|&count| count.clamp(i32::MIN.into(), i32::MAX.into()));
                    intervals.push([least as u32, (most - least) as u32, 0, 0]);
                }
                [first, intervals.len() as u32]
            });
        }

        // Kind M is the square neighbourhood, for which square.wgsl is faster.
        if ranged.area.kind == 'M' && intervals.len() <= MOST_WRITTEN_OUT {
            let range = ranged.area.range as u32;
            let (words, rows) = if is_software { (4, 16) } else { (1, 2) };
            let height = (rows * range).next_power_of_two().clamp(16, TILE as u32);
            let form = CountShape { layers: 1, colours, height, words, square: Some(rule.clone()) };
            let work = u64::from((height + 2 * range) * (2 + range / 32) * TILE as u32 / height);
            return Self { form, spans, intervals, ranges, work };
        }
        // These are the loop turns of one invocation. It counts its first row whole, and for each
        // later row only the spans that come and go.
        let strip = |height: u64| {
            turns[0] + (height - 1) * turns[1] + height * (5 + intervals.len() as u64 / 2)
        };
        let tile = |height: u64| strip(height) * 4 * u64::from(colours) * TILE as u64 / height;
        let heights = (0..=TILE.ilog2())
            .map(|power| 1 << power)
            .filter(|&height| height == 1 || strip(height) <= Span::MOST_TURNS);
        let least = heights.clone().map(tile).min().unwrap_or(0);
        // Short strips repeat more work but keep more lanes busy, so the shortest is taken whose
        // work is close enough to the least.
        let tolerated = least + if is_software { least / 8 } else { least };
        let height = heights.clone().find(|&height| tile(height) <= tolerated).unwrap_or(1);
        let form = CountShape {
            layers: layers.count(),
            colours,
            height: height as u32,
            words: 1,
            square: None,
        };
        let work = tile(height);
        Self { form, spans, intervals, ranges, work }
    }
}
