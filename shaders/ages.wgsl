// Keeps each cell's countdown: FRESH when its state changes, then one less a generation, down to 0.
//
// Countdowns are five bit planes, updated in place. Only r32uint can be both read and written, so a
// row's four words lie in two textures, each with the layers `plane * 2 + word`.

@group(1) @binding(0) var ages_west: texture_storage_2d_array<r32uint, read_write>;
@group(1) @binding(1) var ages_east: texture_storage_2d_array<r32uint, read_write>;

// The countdown at the end of the pass for cells that changed during it, else 0.
var<private> recent: array<array<Row, ROWS>, AGE_PLANES>;

fn note_change(row: u32, word: u32, changed: u32, generation: u32) {
    let countdown = FRESH + generation + 1u - this_pass.generations;
    for (var plane = 0u; plane < AGE_PLANES; plane++) { // unrolled
        let bit = mask_if(((countdown >> plane) & 1u) == 1u);
        recent[plane][row][word] = (recent[plane][row][word] & ~changed) | (bit & changed);
    }
}

fn store_ages(slot: u32, row: u32, y: u32, inside: vec4u) {
    if y >= TILE {
        return;
    }
    let texel = texel_of(slot, y);
    // Subtract the pass's length, bit by bit. A borrow out of the top means the countdown ran out.
    var lessened: array<vec4u, AGE_PLANES>;
    var borrow = vec4u(0u);
    var changed = vec4u(0u);
    for (var plane = 0u; plane < AGE_PLANES; plane++) { // unrolled
        let old = vec4u(
            textureLoad(ages_west, texel, plane * 2u).x,
            textureLoad(ages_west, texel, plane * 2u + 1u).x,
            textureLoad(ages_east, texel, plane * 2u).x,
            textureLoad(ages_east, texel, plane * 2u + 1u).x,
        );
        let less = vec4u(mask_if(((this_pass.generations >> plane) & 1u) == 1u));
        lessened[plane] = old ^ less ^ borrow;
        borrow = (~old & (less | borrow)) | (less & borrow);
        changed |= tile_words(recent[plane][row]);
    }
    for (var plane = 0u; plane < AGE_PLANES; plane++) { // unrolled
        let bits = ((lessened[plane] & ~borrow & ~changed) | tile_words(recent[plane][row])) & inside;
        textureStore(ages_west, texel, plane * 2u, vec4u(bits.x));
        textureStore(ages_west, texel, plane * 2u + 1u, vec4u(bits.y));
        textureStore(ages_east, texel, plane * 2u, vec4u(bits.z));
        textureStore(ages_east, texel, plane * 2u + 1u, vec4u(bits.w));
    }
}
