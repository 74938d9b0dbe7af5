// The second stage under a long range: counts each cell's neighbours in the sheets, and says
// whether it lives.
//
// An invocation takes 32 cells side by side down HEIGHT rows. A neighbourhood is a list of *spans*,
// each a piece of one row. Only the first row is counted whole; after that, only the spans that
// come and go.
//
// Supplied by the program: LAYERS, HEIGHT, and COLOURS: 2 if the cells of a checkerboard's two
// colours have different neighbourhoods, else 1.

// Cells `first` to `last` of the line that lies `line` lines away.
struct Span {
    line: i32,
    first: i32,
    last: i32,
    weight: i32,
}

// Ranges, each a first and one past the last: of the jobs; of the intervals for birth and for
// survival; and for each colour, of all its spans and of those that come and go.
@group(0) @binding(0) var ranges: texture_2d<u32>;
@group(0) @binding(1) var spans: texture_storage_2d<rgba32uint, read>;
// The least count of each, and how many more there are.
@group(0) @binding(2) var intervals: texture_2d<u32>;
@group(0) @binding(3) var jobs: texture_2d<u32>;
@group(0) @binding(4) var sheets: texture_2d<u32>;
// For each job and colour, the lines of the cells that the rule would have live.
@group(0) @binding(5) var verdicts: texture_storage_2d<r32uint, write>;

const STRIPS = 4u * TILE / HEIGHT;

var<private> counts: array<i32, 32>;

// Counts the span for the cell before the 32, and then slides it along them.
fn add_span(own: i32, stride: i32, span: Span) {
    let tail = u32(span.first - 1) % 32u;
    let head = u32(span.last) % 32u;
    var at = own + span.line * stride + ((span.first - 1) >> 5u);
    let last = own + span.line * stride + (span.last >> 5u);
    var word = item(sheets, u32(at)).x;
    var sum = -i32(countOneBits(word & ((1u << tail) - 1u)));
    var leaving = 0u;
    var entering = 0u;
    let first = at;
    loop {
        let next = item(sheets, u32(at + 1)).x;
        leaving = select(leaving, funnel(word, next, tail), at == first);
        entering = funnel(word, next, head);
        sum += i32(countOneBits(word & select(~0u, (1u << head) - 1u, at == last)));
        word = next;
        at++;
        if at > last {
            break;
        }
    }
    for (var cell = 0u; cell < 32u; cell++) { // unrolled
        sum += i32((entering >> cell) & 1u) - i32((leaving >> cell) & 1u);
        counts[cell] += sum * span.weight;
    }
}

fn within(range: vec2u) -> u32 {
    var cells = 0u;
    for (var i = range.x; i < range.y; i++) {
        let interval = item(intervals, i);
        for (var cell = 0u; cell < 32u; cell++) { // unrolled
            cells |= select(0u, 1u << cell, u32(counts[cell]) - interval.x <= interval.y);
        }
    }
    return cells;
}

@compute @workgroup_size(COUNT_LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let task = group_number(group) * COUNT_LANES + lane;
    let own_jobs = item(ranges, 0u);
    let number = own_jobs.x + task / (STRIPS * COLOURS);
    if number >= own_jobs.y {
        return;
    }
    let job = job_of(item(jobs, number));
    let colour = task / STRIPS % COLOURS;
    let word = task % 4u;
    let top = task % STRIPS / 4u * HEIGHT;
    let conditions = item(ranges, 1u);
    let own_spans = item(ranges, 2u + colour);
    for (var row = top; row < top + HEIGHT; row++) {
        let own = job.corner + row * LAYERS * job.stride + word;
        let range = select(own_spans.zw, own_spans.xy, row == top);
        for (var i = range.x; i < range.y; i++) {
            let span = vec4i(textureLoad(spans, place_in_list(i)));
            add_span(i32(own), i32(job.stride), Span(span.x, span.y, span.z, span.w));
        }
        let live = item(sheets, own).x;
        let lives = (within(conditions.xy) & ~live) | (within(conditions.zw) & live);
        textureStore(verdicts,
            place_in_list(((number * COLOURS + colour) * TILE + row) * 4u + word), vec4u(lives));
    }
}
