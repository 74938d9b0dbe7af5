//! A long-range rule as the shaders take it: layers of cells, and the spans of them that a count
//! adds up.
//!
//! A *span* is a run of neighbours in one row that have the same weight. Cells have two *colours*,
//! as on a checkerboard, if the neighbourhood is checkered or triangular, and otherwise one. A
//! *turn* is one time round a shader's loop, and is the unit of work.
//!
//! A *layer* has one bit for each cell, which says whether it is in some set of states. A *sheet*
//! is the array of layers that the counting shader reads.

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};
use emberlife_life::{Point, Ranged, Rect, Rule, Span, TILE};

/// What each bit of a state's weight is worth. The top one is negative, as in two's complement.
const BIT_WORTHS: [i32; 5] = [1, 2, 4, 8, -16];

/// The cells that are in any of some states, and what each of them adds to a count.
#[derive(Clone)]
struct Layer {
    states: Vec<u8>,
    weight: i32,
}

/// The sets of cells that a sheet holds. The first is those in state 1.
pub struct Layers {
    layers: Vec<Layer>,
    /// Whether the other two are the live cells on even and on odd squares. A checkerboard is then
    /// a plain square of one of them.
    pub is_checkered: bool,
}

impl Layers {
    /// Splits the states' weights into layers, so that a weighted count is a sum of plain counts.
    /// Each bit of the weights gives a layer, of the states that have the bit set. Bits that are
    /// set in the same states share one.
    ///
    /// If state 1 weighs 1 and state 2 weighs 7, the layers are `[1]` with weight 0, `[1, 2]` with
    /// weight 1, and `[2]` with weight 2 + 4.
    pub fn of(rule: &Rule) -> Self {
        let is_checkered = rule.long_range().is_some_and(|ranged| ranged.area.is_checkered());
        if is_checkered {
            // The layers are all the live cells, those on even squares, and those on odd squares.
            return Self { layers: vec![Layer { states: vec![1], weight: 1 }; 3], is_checkered };
        }
        // The first layer is always state 1, even if that adds nothing to a count.
        let mut layers = vec![Layer { states: vec![1], weight: 0 }];
        let weights = rule.long_range().map_or(&[][..], |ranged| &ranged.state_weights);
        for (bit, worth) in BIT_WORTHS.into_iter().enumerate() {
            let with_bit = (0..=u8::MAX).zip(weights).filter(|(_, weight)| *weight >> bit & 1 == 1);
            let states = Vec::from_iter(with_bit.map(|(state, _)| state));
            match layers.iter_mut().find(|layer| layer.states == states) {
                Some(layer) => layer.weight += worth,
                None if states.is_empty() => {}
                None => layers.push(Layer { states, weight: worth }),
            }
        }
        Self { layers, is_checkered }
    }

    pub fn count(&self) -> u32 {
        self.layers.len() as u32
    }

    /// The source of the function `layers` that unfold.wgsl calls, which gives each layer's cells.
    /// A layer of states 1 and 2 is written `in_state(cells, 1u) | in_state(cells, 2u)`.
    pub fn wgsl(&self) -> String {
        let cells = |Layer { states, .. }: &Layer| {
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

/// The source of the function `lives` of square.wgsl, which says whether a count gives birth and
/// whether it gives survival.
pub fn lives_wgsl(ranged: &Ranged) -> String {
    let [even, odd] = [0, 1].map(|generation| {
        let [births, survivals] = ranged.stored(generation);
        // The shader's count includes the cell itself, which is 1 more for a live cell.
        format!("vec2({}, {})", count_test_wgsl(births, 0), count_test_wgsl(survivals, 1))
    });
    let result = if even == odd { even } else { format!("select({even}, {odd}, is_odd)") };
    format!("fn lives(count: u32, is_odd: bool) -> vec2<bool> {{ return {result}; }}\n")
}

/// A WGSL expression for whether `count`, less the cell's `own` part of it, is in any interval. For
/// `2..=5` and an `own` of 1, it is `(count - 3u <= 3u) | false`.
fn count_test_wgsl(intervals: &[RangeInclusive<i64>], own: i64) -> String {
    // A count below an interval wraps round, so one unsigned comparison tests both ends.
    let tests = intervals.iter().map(|counts| {
        let least = (counts.start() + own) as u32;
        format!("(count - {least}u <= {}u)", counts.end() - counts.start())
    });
    // The closing `false` makes an expression even of no intervals.
    Vec::from_iter(tests.chain(["false".into()])).join(" | ")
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
    pub shape: CountShape,
    /// See `Span` in count.wgsl.
    pub spans: Vec<[i32; 4]>,
    pub intervals: Vec<[u32; 4]>,
    /// For even and odd generations.
    pub ranges: [Ranges; 2],
    /// The turns of its loops that one tile takes.
    pub work: u64,
}

/// Two lists of spans for a cell of one checkerboard `colour`. The first adds up its whole
/// neighbourhood. The second turns the count of the cell above into this cell's count. For a 3 x 3
/// square that includes its middle, the weights are:
///
/// ```text
/// row   whole      sliding
///  -2              -1 -1 -1
///  -1   1  1  1
///   0   1  1  1
///   1   1  1  1     1  1  1
/// ```
///
/// Each span is listed once for every layer that is counted.
fn spans_of(ranged: &Ranged, layers: &Layers, grid: Rect, colour: i64) -> [Vec<Span>; 2] {
    let area = &ranged.area;
    // A checkered neighbourhood is counted as a full square, in a layer that has only the cells of
    // one colour. Kind B counts the other colour than the cell's, and kind D the cell's own. Under
    // D the middle is left out. Under B it is empty in that layer, so a span can run through it.
    let counts_other_colour = area.kind == 'B';
    let weight = |at: Point| {
        if !layers.is_checkered {
            return area.weight_for(Point::new(colour, 0), grid, at);
        }
        i32::from(area.extent().contains(at) && (at != Point::default() || counts_other_colour))
    };
    // Layers 1 and 2 of a checkerboard are its even and its odd squares.
    let checkered_layer = 1 + (colour + i64::from(counts_other_colour)) % 2;
    let is_counted = |index: usize, layer: &Layer| {
        layer.weight != 0 && (!layers.is_checkered || index as i64 == checkered_layer)
    };
    let in_layers = |spans: Vec<Span>| {
        let counted =
            layers.layers.iter().enumerate().filter(|&(index, layer)| is_counted(index, layer));
        let spans = counted.flat_map(|(index, layer)| {
            // A sheet interleaves its layers, with one line of each for every row.
            let line = move |span: &Span| span.row * layers.count() as i32 + index as i32;
            spans.iter().map(move |span| Span {
                row: line(span),
                weight: span.weight * layer.weight,
                ..*span
            })
        });
        spans.collect()
    };
    let change = |at: Point| weight(at) - weight(at.offset(0, 1));
    [Span::all(area.extent(), weight), Span::all(area.extent().grown(1), change)].map(in_layers)
}

impl Lists {
    /// Builds the lists of spans and of intervals that the counting shader reads, and chooses that
    /// shader and its shape. If the adapter `is_software`, it has few lanes to keep busy, so each
    /// invocation takes more cells.
    pub fn new(rule: &Rule, ranged: &Ranged, grid: Rect, is_software: bool) -> Self {
        let layers = Layers::of(rule);
        let colours = 1 + u32::from(layers.is_checkered || ranged.area.is_triangular());
        let mut spans = Vec::new();
        let mut span_ranges = [[0; 4]; 2];
        let mut turns = RowTurns::default();
        for colour in 0..colours {
            let [whole, sliding] = spans_of(ranged, &layers, grid, colour.into());
            let [whole_start, whole_end] = append_spans(&mut spans, &whole);
            let [sliding_start, sliding_end] = append_spans(&mut spans, &sliding);
            span_ranges[colour as usize] = [whole_start, whole_end, sliding_start, sliding_end];
            turns.first = whole.iter().map(Span::turns).sum();
            turns.later = sliding.iter().map(Span::turns).sum();
        }
        let mut intervals = Vec::new();
        let ranges = [0, 1].map(|generation| {
            let birth_and_survival = ranged.stored(generation).each_ref();
            Ranges {
                // The jobs are filled in for each slice.
                jobs: [0; 2],
                parity: [generation as u32; 2],
                conditions: birth_and_survival
                    .map(|counts| append_intervals(&mut intervals, counts)),
                spans: span_ranges,
            }
        });
        // This estimates a fixed cost, and a turn for each interval of one generation. The list has
        // the intervals of both the even and the odd generations.
        turns.deciding = 5 + intervals.len() as u64 / 2;

        // Kind M is the square neighbourhood, for which square.wgsl is faster.
        let (shape, work) = if ranged.area.kind == 'M' && intervals.len() <= MOST_WRITTEN_OUT {
            square_shape(rule, ranged.area.range as u32, colours, is_software)
        } else {
            general_shape(turns, layers.count(), colours, is_software)
        };
        Self { shape, spans, intervals, ranges, work }
    }
}

/// Adds spans to the shader's list, and returns where they start and end in it.
fn append_spans(list: &mut Vec<[i32; 4]>, spans: &[Span]) -> [u32; 2] {
    let start = list.len() as u32;
    list.extend(spans.iter().map(|span| [span.row, span.first, span.last, span.weight]));
    [start, list.len() as u32]
}

/// Adds intervals of counts to the shader's list, and returns where they start and end in it. An
/// item is the least count, how many more there are, and two words of padding.
fn append_intervals(list: &mut Vec<[u32; 4]>, intervals: &[RangeInclusive<i64>]) -> [u32; 2] {
    let start = list.len() as u32;
    for interval in intervals {
        let [least, most] = [interval.start(), interval.end()]
            .map(|&count| count.clamp(i32::MIN.into(), i32::MAX.into()));
        list.push([least as u32, (most - least) as u32, 0, 0]);
    }
    [start, list.len() as u32]
}

/// How square.wgsl divides a tile among invocations, and the loop turns that a tile then takes.
/// Each invocation takes a strip that is `words` words of 32 cells wide and `height` rows tall. At
/// range 10, that is 1 word by 32 rows on a real GPU, and the whole tile in software.
fn square_shape(rule: &Rule, range: u32, colours: u32, is_software: bool) -> (CountShape, u64) {
    // A strip also reads `range` rows above it and below, so its height grows with the range.
    let (words, rows_per_range) = if is_software { (4, 16) } else { (1, 2) };
    let height = (rows_per_range * range).next_power_of_two().clamp(16, TILE as u32);
    let rows_read = height + 2 * range;
    let turns_per_row = 2 + range / 32;
    let work = u64::from(rows_read * turns_per_row * TILE as u32 / height);
    (CountShape { layers: 1, colours, height, words, square: Some(rule.clone()) }, work)
}

/// The turns of count.wgsl's loops that an invocation spends on one row of its strip.
#[derive(Clone, Copy, Default)]
struct RowTurns {
    /// Counting the first row, which is done whole.
    first: u64,
    /// Counting each later row, which takes only the spans that come and go.
    later: u64,
    /// Testing any row's counts against the rule.
    deciding: u64,
}

/// How count.wgsl divides a tile among invocations, and the loop turns that a tile then takes. An
/// invocation takes a strip of the tile, which is one word wide.
fn general_shape(
    turns: RowTurns,
    layers: u32,
    colours: u32,
    is_software: bool,
) -> (CountShape, u64) {
    const WORDS_ACROSS: u64 = TILE as u64 / 32;
    let strip_turns =
        |height: u64| turns.first + (height - 1) * turns.later + height * turns.deciding;
    let tile_turns = |height: u64| {
        let strips = WORDS_ACROSS * (TILE as u64 / height);
        strip_turns(height) * strips * u64::from(colours)
    };
    let mut heights = (0..=TILE.ilog2())
        .map(|power| 1 << power)
        .filter(|&height| height == 1 || strip_turns(height) <= Span::MOST_TURNS);
    let least = heights.clone().map(tile_turns).min().unwrap_or(0);
    // Short strips repeat more work but keep more lanes busy. So the shortest is taken whose work
    // is at most twice the least, or on a software adapter an eighth more than the least.
    let tolerated = least + if is_software { least / 8 } else { least };
    let height = heights.find(|&height| tile_turns(height) <= tolerated).unwrap_or(1);
    let shape = CountShape { layers, colours, height: height as u32, words: 1, square: None };
    (shape, tile_turns(height))
}
