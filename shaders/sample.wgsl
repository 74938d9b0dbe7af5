// Reduces the tiles in view to samples, which the fragment shader colours. One workgroup a tile.
//
// At level 0 a sample is one cell: `countdown | state << 8`. At level n it covers 2^n x 2^n cells:
// `density | youth << 16`, the shares of them that are occupied, and occupied and lately changed.
//
// Supplied by the program: AGED.

struct Raster {
    size: vec2u,
    level: u32,
}

// A tile's slot, and where its top-left sample goes.
struct Placed {
    at: vec2i,
    slot: u32,
}

// Not a uniform: where one decides most of a shader, Mesa 22's lavapipe compiles the shader again at
// every dispatch, and never frees it.
@group(0) @binding(0) var<storage, read> request: Raster;
@group(0) @binding(1) var<storage, read> placed: array<Placed>;
@group(0) @binding(2) var<storage, read_write> samples: array<u32>;
@group(0) @binding(3) var cells: texture_2d<u32>;
@group(0) @binding(4) var ages_west: texture_2d_array<u32>;
@group(0) @binding(5) var ages_east: texture_2d_array<u32>;

var<private> raster: Raster;

const LANES = 32u;
// A share of one whole. It is a power of two, so that shares of up to 64 x 64 cells are exact.
const WHOLE = 0x8000u;

fn countdown_bits(slot: u32, row: u32, plane: u32) -> vec4u {
    if AGED == 0u {
        return vec4u(0u);
    }
    let texel = texel_of(slot, row);
    return vec4u(
        textureLoad(ages_west, texel, plane * 2u, 0).x,
        textureLoad(ages_west, texel, plane * 2u + 1u, 0).x,
        textureLoad(ages_east, texel, plane * 2u, 0).x,
        textureLoad(ages_east, texel, plane * 2u + 1u, 0).x,
    );
}

fn put(at: vec2i, sample: u32) {
    if all(vec2u(at) < raster.size) {
        samples[u32(at.y) * raster.size.x + u32(at.x)] = sample;
    }
}

fn sample_cells(tile: Placed, lane: u32) {
    for (var row = lane; row < TILE; row += LANES) {
        var bits: array<vec4u, 16>;
        for (var plane = 0u; plane < AGE_PLANES; plane++) { // unrolled
            bits[plane] = countdown_bits(tile.slot, row, plane);
        }
        for (var plane = 0u; plane < PLANES; plane++) { // unrolled
            bits[8u + plane] = textureLoad(cells, texel_of(tile.slot * PLANES + plane, row), 0);
        }
        for (var column = 0u; column < 32u; column++) {
            var four = vec4u(0u);
            for (var bit = 0u; bit < 16u; bit++) { // unrolled
                four |= ((bits[bit] >> vec4u(column)) & vec4u(1u)) << vec4u(bit);
            }
            for (var word = 0u; word < 4u; word++) { // unrolled
                put(tile.at + vec2i(vec2u(word * 32u + column, row)), four[word]);
            }
        }
    }
}

// Each lane takes a row of blocks and, in turn, the blocks at one place in each of the four words.
// Blocks of 64 cells add two words.
fn sample_blocks(tile: Placed, lane: u32) {
    let side = 1u << raster.level;
    let blocks = TILE >> raster.level;
    let in_word = max(32u >> raster.level, 1u);
    for (var task = lane; task < blocks * in_word; task += LANES) {
        let column = task % in_word;
        let block_row = task / in_word;
        let mask = vec4u((~0u >> (32u - min(side, 32u))) << (column * side));
        var counts = vec4u(0u);
        for (var row = block_row * side; row < (block_row + 1u) * side; row++) {
            var occupied = vec4u(0u);
            for (var plane = 0u; plane < PLANES; plane++) { // unrolled
                occupied |= textureLoad(cells, texel_of(tile.slot * PLANES + plane, row), 0) & mask;
            }
            let young = occupied & countdown_bits(tile.slot, row, AGE_PLANES - 1u);
            counts += countOneBits(occupied) | (countOneBits(young) << vec4u(16u));
        }
        counts = select(counts, vec4u(counts.xz + counts.yw, 0u, 0u), side == 64u);
        for (var word = 0u; word < 4u; word++) { // unrolled
            if word < blocks {
                let share = counts[word] * (WHOLE >> (2u * raster.level));
                put(tile.at + vec2i(vec2u(word * in_word + column, block_row)), share);
            }
        }
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    raster = request;
    let tile = placed[group.x];
    if raster.level == 0u {
        sample_cells(tile, lane);
    } else {
        sample_blocks(tile, lane);
    }
}
