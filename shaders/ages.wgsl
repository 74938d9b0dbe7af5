// Notes when each cell of a band last changed during a pass, for countdown.wgsl.

// For cells that changed during the pass, their countdown at its end; else 0. It is kept XOR the
// countdown of a change in the present generation, so that noting a change only has to clear it.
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
    var noted: array<vec4u, AGE_PLANES>;
    for (var plane = 0u; plane < AGE_PLANES; plane++) { // unrolled
        noted[plane] = own_texel(recent[plane][row]) ^ vec4u(mask_if(((FRESH >> plane) & 1u) == 1u));
    }
    count_down(slot, y, this_pass.generations, noted, inside);
}
