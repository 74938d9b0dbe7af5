// Keeps each cell's countdown: FRESH when its state changes, then one less a generation, down to 0.
//
// Countdowns are five bit planes, updated in place. Only r32uint can be both read and written, so a
// row's four words lie in two textures, each with the layers `plane * 2 + word`.

@group(1) @binding(0) var ages_west: texture_storage_2d_array<r32uint, read_write>;
@group(1) @binding(1) var ages_east: texture_storage_2d_array<r32uint, read_write>;

// For cells that changed during the pass, their countdown at its end; else 0. It is kept XOR the countdown
// of a change in the present generation, so that noting a change only has to clear it.
var<private> recent: array<array<Row, ROWS>, AGE_PLANES>;
// The planes in which that countdown differs from the last generation's.
var<private> flips: array<u32, AGE_PLANES>;

fn begin_generation(generation: u32) {
    let countdown = FRESH + generation + 1u - this_pass.generations;
    let difference = countdown ^ select(countdown - 1u, 0u, generation == 0u);
    for (var plane = 0u; plane < AGE_PLANES; plane++) { // unrolled
        flips[plane] = mask_if(((difference >> plane) & 1u) == 1u);
    }
}

fn note_change(row: u32, word: u32, changed: u32) {
    for (var plane = 0u; plane < AGE_PLANES; plane++) { // unrolled
        recent[plane][row][word] = (recent[plane][row][word] ^ flips[plane]) & ~changed;
    }
}

fn store_ages(slot: u32, row: u32, y: u32, inside: vec4u) {
    if y >= TILE {
        return;
    }
    let texel = texel_of(slot, y);
    // Subtract the pass's length, bit by bit. A borrow out of the top means the countdown ran out.
    var lessened: array<vec4u, AGE_PLANES>;
    var noted: array<vec4u, AGE_PLANES>;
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
        noted[plane] = own_texel(recent[plane][row]) ^ vec4u(mask_if(((FRESH >> plane) & 1u) == 1u));
        changed |= noted[plane];
    }
    for (var plane = 0u; plane < AGE_PLANES; plane++) { // unrolled
        let bits = ((lessened[plane] & ~borrow & ~changed) | noted[plane]) & inside;
        textureStore(ages_west, texel, plane * 2u, vec4u(bits.x));
        textureStore(ages_west, texel, plane * 2u + 1u, vec4u(bits.y));
        textureStore(ages_east, texel, plane * 2u, vec4u(bits.z));
        textureStore(ages_east, texel, plane * 2u + 1u, vec4u(bits.w));
    }
}
