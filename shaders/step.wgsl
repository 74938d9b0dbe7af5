// Advances tiles by up to 16 generations without touching memory in between. One workgroup a tile.
//
// The tile is loaded with a halo of 16 cells, as 160 rows of five words. The fifth word holds both
// side halos, so a row is a ring:
//
//     ... | word 0 | word 1 | word 2 | word 3 | east halo : west halo | word 0 ...
//
// Wrong cells start where the two halos meet, and above the first row and below the last. They
// spread one cell a generation, so the tile itself is still right after 16.
//
// Each of LANES invocations keeps a band of ROWS rows in registers. Loops marked `unrolled` are
// written out before compiling, because an array indexed at run time would live in memory.
// Conditions marked `constant` are settled then too, which spares the driver much dead code.
//
// Supplied by the program: LANES, ROWS, WALLS, MIRRORED, AGED, DYING, LAST_STATE, `next_live` (the
// rule), `rows_beside` (entry_*.wgsl), and `note_change` and `store_ages` (ages.wgsl).

struct Work {
    size: vec3u,
    jobs: u32,
}

@group(0) @binding(3) var<storage, read> work: array<Work>;
@group(0) @binding(4) var<storage, read> list: array<u32>;
@group(0) @binding(5) var source: texture_2d<u32>;
@group(0) @binding(6) var destination: texture_storage_2d<rgba32uint, write>;

alias Row = array<u32, 5>;

// Bit `plane` of each cell's state.
var<private> band: array<array<Row, ROWS>, PLANES>;
var<private> loaded: array<array<vec4u, ROWS>, PLANES>;
// The cells in state 1: the band's rows, with one more above and one below.
var<private> live: array<Row, ROWS + 2u>;
// The cells that are inside the grid.
var<private> inside_columns: Row;
var<private> inside_rows: array<u32, ROWS>;

fn ring(words: vec4u, east: u32, west: u32) -> Row {
    return Row(words.x, words.y, words.z, words.w, (east & 0xffffu) | (west & 0xffff0000u));
}

fn tile_words(row: Row) -> vec4u {
    return vec4u(row[0], row[1], row[2], row[3]);
}

fn load_band(slot: u32, lane: u32) {
    // A band reaches into two rows of tiles at most.
    let top = lane * ROWS + TILE - HALO;
    for (var plane = 0u; plane < PLANES; plane++) { // unrolled
        var upper: array<vec2u, 3>;
        var lower: array<vec2u, 3>;
        for (var i = 0u; i < 3u; i++) { // unrolled
            upper[i] = page_origin(links[slot].around[top / TILE * 3u + i] * PLANES + plane);
            lower[i] = page_origin(links[slot].around[(top + ROWS - 1u) / TILE * 3u + i] * PLANES + plane);
        }
        for (var row = 0u; row < ROWS; row++) { // unrolled
            let crossed = top % TILE + row >= TILE;
            let offset = row_offset((top + row) % TILE);
            let west = textureLoad(source, select(upper[0], lower[0], crossed) + offset, 0);
            let own = textureLoad(source, select(upper[1], lower[1], crossed) + offset, 0);
            let east = textureLoad(source, select(upper[2], lower[2], crossed) + offset, 0);
            band[plane][row] = ring(own, east.x, west.w);
            loaded[plane][row] = own;
        }
    }
}

fn find_inside(slot: u32, lane: u32) {
    let edges = vec4i((vec4u(links[slot].inside) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu)) - i32(HALO);
    let east = first_columns(edges.z - i32(TILE));
    let west = ~first_columns(edges.x + i32(TILE));
    inside_columns = ring(first_columns(edges.z) & ~first_columns(edges.x), east.x, west.w);
    for (var row = 0u; row < ROWS; row++) { // unrolled
        let y = i32(lane * ROWS + row) - i32(HALO);
        inside_rows[row] = mask_if(y >= edges.y && y < edges.w);
    }
}

// The west neighbours of a word's cells, the cells themselves, and their east neighbours.
fn trio(before: u32, word: u32, after: u32) -> vec3u {
    return vec3u((word << 1u) | (before >> 31u), word, (word >> 1u) | (after << 31u));
}

alias State = array<u32, PLANES>;

// Under a Generations rule a cell that is neither dead nor staying live counts up, then dies.
fn next_state(state: State, was_live: u32, by_rule: u32) -> State {
    var next: State;
    var occupied = 0u;
    var last = ~0u;
    for (var plane = 0u; plane < PLANES; plane++) { // unrolled
        occupied |= state[plane];
        last &= state[plane] | mask_if(((LAST_STATE >> plane) & 1u) == 0u);
    }
    let now_live = by_rule & (was_live | ~occupied);
    let counting = occupied & ~last & ~now_live;
    var carry = ~0u;
    for (var plane = 0u; plane < PLANES; plane++) { // unrolled
        next[plane] = (state[plane] ^ carry) & counting;
        carry &= state[plane];
    }
    next[0] |= now_live;
    return next;
}

fn advance(lane: u32, generation: u32) {
    for (var row = 0u; row < ROWS; row++) { // unrolled
        for (var word = 0u; word < 5u; word++) { // unrolled
            live[row + 1u][word] = band[0][row][word];
            for (var plane = 1u; plane < PLANES; plane++) { // unrolled
                live[row + 1u][word] &= ~band[plane][row][word];
            }
        }
    }
    let beside = rows_beside(lane, live[1], live[ROWS]);
    live[0] = beside[0];
    live[ROWS + 1u] = beside[1];

    let odd = mask_if(((this_pass.phase + generation) & 1u) == 1u);
    // Going down one column of words at a time keeps the sums that rows share in registers.
    for (var word = 0u; word < 5u; word++) { // unrolled
        var trios: array<vec3u, ROWS + 2u>;
        for (var row = 0u; row < 2u; row++) { // unrolled
            trios[row] = trio(live[row][(word + 4u) % 5u], live[row][word], live[row][(word + 1u) % 5u]);
        }
        for (var row = 0u; row < ROWS; row++) { // unrolled
            const below = row + 2u;
            trios[below] = trio(live[below][(word + 4u) % 5u], live[below][word], live[below][(word + 1u) % 5u]);
            // The rule adds its last two rows first. Turning every other row upside down, where the
            // rule cannot tell, lets a pair of rows share that sum.
            const turn = 2u * MIRRORED * (row % 2u);
            var by_rule = next_live(trios[row + turn], trios[row + 1u], trios[below - turn], odd);
            if WALLS == 1u { // constant
                by_rule &= inside_columns[word] & inside_rows[row];
            }
            if DYING == 0u { // constant
                band[0][row][word] = by_rule;
                if AGED == 1u { // constant
                    note_change(row, word, by_rule ^ trios[row + 1u].y, generation);
                }
            }
            if DYING == 1u { // constant
                var state: State;
                for (var plane = 0u; plane < PLANES; plane++) { // unrolled
                    state[plane] = band[plane][row][word];
                }
                let next = next_state(state, trios[row + 1u].y, by_rule);
                var changed = 0u;
                for (var plane = 0u; plane < PLANES; plane++) { // unrolled
                    changed |= next[plane] ^ state[plane];
                    band[plane][row][word] = next[plane];
                }
                if AGED == 1u { // constant
                    note_change(row, word, changed, generation);
                }
            }
        }
    }
}

// Bits 0 to 2: whether these cells lie within reach of the west tile, exist at all, or reach the east.
fn reach_across(cells: vec4u) -> u32 {
    return u32((cells.x & 0xffffu) != 0u) | (u32(any_bit(cells)) << 1u) | (u32((cells.w >> 16u) != 0u) << 2u);
}

fn store_band(slot: u32, lane: u32) {
    var changes = 0u;
    var population = 0u;
    for (var row = 0u; row < ROWS; row++) { // unrolled
        let y = lane * ROWS + row - HALO;
        let inside = tile_words(inside_columns) & vec4u(inside_rows[row] & mask_if(y < TILE));
        var changed = vec4u(0u);
        var occupied = vec4u(0u);
        for (var plane = 0u; plane < PLANES; plane++) { // unrolled
            let cells = tile_words(band[plane][row]) & inside;
            changed |= cells ^ (loaded[plane][row] & inside);
            occupied |= cells;
            if y < TILE {
                textureStore(destination, texel_of(slot * PLANES + plane, y), cells);
            }
        }
        changes |= reach_across(changed) * (u32(y < HALO) | 8u | (u32(y >= TILE - HALO) << 6u));
        population += count_bits(occupied);
        if AGED == 1u { // constant
            store_ages(slot, row, y, inside);
        }
    }
    atomicOr(&status[slot].changes[this_pass.side], changes);
    atomicAdd(&status[slot].population, population);
}

fn step_tile(group: vec3u, lane: u32) {
    let job = this_pass.first_job + group.y * this_pass.columns + group.x;
    if job >= work[this_pass.entry].jobs {
        return;
    }
    let slot = list[job];
    load_band(slot, lane);
    find_inside(slot, lane);
    for (var generation = 0u; generation < this_pass.generations; generation++) {
        advance(lane, generation);
    }
    store_band(slot, lane);
}
