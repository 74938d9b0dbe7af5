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
    for (var k = 0u; k < 5u; k++) { // unrolled
        let bits = (count + 4u - k) / 5u;
        row[k] = select((1u << bits) - 1u, ~0u, bits == 32u);
    }
    return row;
}

fn cells_between(first: u32, end: u32) -> Row {
    let before = first_cells(first);
    var row = first_cells(end);
    for (var k = 0u; k < 5u; k++) { // unrolled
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
