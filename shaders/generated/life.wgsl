// The step shader for B3/S23, exactly as src/gpu/shader.rs assembles it.
// It is here to be read. Edit its parts in shaders/, and see CONTRIBUTING.md.

const TILE = 128u;
const HALO = 16u;
const ATLAS_COLUMNS = 511u;
const LIST_COLUMNS = 8192u;
const PLANES = 1u;
const AGE_PLANES = 5u;
const FRESH = 25u;
const LANES = 32u;
const ROWS = 5u;
const KEEPS_LOADED = 0u;
const AGED = 0u;
const WALLS = 0u;
const ALWAYS_FITS = 0u;
const WITH_BESIDE = 7u;
const LAST_STATE = 1u;
const FLIPS_ACROSS = 1u;
const FLIPS_DOWN = 1u;
const MANY_STATES = 0u;
const HISTORY = 0u;
// Where cells and ages lie on the GPU. Every compute stage starts with these definitions.
//
// A tile is 128 x 128 cells. One of its rows is one rgba32uint texel, packed as strands.wgsl
// describes. The 128 texels of one bit plane form a page, 16 wide and 8 high.
//
// Supplied by the program: TILE, HALO, ATLAS_COLUMNS, PLANES, AGE_PLANES, FRESH.

// What the CPU says about a slot.
struct Links {
    // The slots of the 3 x 3 tiles round this one, in reading order. Slot 0 is always empty.
    around: array<u32, 9>,
    // The grid's left, top, right + 1 and bottom + 1, a byte each, counted from the halo's corner.
    inside: u32,
    // Whether the schedule may pick this slot. Free slots and seam tiles are not picked.
    scheduled: u32,
}

// The texel that holds a row of a page. Cell pages are `slot * PLANES + plane`; age pages are
// `slot`.
fn page_origin(page: u32) -> vec2u {
    return vec2u(page % ATLAS_COLUMNS * 16u, page / ATLAS_COLUMNS * 8u);
}

fn row_offset(row: u32) -> vec2u {
    return vec2u(row & 15u, row >> 4u);
}

fn texel_of(page: u32, row: u32) -> vec2u {
    return page_origin(page) + row_offset(row);
}

// All ones if the condition holds, else zero.
fn mask_if(condition: bool) -> u32 {
    return select(0u, ~0u, condition);
}

fn any_bit(words: vec4u) -> bool {
    return (words.x | words.y | words.z | words.w) != 0u;
}

fn count_bits(words: vec4u) -> u32 {
    let counts = countOneBits(words);
    return counts.x + counts.y + counts.z + counts.w;
}
// How the cells of a row are dealt out to words.
//
// A row is five *strands*. Cell 5b + k is bit b of strand k, so a cell's neighbours are the same
// bit of the strands beside its own, and only the first and the last strand ever need a shift:
//
//     strand 0:   0   5  10  15 ...
//     strand 1:   1   6  11  16 ...
//        ...
//     strand 4:   4   9  14  19 ...
//
// A *window* is a tile's row with its halos: 160 cells, which fill the five words. A texel holds
// only the tile's own 128, as strands 0 to 3 with strand 4 cut up into their spare top bits.

// Safari miscompiles a constructor that is called by an alias, so rows are built by their full type.
alias Row = array<u32, 5>;

const OWN_BITS = vec4u(26u, 26u, 26u, 25u);
const OWN_MASKS = (vec4u(1u) << OWN_BITS) - 1u;
// Where each word's piece of strand 4 starts in that strand.
const PIECES = vec4u(0u, 6u, 12u, 18u);

fn strands(texel: vec4u) -> Row {
    let own = texel & OWN_MASKS;
    let pieces = (texel >> OWN_BITS) << PIECES;
    return array<u32, 5>(own.x, own.y, own.z, own.w, pieces.x | pieces.y | pieces.z | pieces.w);
}

// Cells from 128 on are dropped.
fn packed(row: Row) -> vec4u {
    return (vec4u(row[0], row[1], row[2], row[3]) & OWN_MASKS)
        | ((vec4u(row[4]) >> PIECES) << OWN_BITS);
}

// A row's words with one more at each end, so that word k has its neighbours in k and k + 2.
fn ringed(row: Row) -> array<u32, 7> {
    return array<u32, 7>(row[4] << 1u, row[0], row[1], row[2], row[3], row[4], row[0] >> 1u);
}

// The column of the cell at one bit of each of a texel's words.
fn columns_at(bit: u32) -> vec4u {
    return select(5u * (PIECES + bit - OWN_BITS) + 4u, 5u * bit + vec4u(0u, 1u, 2u, 3u),
        vec4u(bit) < OWN_BITS);
}

// The cells before `count`, which is at most 160.
fn first_cells(count: u32) -> Row {
    var row: Row;
{ const k = 0u;
        let bits = (count + 4u - k) / 5u;
        row[k] = select((1u << bits) - 1u, ~0u, bits == 32u);
}
{ const k = 1u;
        let bits = (count + 4u - k) / 5u;
        row[k] = select((1u << bits) - 1u, ~0u, bits == 32u);
}
{ const k = 2u;
        let bits = (count + 4u - k) / 5u;
        row[k] = select((1u << bits) - 1u, ~0u, bits == 32u);
}
{ const k = 3u;
        let bits = (count + 4u - k) / 5u;
        row[k] = select((1u << bits) - 1u, ~0u, bits == 32u);
}
{ const k = 4u;
        let bits = (count + 4u - k) / 5u;
        row[k] = select((1u << bits) - 1u, ~0u, bits == 32u);
}
    return row;
}

fn cells_between(first: u32, end: u32) -> Row {
    let before = first_cells(first);
    var row = first_cells(end);
{ const k = 0u;
        row[k] &= ~before[k];
}
{ const k = 1u;
        row[k] &= ~before[k];
}
{ const k = 2u;
        row[k] &= ~before[k];
}
{ const k = 3u;
        row[k] &= ~before[k];
}
{ const k = 4u;
        row[k] &= ~before[k];
}
    return row;
}

// The three rows are moved by -112, 16 and 144 cells.
fn windowed(west_texel: vec4u, middle_texel: vec4u, east_texel: vec4u) -> Row {
    let west = strands(west_texel);
    let own = strands(middle_texel);
    let east = strands(east_texel);
    return array<u32, 5>(
        (west[2] >> 22u) | (own[4] << 4u) | (east[1] << 29u),
        (west[3] >> 22u) | (own[0] << 3u) | (east[2] << 29u),
        (west[4] >> 22u) | (own[1] << 3u) | (east[3] << 29u),
        (west[0] >> 23u) | (own[2] << 3u) | (east[4] << 29u),
        (west[1] >> 23u) | (own[3] << 3u) | (east[0] << 28u),
    );
}

// The tile's own cells of a window.
fn own_texel(window: Row) -> vec4u {
    return packed(array<u32, 5>(window[1] >> 3u, window[2] >> 3u, window[3] >> 3u,
        window[4] >> 3u,
        window[0] >> 4u));
}
// What the schedule and the step know about the pass that they belong to.

struct Pass {
    generations: u32,
    // The parity of the first generation, for rules that alternate.
    phase: u32,
    // Which of a tile's two change masks this pass writes. The other is the last pass's.
    side: u32,
    wake_all: u32,
    aged: u32,
    slots: u32,
    // This pass's entry in the work buffer.
    entry: u32,
    // Where in the list this dispatch starts, when a long pass is split.
    first_job: u32,
    // Workgroups in a row of the dispatch.
    columns: u32,
}

// What the GPU says about a slot.
struct Status {
    // Bit i is set if the tile changed close enough to affect tile i of `Links.around`.
    changes: array<atomic<u32>, 2>,
    population: atomic<u32>,
    // Generations that the tile must still run with ages before they repeat as its cells do.
    undrained: u32,
    // What report.wgsl last told the CPU.
    reported: u32,
}

// Added to a seam tile's entry in the list while it has nothing to do.
const ASLEEP = 0x80000000u;

@group(0) @binding(0) var<uniform> this_pass: Pass;
@group(0) @binding(1) var<storage, read> links: array<Links>;
@group(0) @binding(2) var<storage, read_write> status: array<Status>;

// Readies a slot's status for a pass that will run it.
fn enrol(slot: u32, disturbed: bool) {
    let undrained = select(status[slot].undrained, FRESH, disturbed);
    status[slot].undrained = undrained - min(undrained, this_pass.aged * this_pass.generations);
    atomicStore(&status[slot].population, 0u);
}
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
{ const plane = 0u;
        var upper: array<vec2u, 3>;
        var lower: array<vec2u, 3>;
{ const i = 0u;
            upper[i] = page_origin(links[slot].around[top / TILE * 3u + i] * PLANES + plane);
            lower[i] = page_origin(links[slot].around[(top + ROWS - 1u) / TILE * 3u + i] * PLANES
                + plane);
}
{ const i = 1u;
            upper[i] = page_origin(links[slot].around[top / TILE * 3u + i] * PLANES + plane);
            lower[i] = page_origin(links[slot].around[(top + ROWS - 1u) / TILE * 3u + i] * PLANES
                + plane);
}
{ const i = 2u;
            upper[i] = page_origin(links[slot].around[top / TILE * 3u + i] * PLANES + plane);
            lower[i] = page_origin(links[slot].around[(top + ROWS - 1u) / TILE * 3u + i] * PLANES
                + plane);
}
{ const row = 0u;
            let crossed = top % TILE + row >= TILE;
            let offset = row_offset((top + row) % TILE);
            let west = textureLoad(source, select(upper[0], lower[0], crossed) + offset, 0);
            let own = textureLoad(source, select(upper[1], lower[1], crossed) + offset, 0);
            let east = textureLoad(source, select(upper[2], lower[2], crossed) + offset, 0);
            band[plane][row] = windowed(west, own, east);
}
{ const row = 1u;
            let crossed = top % TILE + row >= TILE;
            let offset = row_offset((top + row) % TILE);
            let west = textureLoad(source, select(upper[0], lower[0], crossed) + offset, 0);
            let own = textureLoad(source, select(upper[1], lower[1], crossed) + offset, 0);
            let east = textureLoad(source, select(upper[2], lower[2], crossed) + offset, 0);
            band[plane][row] = windowed(west, own, east);
}
{ const row = 2u;
            let crossed = top % TILE + row >= TILE;
            let offset = row_offset((top + row) % TILE);
            let west = textureLoad(source, select(upper[0], lower[0], crossed) + offset, 0);
            let own = textureLoad(source, select(upper[1], lower[1], crossed) + offset, 0);
            let east = textureLoad(source, select(upper[2], lower[2], crossed) + offset, 0);
            band[plane][row] = windowed(west, own, east);
}
{ const row = 3u;
            let crossed = top % TILE + row >= TILE;
            let offset = row_offset((top + row) % TILE);
            let west = textureLoad(source, select(upper[0], lower[0], crossed) + offset, 0);
            let own = textureLoad(source, select(upper[1], lower[1], crossed) + offset, 0);
            let east = textureLoad(source, select(upper[2], lower[2], crossed) + offset, 0);
            band[plane][row] = windowed(west, own, east);
}
{ const row = 4u;
            let crossed = top % TILE + row >= TILE;
            let offset = row_offset((top + row) % TILE);
            let west = textureLoad(source, select(upper[0], lower[0], crossed) + offset, 0);
            let own = textureLoad(source, select(upper[1], lower[1], crossed) + offset, 0);
            let east = textureLoad(source, select(upper[2], lower[2], crossed) + offset, 0);
            band[plane][row] = windowed(west, own, east);
}
}
}

fn find_inside(slot: u32, lane: u32) {
    let edges = (vec4u(links[slot].inside) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
    inside_columns = cells_between(edges.x, edges.z);
{ const row = 0u;
        inside_rows[row] = mask_if(lane * ROWS + row >= edges.y && lane * ROWS + row < edges.w);
}
{ const row = 1u;
        inside_rows[row] = mask_if(lane * ROWS + row >= edges.y && lane * ROWS + row < edges.w);
}
{ const row = 2u;
        inside_rows[row] = mask_if(lane * ROWS + row >= edges.y && lane * ROWS + row < edges.w);
}
{ const row = 3u;
        inside_rows[row] = mask_if(lane * ROWS + row >= edges.y && lane * ROWS + row < edges.w);
}
{ const row = 4u;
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
{ const row = 0u;
        let y = lane * ROWS + row - HALO;
        let inside = columns & vec4u(inside_rows[row] & mask_if(y < TILE));
        var changed = vec4u(0u);
        var occupied = vec4u(0u);
{ const plane = 0u;
{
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
}
{ const row = 1u;
        let y = lane * ROWS + row - HALO;
        let inside = columns & vec4u(inside_rows[row] & mask_if(y < TILE));
        var changed = vec4u(0u);
        var occupied = vec4u(0u);
{ const plane = 0u;
{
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
}
{ const row = 2u;
        let y = lane * ROWS + row - HALO;
        let inside = columns & vec4u(inside_rows[row] & mask_if(y < TILE));
        var changed = vec4u(0u);
        var occupied = vec4u(0u);
{ const plane = 0u;
{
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
}
{ const row = 3u;
        let y = lane * ROWS + row - HALO;
        let inside = columns & vec4u(inside_rows[row] & mask_if(y < TILE));
        var changed = vec4u(0u);
        var occupied = vec4u(0u);
{ const plane = 0u;
{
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
}
{ const row = 4u;
        let y = lane * ROWS + row - HALO;
        let inside = columns & vec4u(inside_rows[row] & mask_if(y < TILE));
        var changed = vec4u(0u);
        var occupied = vec4u(0u);
{ const plane = 0u;
{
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
    for (var generation = 0u; generation < this_pass.generations; generation++) {
        advance(lane, generation);
    }
{
        find_inside(slot, lane);
}
    store_band(slot, lane);
}
fn next_live(above: vec3u, own: vec3u, below: vec3u, odd: u32) -> u32 {
    let g11 = above.y ^ above.z;
    let g12 = above.y & above.z;
    let g13 = g11 & above.x;
    let g14 = g11 ^ above.x;
    let g15 = g12 | g13;
    let g16 = own.y ^ own.z;
    let g17 = own.y & own.z;
    let g18 = g16 & own.x;
    let g19 = g16 ^ own.x;
    let g20 = g17 | g18;
    let g21 = below.y ^ below.z;
    let g22 = below.y & below.z;
    let g23 = g21 & below.x;
    let g24 = g21 ^ below.x;
    let g25 = g22 | g23;
    let g26 = g19 ^ g24;
    let g27 = g20 ^ g25;
    let g28 = g20 & g25;
    let g29 = g24 ^ g27;
    let g30 = g14 ^ g19;
    let g31 = g30 ^ g24;
    let g32 = g30 | g26;
    let g33 = g31 | own.y;
    let g34 = g27 ^ g15;
    let g35 = g34 ^ g32;
    let g36 = g33 & ~g35;
    let g37 = g29 | g32;
    let g38 = g28 ^ g37;
    let g39 = g36 & g38;
    return g39;
}
// The states of a Generations rule, 32 cells at a time.
//
// Supplied by the program: LAST_STATE.

alias State = array<u32, PLANES>;

// A cell that is neither dead nor staying live counts up, then dies.
fn next_state(state: State, was_live: u32, by_rule: u32) -> State {
    var next: State;
    var occupied = 0u;
    var last = ~0u;
{ const plane = 0u;
        occupied |= state[plane];
        last &= state[plane] | mask_if(((LAST_STATE >> plane) & 1u) == 0u);
}
    let now_live = by_rule & (was_live | ~occupied);
    let counting = occupied & ~last & ~now_live;
    var carry = ~0u;
{ const plane = 0u;
        next[plane] = (state[plane] ^ carry) & counting;
        carry &= state[plane];
}
    next[0] |= now_live;
    return next;
}
// One generation of a band (band.wgsl) under a rule that is a circuit, as Life is. Each gate works
// on 32 cells.
//
// The `@compute` entry points are in entry_portable.wgsl and entry_subgroup.wgsl, and
// src/gpu/shader.rs appends one of them. Its `main` calls `step_tile` (band.wgsl), which calls
// `advance` below for each generation.
//
// Supplied by the program: WITH_BESIDE, FLIPS_DOWN, FLIPS_ACROSS, MANY_STATES, HISTORY, `next_live`
// (the rule), `next_state` (dying.wgsl or history.wgsl) and `rows_beside` (entry_*.wgsl).

// The live cells: the band's rows, with one more above and one below.
var<private> live: array<Row, ROWS + 2u>;

fn advance(lane: u32, generation: u32) {
{ const row = 0u;
        live[row + 1u] = band[0][row];
        // Under History every odd state is live, and under any other rule only state 1.
{
}
}
{ const row = 1u;
        live[row + 1u] = band[0][row];
        // Under History every odd state is live, and under any other rule only state 1.
{
}
}
{ const row = 2u;
        live[row + 1u] = band[0][row];
        // Under History every odd state is live, and under any other rule only state 1.
{
}
}
{ const row = 3u;
        live[row + 1u] = band[0][row];
        // Under History every odd state is live, and under any other rule only state 1.
{
}
}
{ const row = 4u;
        live[row + 1u] = band[0][row];
        // Under History every odd state is live, and under any other rule only state 1.
{
}
}
    let beside = rows_beside(lane, live[1], live[ROWS]);
    live[0] = beside[0];
    live[ROWS + 1u] = beside[1];
    let odd = mask_if(((this_pass.phase + generation) & 1u) == 1u);

    // Each word's west neighbours, itself and its east neighbours. The rule adds the last two of a
    // trio first, and its last two rows first. Where it cannot tell, every other trio and every
    // other row is turned round, so that a pair of words shares the one sum and a pair of rows the
    // other.
    var trios: array<array<vec3u, 5>, ROWS + 2u>;
{ const row = 0u;
        let ring = ringed(live[row]);
{ const word = 0u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 1u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 2u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 3u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 4u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
}
{ const row = 1u;
        let ring = ringed(live[row]);
{ const word = 0u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 1u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 2u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 3u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 4u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
}
{ const row = 2u;
        let ring = ringed(live[row]);
{ const word = 0u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 1u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 2u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 3u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 4u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
}
{ const row = 3u;
        let ring = ringed(live[row]);
{ const word = 0u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 1u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 2u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 3u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 4u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
}
{ const row = 4u;
        let ring = ringed(live[row]);
{ const word = 0u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 1u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 2u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 3u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 4u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
}
{ const row = 5u;
        let ring = ringed(live[row]);
{ const word = 0u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 1u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 2u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 3u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 4u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
}
{ const row = 6u;
        let ring = ringed(live[row]);
{ const word = 0u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 1u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 2u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 3u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
{ const word = 4u;
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
}
}
{ const word = 0u;
{ const row = 0u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 1u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 2u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 3u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 4u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
}
{ const word = 1u;
{ const row = 0u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 1u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 2u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 3u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 4u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
}
{ const word = 2u;
{ const row = 0u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 1u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 2u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 3u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 4u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
}
{ const word = 3u;
{ const row = 0u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 1u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 2u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 3u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 4u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
}
{ const word = 4u;
{ const row = 0u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 1u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 2u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 3u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
{ const row = 4u;
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
{
                band[0][row][word] = by_rule;
}
}
}
}
// Bands swap their outer rows through workgroup memory, which every adapter has.

var<workgroup> top_rows: array<Row, LANES>;
var<workgroup> bottom_rows: array<Row, LANES>;

fn rows_through_memory(lane: u32, top: Row, bottom: Row) -> array<Row, 2> {
    top_rows[lane] = top;
    bottom_rows[lane] = bottom;
    workgroupBarrier();
    let beside = array(bottom_rows[(lane + LANES - 1u) % LANES], top_rows[(lane + 1u) % LANES]);
    workgroupBarrier();
    return beside;
}
// The step's entry point where there are no subgroups.

// The row above this lane's band and the row below it.
fn rows_beside(lane: u32, top: Row, bottom: Row) -> array<Row, 2> {
    return rows_through_memory(lane, top, bottom);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    step_tile(group, lane);
}
