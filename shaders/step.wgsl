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
    for (var row = 0u; row < ROWS; row++) { // unrolled
        live[row + 1u] = band[0][row];
        // Under History every odd state is live, and under any other rule only state 1.
        if HISTORY == 0u { // constant
            for (var plane = 1u; plane < PLANES; plane++) { // unrolled
                for (var word = 0u; word < 5u; word++) { // unrolled
                    live[row + 1u][word] &= ~band[plane][row][word];
                }
            }
        }
    }
    if HISTORY == 1u { // constant
        if generation == 0u {
            find_walls(lane);
        }
    }
    let beside = rows_beside(lane, live[1], live[ROWS]);
    live[0] = beside[0];
    live[ROWS + 1u] = beside[1];
    let odd = mask_if(((this_pass.phase + generation) & 1u) == 1u);
    if AGED == 1u { // constant
        begin_generation(generation);
    }

    // Each word's west neighbours, itself and its east neighbours. The rule adds the last two of a
    // trio first, and its last two rows first. Where it cannot tell, every other trio and every
    // other row is turned round, so that a pair of words shares the one sum and a pair of rows the
    // other.
    var trios: array<array<vec3u, 5>, ROWS + 2u>;
    for (var row = 0u; row < WITH_BESIDE; row++) { // unrolled
        let ring = ringed(live[row]);
        for (var word = 0u; word < 5u; word++) { // unrolled
            const turn = 2u * FLIPS_ACROSS * (word % 2u);
            trios[row][word] = vec3u(ring[word + turn], ring[word + 1u], ring[word + 2u - turn]);
        }
    }
    for (var word = 0u; word < 5u; word++) { // unrolled
        for (var row = 0u; row < ROWS; row++) { // unrolled
            const turn = 2u * FLIPS_DOWN * (row % 2u);
            let own = trios[row + 1u][word];
            var by_rule =
                next_live(trios[row + turn][word], own, trios[row + 2u - turn][word], odd);
            if WALLS == 1u { // constant
                by_rule &= inside_columns[word] & inside_rows[row];
            }
            if HISTORY == 1u { // constant
                by_rule &= ~(own.y & beside_wall[row][word]);
            }
            if MANY_STATES == 0u { // constant
                band[0][row][word] = by_rule;
                if AGED == 1u { // constant
                    note_change(row, word, by_rule ^ own.y);
                }
            }
            if MANY_STATES == 1u { // constant
                var state: State;
                for (var plane = 0u; plane < PLANES; plane++) { // unrolled
                    state[plane] = band[plane][row][word];
                }
                let next = next_state(state, own.y, by_rule);
                var changed = 0u;
                for (var plane = 0u; plane < PLANES; plane++) { // unrolled
                    changed |= next[plane] ^ state[plane];
                    band[plane][row][word] = next[plane];
                }
                if AGED == 1u { // constant
                    note_change(row, word, changed);
                }
            }
        }
    }
}
