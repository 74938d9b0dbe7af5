// The last stage under a long range: turns the verdicts into the next cells and ages. One workgroup
// a tile.
//
// Supplied by the program: COLOURS, AGED, and the functions of dying.wgsl and countdown.wgsl.

@group(0) @binding(0) var jobs: texture_2d<u32>;
@group(0) @binding(1) var verdicts: texture_2d<u32>;
// For each job, `population | rows that changed << 16`, added to what is there.
@group(0) @binding(2) var<storage, read_write> totals: array<atomic<u32>>;
@group(0) @binding(3) var source: texture_2d<u32>;
@group(0) @binding(4) var destination: texture_storage_2d<rgba32uint, write>;

const LANES = 16u;

fn verdict_of(line: u32) -> vec4u {
    var cells: vec4u;
    for (var word = 0u; word < 4u; word++) { // unrolled
        cells[word] = item(verdicts, 4u * line + word).x;
    }
    return cells;
}

// Returns the row's part of the total.
fn settle_row(number: u32, job: Job, row: u32) -> u32 {
    var verdict = verdict_of(number * COLOURS * TILE + row);
    if COLOURS == 2u { // constant
        let even = vec4u(0x55555555u << (row % 2u));
        verdict = (verdict & even) | (verdict_of((number * COLOURS + 1u) * TILE + row) & ~even);
    }
    let edges = (vec4u(job.inside) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
    let inside =
        packed(cells_between(edges.x, edges.z)) & vec4u(mask_if(row >= edges.y && row < edges.w));
    let by_rule = texel_of_line(verdict) & inside;

    var cells: array<vec4u, PLANES>;
    for (var plane = 0u; plane < PLANES; plane++) { // unrolled
        cells[plane] = textureLoad(source, texel_of(job.slot * PLANES + plane, row), 0);
    }
    var changed = vec4u(0u);
    var occupied = vec4u(0u);
    for (var word = 0u; word < 4u; word++) { // unrolled
        var state: State;
        var live = cells[0][word];
        for (var plane = 0u; plane < PLANES; plane++) { // unrolled
            state[plane] = cells[plane][word];
            live &= state[plane] ^ mask_if(plane > 0u);
        }
        let next = next_state(state, live, by_rule[word]);
        for (var plane = 0u; plane < PLANES; plane++) { // unrolled
            cells[plane][word] = next[plane];
            changed[word] |= next[plane] ^ state[plane];
            occupied[word] |= next[plane];
        }
    }
    for (var plane = 0u; plane < PLANES; plane++) { // unrolled
        textureStore(destination, texel_of(job.slot * PLANES + plane, row), cells[plane]);
    }
    if AGED == 1u { // constant
        var noted: array<vec4u, AGE_PLANES>;
        for (var plane = 0u; plane < AGE_PLANES; plane++) { // unrolled
            noted[plane] = changed & vec4u(mask_if(((FRESH >> plane) & 1u) == 1u));
        }
        count_down(job.slot, row, 1u, noted, inside);
    }
    return count_bits(occupied) | (u32(any_bit(changed)) << 16u);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group_number(group);
    let job = job_of(item(jobs, number));
    if job.slot == 0u {
        return;
    }
    var total = 0u;
    var row = lane;
    loop {
        total += settle_row(number, job, row);
        row += LANES;
        if row >= TILE {
            break;
        }
    }
    atomicAdd(&totals[number], total);
}
