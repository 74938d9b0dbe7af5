// Takes the place of count.wgsl for the square neighbourhood that most long-range rules have. With
// everything known when it is compiled it is several times as fast.
//
// An invocation takes WORDS x 32 cells side by side down HEIGHT rows. With each step down, one row
// of the square comes and one goes, whatever the range.
//
// Supplied by the program: RANGE, WORDS, HEIGHT, MARGIN (the words beyond each end that the range
// reaches), SEEN (all the words), and `lives`, which tells whether a count gives birth and whether
// it gives survival. A count includes the cell itself.

// As in count.wgsl. The third word of the first item is the parity of the generation.
@group(0) @binding(0) var ranges: texture_2d<u32>;
@group(0) @binding(1) var jobs: texture_2d<u32>;
@group(0) @binding(2) var sheets: texture_2d<u32>;
@group(0) @binding(3) var verdicts: texture_storage_2d<r32uint, write>;

const ACROSS = 4u / WORDS;
const STRIPS = ACROSS * TILE / HEIGHT;
// The bits of the words seen at which the square of the cell before the first starts and ends.
const TAIL = 32u * MARGIN - RANGE - 1u;
const HEAD = 32u * MARGIN + RANGE;
// The lowest of each four bits.
const FOURTHS = 0x11111111u;

// One row's part in the counts: in that of the cell before the first, and what each cell then gains
// and loses.
struct Slide {
    start: u32,
    gains: array<u32, WORDS>,
    losses: array<u32, WORDS>,
}

var<private> counts: array<array<u32, 32>, WORDS>;

// The bits of the word that starts at `first` which come before `end`.
fn before(first: u32, end: u32) -> u32 {
    let bits = clamp(end, first, first + 32u) - first;
    return select((1u << (bits % 32u)) - 1u, ~0u, bits == 32u);
}

fn slide(own: u32) -> Slide {
    var words: array<u32, SEEN>;
    var row: Slide;
    for (var i = 0u; i < SEEN; i++) { // unrolled
        words[i] = item(sheets, own + i - MARGIN).x;
        row.start += countOneBits(words[i] & before(32u * i, HEAD) & ~before(32u * i, TAIL));
    }
    for (var i = 0u; i < WORDS; i++) { // unrolled
        row.gains[i] = funnel(words[HEAD / 32u + i], words[HEAD / 32u + i + 1u], HEAD % 32u);
        row.losses[i] = funnel(words[TAIL / 32u + i], words[TAIL / 32u + i + 1u], TAIL % 32u);
    }
    return row;
}

fn exchange(coming: Slide, going: Slide) {
    var change = coming.start - going.start;
    for (var i = 0u; i < WORDS; i++) { // unrolled
        // For every fourth cell, 2 more than how its change differs from that of the cell before.
        var steps: array<u32, 4>;
        for (var k = 0u; k < 4u; k++) { // unrolled
            let up = ((coming.gains[i] >> k) & FOURTHS) + ((going.losses[i] >> k) & FOURTHS);
            steps[k] = up + ((~coming.losses[i] >> k) & FOURTHS)
                + ((~going.gains[i] >> k) & FOURTHS);
        }
        for (var cell = 0u; cell < 32u; cell++) { // unrolled
            change += ((steps[cell % 4u] >> (cell & 28u)) & 15u) - 2u;
            counts[i][cell] += change;
        }
    }
}

@compute @workgroup_size(COUNT_LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let task = group_number(group) * COUNT_LANES + lane;
    let request = item(ranges, 0u);
    let number = request.x + task / STRIPS;
    if number >= request.y {
        return;
    }
    let job = job_of(item(jobs, number));
    let first_word = task % ACROSS * WORDS;
    let top = task % STRIPS / ACROSS * HEIGHT;
    let reach = RANGE * job.stride;
    let start = job.corner + top * job.stride + first_word;
    for (var row = 0u; row <= 2u * RANGE; row++) {
        exchange(slide(start + row * job.stride - reach), Slide());
    }
    for (var row = 0u; row < HEIGHT; row++) {
        let own = start + row * job.stride;
        for (var i = 0u; i < WORDS; i++) { // unrolled
            var by_rule = vec2u(0u);
            for (var cell = 0u; cell < 32u; cell++) { // unrolled
                by_rule |= select(vec2u(0u), vec2u(1u << cell),
                    lives(counts[i][cell], request.z == 1u));
            }
            let live = item(sheets, own + i).x;
            let at = (number * TILE + top + row) * 4u + first_word + i;
            textureStore(verdicts, place_in_list(at),
                vec4u((by_rule.x & ~live) | (by_rule.y & live)));
        }
        exchange(slide(own + reach + job.stride), slide(own - reach));
    }
}
