// Assembles the surroundings of tiles at a joined edge, so that the step needs no wrap logic.
//
// The CPU lists, for each of a seam tile's 160 rows, the stretches of cells that make it up. They
// go to six slots of a staging texture: three for the tiles west, here and east, and three shared
// by the halo rows above (at the bottom of those slots) and below (at the top). One workgroup a
// tile.
//
// A seam tile sleeps if none of the tiles that it is assembled from changed in the last pass.

// `len` cells from `column` of `row` in `slot`, to be placed at cell `to` of the window.
struct Stretch {
    slot: u32,
    row_column_len: u32,
    to: u32,
}

// Where one row's stretches are in `stretches`.
struct Listed {
    first: u32,
    end: u32,
}

@group(0) @binding(3) var<storage, read> row_starts: array<u32>;
@group(0) @binding(4) var<storage, read_write> list: array<u32>;
@group(0) @binding(5) var source: texture_2d<u32>;
@group(0) @binding(6) var staging: texture_storage_2d<rgba32uint, write>;
@group(1) @binding(0) var<storage, read> stretches: array<Stretch>;

var<workgroup> disturbed: atomic<u32>;
var<workgroup> draining: bool;

// A row moved east by `by` cells, which is above -160.
fn moved(row: Row, by: i32) -> Row {
    let turn = u32(by + 160) % 5u;
    let bits = i32(u32(by + 160) / 5u) - 32;
    var result: Row;
    for (var k = 0u; k < 5u; k++) { // unrolled
        var word = 0u;
        for (var step = 0u; step < 5u; step++) { // unrolled
            word |= row[(k + 5u - step) % 5u] & mask_if(step == turn);
        }
        let shift = bits + i32(k < turn);
        result[k] = select(word >> u32(-shift), word << u32(shift), shift >= 0);
    }
    return result;
}

// Every invocation of the workgroup must call this.
fn is_awake(listed: Listed, slot: u32, block_row: u32) -> bool {
    if block_row == 0u {
        atomicStore(&disturbed, this_pass.wake_all);
        draining = this_pass.aged == 1u && status[slot].undrained > 0u;
    }
    workgroupBarrier();
    var changes = 0u;
    for (var i = listed.first; i < listed.end; i++) {
        changes |= atomicLoad(&status[stretches[i].slot].changes[1u - this_pass.side]);
    }
    if changes != 0u {
        atomicStore(&disturbed, 1u);
    }
    workgroupBarrier();
    return atomicLoad(&disturbed) != 0u || draining;
}

@compute @workgroup_size(TILE + 2u * HALO)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) block_row: u32) {
    let job = group.y * this_pass.columns + group.x;
    if job >= this_pass.slots {
        return;
    }
    let slot = list[job] & ~ASLEEP;
    // Read before the loops. Read in a loop's condition, Mesa's software GL driver reuses the value
    // after the loop, where it is 0 for the rows that finished early.
    let index = job * (TILE + 2u * HALO) + block_row;
    let listed = Listed(row_starts[index], row_starts[index + 1u]);
    let awake = is_awake(listed, slot, block_row);
    if block_row == 0u {
        list[job] = slot | select(ASLEEP, 0u, awake);
        if awake {
            enrol(slot, atomicLoad(&disturbed) != 0u);
        }
    }
    if !awake {
        return;
    }

    let y = block_row - HALO;
    let first_slot = job * 6u + select(3u, 0u, y < TILE);
    for (var plane = 0u; plane < PLANES; plane++) {
        var window = array<u32, 5>();
        for (var i = listed.first; i < listed.end; i++) {
            let stretch = stretches[i];
            let column = (stretch.row_column_len >> 8u) & 0xffu;
            let wanted = packed(cells_between(column, column + (stretch.row_column_len >> 16u)));
            let texel = texel_of(stretch.slot * PLANES + plane, stretch.row_column_len & 0xffu);
            let cells = moved(strands(textureLoad(source, texel, 0) & wanted),
                i32(stretch.to) - i32(column));
            for (var k = 0u; k < 5u; k++) { // unrolled
                window[k] |= cells[k];
            }
        }
        for (var part = 0u; part < 3u; part++) { // unrolled
            let cells = packed(moved(window, i32(TILE - HALO) - i32(part * TILE)));
            textureStore(staging, texel_of((first_slot + part) * PLANES + plane, y % TILE), cells);
        }
    }
}
