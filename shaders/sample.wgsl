// Reduces the tiles in view to samples, which the fragment shader colours. One workgroup a tile.
//
// At level 0 a sample is one cell: `countdown | state << 8`. At level n it covers 2^n x 2^n cells:
// `occupied | newborn << 14 | young << 20 | faded << 26`. That is the share of them that is not
// dead, the shares of those that are live and of age 1 to 2 and 3 to 10, and the share of the block
// that is dying, or under a rule with two states died in the last two generations.
//
// Supplied by the program: AGED, and ACROSS: the blocks that a lane counts side by side,
// so that it loads their rows once.

struct Raster {
    size: vec2u,
    level: u32,
}

// A tile's slot, and where its top-left sample goes.
struct Placed {
    at: vec2i,
    slot: u32,
}

// Not a uniform: where one decides most of a shader, Mesa 22's lavapipe compiles the shader again
// at every dispatch, and never frees it.
@group(0) @binding(0) var<storage, read> request: Raster;
@group(0) @binding(1) var<storage, read> placed: array<Placed>;
@group(0) @binding(2) var<storage, read_write> samples: array<u32>;
@group(0) @binding(3) var cells: texture_2d<u32>;
@group(0) @binding(4) var ages_west: texture_2d_array<u32>;
@group(0) @binding(5) var ages_east: texture_2d_array<u32>;

var<private> raster: Raster;

const LANES = 32u;
// A share of one whole. It is a power of two, so that shares of up to 64 x 64 cells are exact.
const WHOLE = 0x2000u;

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
        for (var place = 0u; place < 32u; place++) {
            let columns = columns_at(place);
            var four = vec4u(0u);
            for (var bit = 0u; bit < 16u; bit++) { // unrolled
                four |= ((bits[bit] >> vec4u(place)) & vec4u(1u)) << vec4u(bit);
            }
            for (var word = 0u; word < 4u; word++) { // unrolled
                put(tile.at + vec2i(vec2u(columns[word], row)), four[word]);
            }
        }
    }
}

// A block's cells: `occupied | newborn << 16` and `faded | young << 16`.
alias Counts = vec2u;

// Blocks above this level are added up from blocks of this level, which keeps eight lanes busy.
const TOP_LEVEL = 4u;
var<workgroup> parts: array<Counts, ACROSS * ACROSS>;

fn count_blocks(slot: u32, first: vec2u, side: u32) -> array<Counts, ACROSS> {
    var masks: array<vec4u, ACROSS>;
    for (var i = 0u; i < ACROSS; i++) { // unrolled
        masks[i] = packed(first_cells((first.x + i + 1u) * side))
            & ~packed(first_cells((first.x + i) * side));
    }
    var counts: array<Counts, ACROSS>;
    for (var row = first.y * side; row < (first.y + 1u) * side; row++) {
        var dying = vec4u(0u);
        for (var plane = 1u; plane < PLANES; plane++) { // unrolled
            dying |= textureLoad(cells, texel_of(slot * PLANES + plane, row), 0);
        }
        let occupied = dying | textureLoad(cells, texel_of(slot * PLANES, row), 0);
        let recent = countdown_bits(slot, row, AGE_PLANES - 1u);
        let fresh = recent & countdown_bits(slot, row, AGE_PLANES - 2u);
        let young = occupied & ~dying & recent & ~fresh;
        let newborn = occupied & ~dying & fresh;
        let faded = dying | (fresh & ~occupied & vec4u(mask_if(PLANES == 1u)));
        for (var i = 0u; i < ACROSS; i++) { // unrolled
            let living = count_bits(occupied & masks[i]) | (count_bits(newborn & masks[i]) << 16u);
            counts[i] += vec2u(living,
                count_bits(faded & masks[i]) | (count_bits(young & masks[i]) << 16u));
        }
    }
    return counts;
}

fn put_block(tile: Placed, block: vec2u, counts: Counts) {
    let occupied = counts.x & 0xffffu;
    let ages = (counts >> vec2u(16u)) * 63u / max(occupied, 1u);
    let faded = ((counts.y & 0xffffu) * 63u) >> (2u * raster.level);
    let density = occupied * (WHOLE >> (2u * raster.level));
    put(tile.at + vec2i(block), density | (ages.x << 14u) | (ages.y << 20u) | (faded << 26u));
}

fn sample_blocks(tile: Placed, lane: u32) {
    let level = min(raster.level, TOP_LEVEL);
    let blocks = TILE >> level;
    for (var task = lane; task < blocks * blocks / ACROSS; task += LANES) {
        let first =
            vec2u((task * ACROSS) & (blocks - 1u), (task * ACROSS) >> countTrailingZeros(blocks));
        let counts = count_blocks(tile.slot, first, 1u << level);
        for (var i = 0u; i < ACROSS; i++) { // unrolled
            if raster.level > TOP_LEVEL {
                parts[task * ACROSS + i] = counts[i];
            } else {
                put_block(tile, first + vec2u(i, 0u), counts[i]);
            }
        }
    }
}

fn add_up_parts(tile: Placed, lane: u32) {
    let side = 1u << (raster.level - TOP_LEVEL);
    let block = vec2u(lane % 4u, lane / 4u);
    if all(block * side < vec2u(ACROSS)) {
        var counts = Counts();
        for (var i = 0u; i < side * side; i++) {
            counts += parts[(block.y * side + i / side) * ACROSS + block.x * side + i % side];
        }
        put_block(tile, block, counts);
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
    workgroupBarrier();
    if raster.level > TOP_LEVEL {
        add_up_parts(tile, lane);
    }
}
