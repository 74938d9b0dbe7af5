// One generation of a band (band.wgsl) under Life, in eight gates of three inputs for each word. It
// takes the place of step.wgsl on GPUs that run any such gate as one instruction.
//
// Two gates add up each column of three cells, and serve the columns on both sides of it too. The
// other six are the circuit that binary-banter/fast-game-of-life found.
//
// Supplied by the program: `rows_beside` (entry_*.wgsl).

// The live cells among three, as ones and twos.
fn sum_of_three(a: u32, b: u32, c: u32) -> vec2u {
    return vec2u(a ^ b ^ c, (a & b) | (c & (a | b)));
}

// `west` and `east` are the sums of the columns beside the cell.
fn next_live(west: vec2u, east: vec2u, above: u32, own: u32, below: u32) -> u32 {
    let partial = sum_of_three(west.x, above, below);
    let first = (east.x ^ partial.x) | (own & ~east.x);
    let second = (first ^ partial.y) | ~(first | own);
    let third = ~((east.y ^ west.y) | (east.y & ~second));
    return (third ^ second) & (third | first);
}

fn advance(lane: u32, generation: u32) {
    // The band's rows, with one more above and one below.
    var live: array<Row, ROWS + 2u>;
    let beside = rows_beside(lane, band[0][0], band[0][ROWS - 1u]);
    live[0] = beside[0];
    live[ROWS + 1u] = beside[1];
    for (var row = 0u; row < ROWS; row++) { // unrolled
        live[row + 1u] = band[0][row];
    }

    for (var row = 0u; row < ROWS; row++) { // unrolled
        // Each strand's column sums, between those west of the first and those east of the last.
        var sums: array<vec2u, 7>;
        for (var word = 0u; word < 5u; word++) { // unrolled
            sums[word + 1u] =
                sum_of_three(live[row][word], live[row + 1u][word], live[row + 2u][word]);
        }
        sums[0] = sums[5] << vec2u(1u);
        sums[6] = sums[1] >> vec2u(1u);

        for (var word = 0u; word < 5u; word++) { // unrolled
            band[0][row][word] = next_live(sums[word], sums[word + 2u], live[row][word],
                live[row + 1u][word], live[row + 2u][word]);
            if WALLS == 1u { // constant
                band[0][row][word] &= inside_columns[word] & inside_rows[row];
            }
        }
    }
}
