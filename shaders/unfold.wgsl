// The first stage under a long range: copies the cells that count into *sheets*, where a cell any
// distance away is found by arithmetic alone. A torus is unrolled on the way. One workgroup for 128
// x 128 cells of a sheet.
//
// Each row of a sheet has LAYERS lines. The first is the cells in state 1.
//
// Supplied by the program: LAYERS, CHECKERED, and `layers`, which gives each layer's cells from
// their states.

struct Block {
    // As in `Job`.
    corner: u32,
    stride: u32,
    first_piece: u32,
    end_piece: u32,
}

// A box of a tile, and where it goes in a block. In the list, a column and a row are 16 bits each.
struct Piece {
    slot: u32,
    start: vec2u,
    goal: vec2u,
    size: vec2u,
}

@group(0) @binding(0) var blocks: texture_2d<u32>;
@group(0) @binding(1) var pieces: texture_storage_2d<rgba32uint, read>;
@group(0) @binding(2) var sheets: texture_storage_2d<r32uint, write>;
@group(0) @binding(3) var source: texture_2d<u32>;

fn in_state(cells: array<vec4u, PLANES>, state: u32) -> vec4u {
    var found = vec4u(~0u);
    for (var plane = 0u; plane < PLANES; plane++) { // unrolled
        found &= cells[plane] ^ vec4u(mask_if(((state >> plane) & 1u) == 0u));
    }
    return found;
}

// A line turned east by fewer than 128 cells.
fn turned(cells: vec4u, by: u32) -> vec4u {
    let back = TILE - by;
    let one = select(cells, cells.yzwx, (back & 32u) != 0u);
    let two = select(one, one.zwxy, (back & 64u) != 0u);
    return (two >> vec4u(back % 32u)) | ((two.yzwx << vec4u(1u)) << vec4u(31u - back % 32u));
}

// The cells of a line before `count`.
fn first_of_line(count: u32) -> vec4u {
    let starts = vec4u(0u, 32u, 64u, 96u);
    let bits = clamp(vec4u(count), starts, starts + 32u) - starts;
    return select((vec4u(1u) << (bits % 32u)) - 1u, vec4u(~0u), bits == vec4u(32u));
}

fn halves(word: u32) -> vec2u {
    return vec2u(word & 0xffffu, word >> 16u);
}

const LANES = 32u;

fn unfold_row(block: Block, row: u32) {
    var lines: array<vec4u, LAYERS>;
    var index = block.first_piece;
    loop {
        let words = textureLoad(pieces, place_in_list(index));
        let piece = Piece(words.x, halves(words.y), halves(words.z), halves(words.w));
        let down = row - piece.goal.y;
        var cells: array<vec4u, PLANES>;
        for (var plane = 0u; plane < PLANES; plane++) { // unrolled
            cells[plane] = textureLoad(source,
                texel_of(piece.slot * PLANES + plane, (piece.start.y + down) % TILE), 0);
        }
        let wanted = first_of_line(piece.goal.x + piece.size.x) & ~first_of_line(piece.goal.x)
            & vec4u(mask_if(down < piece.size.y));
        let counted = layers(cells);
        for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
            lines[layer] |= turned(line_of(counted[layer]), (piece.goal.x - piece.start.x) % TILE)
                & wanted;
        }
        index++;
        if index >= block.end_piece {
            break;
        }
    }
    if CHECKERED == 1u { // constant
        lines[1] &= vec4u(0x55555555u << (row % 2u));
        lines[2] &= vec4u(0xaaaaaaaau >> (row % 2u));
    }
    for (var layer = 0u; layer < LAYERS; layer++) { // unrolled
        for (var word = 0u; word < 4u; word++) { // unrolled
            let at = block.corner + (row * LAYERS + layer) * block.stride + word;
            textureStore(sheets, place_in_list(at), vec4u(lines[layer][word]));
        }
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let words = item(blocks, group_number(group));
    let block = Block(words.x, words.y, words.z, words.w);
    if block.end_piece == 0u {
        return;
    }
    var row = lane;
    loop {
        unfold_row(block, row);
        row += LANES;
        if row >= TILE {
            break;
        }
    }
}
