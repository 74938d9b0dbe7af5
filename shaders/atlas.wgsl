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
