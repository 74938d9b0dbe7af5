// Advances tiles by up to 16 generations without touching memory in between. One workgroup a tile.
//
// The tile is loaded with a halo of 16 cells, as 160 windows of five words. Wrong cells start at
// the outside of the halo and spread one cell a generation, so the tile itself is still right after
// 16.
//
// Each of LANES invocations keeps a band of ROWS rows in registers. Loops marked `unrolled` are
// written out before compiling, because an array indexed at run time would live in memory.
// Conditions marked `constant` are settled then too, which spares the driver much dead code.
//
// Supplied by the program: LANES, ROWS, WALLS, AGED, KEEPS_LOADED, `advance` (step.wgsl or
// lookup.wgsl), and the functions of ages.wgsl.

struct Work {
    size: vec3u,
    jobs: u32,
}

@group(0) @binding(3) var<storage, read> work: array<Work>;
@group(0) @binding(4) var<storage, read> list: array<u32>;
@group(0) @binding(5) var source: texture_2d<u32>;
@group(0) @binding(6) var destination: texture_storage_2d<rgba32uint, write>;

// Bit `plane` of each cell's state.
var<private> band: array<array<Row, ROWS>, PLANES>;
// The same as it was loaded. Where registers are scarcer than loads, it is loaded again instead.
var<private> loaded: array<array<vec4u, ROWS>, PLANES>;
// The cells that are inside the grid.
var<private> inside_columns: Row;
var<private> inside_rows: array<u32, ROWS>;

fn load_band(slot: u32, lane: u32) {
    // A band reaches into two rows of tiles at most.
    let top = lane * ROWS + TILE - HALO;
    for (var plane = 0u; plane < PLANES; plane++) { // unrolled
        var upper: array<vec2u, 3>;
        var lower: array<vec2u, 3>;
        for (var i = 0u; i < 3u; i++) { // unrolled
            upper[i] = page_origin(links[slot].around[top / TILE * 3u + i] * PLANES + plane);
            lower[i] = page_origin(links[slot].around[(top + ROWS - 1u) / TILE * 3u + i] * PLANES
                + plane);
        }
        for (var row = 0u; row < ROWS; row++) { // unrolled
            let crossed = top % TILE + row >= TILE;
            let offset = row_offset((top + row) % TILE);
            let west = textureLoad(source, select(upper[0], lower[0], crossed) + offset, 0);
            let own = textureLoad(source, select(upper[1], lower[1], crossed) + offset, 0);
            let east = textureLoad(source, select(upper[2], lower[2], crossed) + offset, 0);
            band[plane][row] = windowed(west, own, east);
            if KEEPS_LOADED == 1u { // constant
                loaded[plane][row] = own;
            }
        }
    }
}

fn find_inside(slot: u32, lane: u32) {
    let edges = (vec4u(links[slot].inside) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
    inside_columns = cells_between(edges.x, edges.z);
    for (var row = 0u; row < ROWS; row++) { // unrolled
        inside_rows[row] = mask_if(lane * ROWS + row >= edges.y && lane * ROWS + row < edges.w);
    }
}

// Bits 0 to 2: whether these cells lie within reach of the west tile, exist at all, or reach the
// east.
fn reach_across(cells: vec4u) -> u32 {
    let west = any_bit(cells & packed(first_cells(HALO)));
    let east = any_bit(cells & ~packed(first_cells(TILE - HALO)));
    return u32(west) | (u32(any_bit(cells)) << 1u) | (u32(east) << 2u);
}

fn store_band(slot: u32, lane: u32) {
    // The columns that changed within reach of the tile above, at all, and within reach of the one
    // below.
    var changes: array<vec4u, 3>;
    var population = 0u;
    let columns = own_texel(inside_columns);
    for (var row = 0u; row < ROWS; row++) { // unrolled
        let y = lane * ROWS + row - HALO;
        let inside = columns & vec4u(inside_rows[row] & mask_if(y < TILE));
        var changed = vec4u(0u);
        var occupied = vec4u(0u);
        for (var plane = 0u; plane < PLANES; plane++) { // unrolled
            if KEEPS_LOADED == 0u { // constant
                loaded[plane][row] = textureLoad(source,
                    texel_of(links[slot].around[4] * PLANES + plane, y % TILE), 0);
            }
            let cells = own_texel(band[plane][row]) & inside;
            changed |= cells ^ (loaded[plane][row] & inside);
            occupied |= cells;
            if y < TILE {
                textureStore(destination, texel_of(slot * PLANES + plane, y), cells);
            }
        }
        changes[0] |= changed & vec4u(mask_if(y < HALO));
        changes[1] |= changed;
        changes[2] |= changed & vec4u(mask_if(y >= TILE - HALO));
        population += count_bits(occupied);
        if AGED == 1u { // constant
            store_ages(slot, row, y, inside);
        }
    }
    let reach = reach_across(changes[0]) | (reach_across(changes[1]) << 3u)
        | (reach_across(changes[2]) << 6u);
    atomicOr(&status[slot].changes[this_pass.side], reach);
    atomicAdd(&status[slot].population, population);
}

fn step_tile(group: vec3u, lane: u32) {
    let job = this_pass.first_job + group.y * this_pass.columns + group.x;
    if job >= work[this_pass.entry].jobs {
        return;
    }
    let slot = list[job];
    if slot >= ASLEEP {
        return;
    }
    load_band(slot, lane);
    if WALLS == 1u { // constant
        find_inside(slot, lane);
    }
    for (var generation = 0u; generation < this_pass.generations; generation++) {
        advance(lane, generation);
    }
    if WALLS == 0u { // constant
        find_inside(slot, lane);
    }
    store_band(slot, lane);
}
