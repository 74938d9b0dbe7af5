// One generation of a band (band.wgsl) under a rule that is a diagram: a rule file, Super,
// Investigator, or History with fewer than eight neighbours.
//
// A band is one row here. Its cells are looked up one at a time, but only those beside a change.
// Under History and Super, a cell is looked up only beside a state from 6 up. The others go by gates.
//
// Supplied by the program: FIRST_ROW, LOOKS, and ORDER: the cells to look at, numbered in reading
// order. With MARKS there are also `next_live` (the rule) and `next_state` (history.wgsl).

@group(2) @binding(0) var diagram: texture_storage_2d<r32uint, read>;

// The cells that the last generation changed.
var<private> stirred: Row;

fn with_neighbours(lane: u32, cells: Row) -> Row {
    let beside = rows_beside(lane, cells, cells);
    var spread: Row;
    for (var word = 0u; word < 5u; word++) { // unrolled
        spread[word] = beside[0][word] | cells[word] | beside[1][word];
    }
    let ring = ringed(spread);
    for (var word = 0u; word < 5u; word++) { // unrolled
        spread[word] = ring[word] | ring[word + 1u] | ring[word + 2u];
    }
    return spread;
}

fn advance(lane: u32, generation: u32) {
    // For each plane, the row above, this one and the one below.
    var rows: array<array<array<u32, 7>, 3>, PLANES>;
    for (var plane = 0u; plane < PLANES; plane++) { // unrolled
        let own = band[plane][0];
        let beside = rows_beside(lane, own, own);
        rows[plane] = array(ringed(beside[0]), ringed(own), ringed(beside[1]));
        // At first anything but empty space may change.
        for (var word = 0u; word < 5u; word++) { // unrolled
            stirred[word] |= own[word] & mask_if(generation == 0u);
        }
    }
    let near_change = with_neighbours(lane, stirred);
    if AGED == 1u { // constant
        begin_generation(generation);
    }

    // The outer rows of the halo are already wrong, or can no longer reach the tile.
    let ahead = this_pass.generations - generation;
    let matters = mask_if(lane + ahead > HALO && lane + 1u < TILE + HALO + ahead);
    for (var word = 0u; word < 5u; word++) { // unrolled
        var due = near_change[word] & matters;
        if WALLS == 1u { // constant
            due &= inside_columns[word] & inside_rows[0];
        }
        var changed = 0u;
        if MARKS == 1u { // constant
            var trios: array<vec3u, 3>;
            var beside_high_state = 0u;
            for (var row = 0u; row < 3u; row++) { // unrolled
                trios[row] = vec3u(rows[0][row][word], rows[0][row][word + 1u], rows[0][row][word + 2u]);
                for (var column = 0u; column < 3u; column++) { // unrolled
                    beside_high_state |= rows[1][row][word + column] & rows[2][row][word + column];
                    for (var plane = 3u; plane < PLANES; plane++) { // unrolled
                        beside_high_state |= rows[plane][row][word + column];
                    }
                }
            }
            var state: State;
            for (var plane = 0u; plane < PLANES; plane++) { // unrolled
                state[plane] = band[plane][0][word];
            }
            let odd = mask_if(((this_pass.phase + generation) & 1u) == 1u);
            let next = next_state(state, state[0], next_live(trios[0], trios[1], trios[2], odd));
            for (var plane = 0u; plane < 3u; plane++) { // unrolled
                let flips = (next[plane] ^ state[plane]) & due & ~beside_high_state;
                band[plane][0][word] ^= flips;
                changed |= flips;
            }
            due &= beside_high_state;
        }
        while due != 0u {
            let bit = firstTrailingBit(due);
            due &= due - 1u;
            var entry = FIRST_ROW;
            for (var look = 0u; look < LOOKS; look++) { // unrolled
                const place = ORDER[look];
                for (var plane = 0u; plane < PLANES; plane++) { // unrolled
                    entry += ((rows[plane][place / 3u][word + place % 3u] >> bit) & 1u) << plane;
                }
                entry = textureLoad(diagram, place_in_list(entry)).x;
            }
            for (var plane = 0u; plane < PLANES; plane++) { // unrolled
                let flip = (((entry >> plane) << bit) ^ band[plane][0][word]) & (1u << bit);
                band[plane][0][word] ^= flip;
                changed |= flip;
            }
        }
        stirred[word] = changed;
        if AGED == 1u { // constant
            note_change(0u, word, changed);
        }
    }
}
