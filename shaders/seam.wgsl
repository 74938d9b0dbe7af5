// Assembles the surroundings of tiles at a joined edge, so that the step needs no wrap logic.
//
// The CPU lists, for each of a seam tile's 160 rows, the stretches of cells that make it up. They go
// to six slots of a staging texture: three for the tiles west, here and east, and three shared by the
// halo rows above (at the bottom of those slots) and below (at the top). One workgroup a tile.

// `len` cells from `column` of `row` in `slot`, to be placed `to` cells from the west tile's edge.
struct Stretch {
    slot: u32,
    row_column_len: u32,
    to: u32,
}

@group(0) @binding(3) var<storage, read> row_starts: array<u32>;
@group(0) @binding(4) var<storage, read> list: array<u32>;
@group(0) @binding(5) var source: texture_2d<u32>;
@group(0) @binding(6) var staging: texture_storage_2d<rgba32uint, write>;
@group(1) @binding(0) var<storage, read> stretches: array<Stretch>;

// Word `index` of a row, or 0 if there is none.
fn word_at(row: vec4u, index: i32) -> u32 {
    let picked = select(vec4u(0u), row, vec4i(index) == vec4i(0, 1, 2, 3));
    return picked.x | picked.y | picked.z | picked.w;
}

// The 32 cells of a row that start at `column`, which may lie outside it.
fn word_from(row: vec4u, column: i32) -> u32 {
    let shift = u32(column & 31);
    return (word_at(row, column >> 5u) >> shift) | ((word_at(row, (column >> 5u) + 1) << 1u) << (31u - shift));
}

@compute @workgroup_size(TILE + 2u * HALO)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) block_row: u32) {
    let job = group.y * this_pass.columns + group.x;
    if job >= this_pass.slots {
        return;
    }
    if block_row == 0u {
        // Seam tiles never sleep. They count as disturbed for as long as they keep changing.
        let slot = list[job];
        let changed = atomicLoad(&status[slot].changes[1u - this_pass.side]) | this_pass.wake_all;
        enrol(slot, changed != 0u);
    }
    let y = block_row - HALO;
    let first_slot = job * 6u + select(3u, 0u, y < TILE);
    let index = job * (TILE + 2u * HALO) + block_row;
    for (var plane = 0u; plane < PLANES; plane++) {
        var west = 0u;
        var own = vec4u(0u);
        var east = 0u;
        for (var i = row_starts[index]; i < row_starts[index + 1u]; i++) {
            let stretch = stretches[i];
            let column = i32((stretch.row_column_len >> 8u) & 0xffu);
            let len = i32(stretch.row_column_len >> 16u);
            let texel = texel_of(stretch.slot * PLANES + plane, stretch.row_column_len & 0xffu);
            let cells = textureLoad(source, texel, 0) & first_columns(column + len) & ~first_columns(column);
            let at = column + i32(TILE) - i32(stretch.to);
            west |= word_from(cells, at - 32);
            own |= vec4u(word_from(cells, at), word_from(cells, at + 32), word_from(cells, at + 64), word_from(cells, at + 96));
            east |= word_from(cells, at + 128);
        }
        textureStore(staging, texel_of(first_slot * PLANES + plane, y % TILE), vec4u(west));
        textureStore(staging, texel_of((first_slot + 1u) * PLANES + plane, y % TILE), own);
        textureStore(staging, texel_of((first_slot + 2u) * PLANES + plane, y % TILE), vec4u(east));
    }
}
