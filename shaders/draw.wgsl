// Colours the samples that sample.wgsl made. The window, PNG and GIF all come from here.

// How blocks are coloured at this zoom; render/distance.rs explains it.
struct Distance {
    near: mat4x4f,
    far: mat4x4f,
    deep: mat4x4f,
    dying: f32,
    exposure: f32,
    lean: f32,
    glow: f32,
    crisp: vec4f,
}

struct Scene {
    // The sample coordinates of the target's top-left corner, and samples per pixel.
    origin: vec2f,
    step: f32,
    // How strongly grid lines show, from 0 to 1.
    lines: f32,
    size: vec2u,
    // How many cells the first sample lies past a major grid line.
    past_major: vec2u,
    // A bounded grid's left, top, right and bottom, in pixels.
    walls: vec4f,
    background: vec4f,
    line_colour: vec4f,
    outside: vec4f,
    // The colours of the grid lines. The last number is the cells between major ones.
    minor: vec4f,
    major: vec4f,
    // The pixel that the lattice slants about, and how far left and down each row is from the last.
    slant: vec4f,
    // Where the first sample lies in the first square of the crowd texture.
    crowd_corner: vec4i,
    distance: Distance,
}

@group(0) @binding(0) var<uniform> scene: Scene;
// The samples in reading order, wrapped at SAMPLE_COLUMNS. WebGL2 has no storage buffers.
@group(0) @binding(1) var samples: texture_2d<u32>;
// The colour of each countdown (x) in each state (y).
@group(0) @binding(2) var palette: texture_2d<f32>;

// For each square of CROWD x CROWD blocks, the share of them that is occupied.
@group(1) @binding(0) var crowds: texture_2d<f32>;
@group(1) @binding(1) var smoothly: sampler;

const WHOLE = 8192.0;
const CROWD = 8;
const SAMPLE_COLUMNS = 4096u;

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn sample_at(at: vec2i) -> u32 {
    let inside = all(vec2u(at) < scene.size);
    let index = select(0u, u32(at.y) * scene.size.x + u32(at.x), inside);
    let texel = vec2u(index % SAMPLE_COLUMNS, index / SAMPLE_COLUMNS);
    return select(0u, textureLoad(samples, texel, 0).x, inside);
}

// Where a pixel would be if the cells were square.
fn upright(pixel: vec4f) -> vec2f {
    let rows = (pixel.y - scene.slant.y) / scene.slant.w;
    return vec2f(pixel.x + scene.slant.z * rows, scene.slant.y + rows);
}

// The four samples under a pixel, and the share of the pixel that each covers.
struct Taps {
    values: vec4u,
    weights: vec4f,
}

// Keeps a sample's middle off the edge between two pixels, where rounding would decide.
const OFF_THE_EDGE = 0.013;

// Crisp taps give each sample to the pixel that holds its middle, or each pixel its nearest sample.
fn taps(pixel: vec2f, is_crisp: bool) -> Taps {
    let width = select(min(scene.step, 1.0), max(scene.step, 1.0), is_crisp);
    let start = scene.origin + pixel * scene.step - width / 2.0
        + select(0.0, 0.5 + OFF_THE_EDGE, is_crisp);
    let first = vec2i(floor(start));
    let overhang = fract(start) + width - 1.0;
    let far = select(saturate(overhang / width), 0.5 * step(vec2f(1.0), overhang), is_crisp);
    let near = 1.0 - far;
    return Taps(
        vec4u(sample_at(first), sample_at(first + vec2i(1, 0)), sample_at(first + vec2i(0, 1)),
            sample_at(first + 1)),
        vec4f(near.x * near.y, far.x * near.y, near.x * far.y, far.x * far.y),
    );
}

fn colour_by_age(sample: u32) -> vec3f {
    return textureLoad(palette, vec2u(sample & 0xffu, sample >> 8u), 0).rgb;
}

fn within_walls(pixel: vec2f, colour: vec3f) -> vec4f {
    let past = max(scene.walls.xy - pixel, pixel - scene.walls.zw);
    let distance = max(past.x, past.y);
    let beyond = mix(scene.outside.rgb, scene.line_colour.rgb, 0.7 * saturate(2.5 - distance));
    return vec4f(mix(colour, beyond, saturate(distance + 0.5)), 1.0);
}

// One sample a cell, at a zoom where cell edges may fall inside a pixel.
@fragment
fn small_cells(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = upright(position);
    let under = taps(pixel, scene.step > 1.0);
    if scene.step > 1.0 {
        // Of cells that share a pixel, the highest state shows, and then the youngest.
        // WebGL2 cannot `select` within vectors of integers, so this multiplies by 0 or 1.
        let shown = under.values * vec4u(under.weights > vec4f());
        return within_walls(pixel, colour_by_age(max(max(shown.x, shown.y), max(shown.z, shown.w))));
    }
    let colours = mat4x3f(
        colour_by_age(under.values.x),
        colour_by_age(under.values.y),
        colour_by_age(under.values.z),
        colour_by_age(under.values.w),
    );
    return within_walls(pixel, colours * under.weights);
}

// Cells large enough to look best with crisp edges and, if wanted, grid lines.
@fragment
fn large_cells(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = scene.origin + pixel.xy * scene.step;
    let cell = vec2i(floor(at));
    let on_line = fract(at) < vec2f(scene.step);
    let majors = (vec2f(cell) + vec2f(scene.past_major) + 0.5) / scene.major.w;
    let is_major = on_line & (fract(majors) * scene.major.w < vec2f(1.0));
    let line = select(scene.minor.rgb, scene.major.rgb, any(is_major));
    return within_walls(pixel.xy,
        mix(colour_by_age(sample_at(cell)), line, scene.lines * f32(any(on_line))));
}

// The hexagon that a place lies in. Its three axes are rounded, and the one that was furthest out
// gives way.
fn nearest_hexagon(at: vec2f) -> vec2f {
    let axes = vec3f(at.x, -at.y, at.y - at.x);
    let rounded = round(axes);
    let error = abs(rounded - axes);
    if error.x > error.y && error.x > error.z {
        return vec2f(-rounded.y - rounded.z, -rounded.y);
    }
    return vec2f(rounded.x, select(-rounded.y, rounded.x + rounded.z, error.y > error.z));
}

@fragment
fn hexagons(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = scene.origin + upright(position) * scene.step - 0.5;
    let cell = nearest_hexagon(at);
    let off = at - cell;
    let across = abs(vec3f(off.x - 0.5 * off.y, off.y - 0.5 * off.x, 0.5 * (off.x + off.y)));
    let to_edge = (0.5 - max(across.x, max(across.y, across.z))) / scene.step;
    let line = mix(scene.background.rgb, scene.major.rgb, scene.lines);
    let colour =
        mix(line, colour_by_age(sample_at(vec2i(cell))), saturate(to_edge + 1.0 - scene.lines));
    return within_walls((cell + 0.5 - scene.origin) / scene.step, colour);
}

// Fills the crowd texture.
@fragment
fn crowd(@builtin(position) square: vec4f) -> @location(0) vec4f {
    let first = vec2i(square.xy) * CROWD - scene.crowd_corner.xy;
    var occupied = 0.0;
    for (var i = 0; i < CROWD * CROWD; i++) {
        occupied += f32((sample_at(first + vec2i(i % CROWD, i / CROWD)) & 0x3fffu) != 0u);
    }
    return vec4f(occupied / f32(CROWD * CROWD));
}

fn share(values: vec4u, shift: u32) -> vec4f {
    return vec4f((values >> vec4u(shift)) & vec4u(63u)) / 63.0;
}

// One sample a block of cells.
@fragment
fn blocks(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = upright(position);
    let look = scene.distance;
    let under = taps(pixel, look.crisp.x > 0.5);

    // The shares of the pixel that are newborn, young, old and faded.
    let densities = vec4f(under.values & vec4u(0x3fffu)) / WHOLE * under.weights;
    let density = dot(densities, vec4f(1.0));
    let newborn = dot(densities, share(under.values, 14u));
    let young = dot(densities, share(under.values, 20u));
    let faded = dot(under.weights, share(under.values, 26u));
    let dying = min(look.dying * faded, density);
    let shares = vec4f(newborn, young, max(density - newborn - young - dying, 0.0), faded);

    let gain = look.exposure / (1.0 + (look.exposure - 1.0) * density);
    // The commonest kind of cell sets the hue, since an even blend of opposite hues is grey.
    let kinds = vec4f(shares.xyz, dying) / max(density, 1e-9);
    let votes = kinds * kinds * kinds;
    let mixture = votes / max(dot(votes, vec4f(1.0)), 1e-9);
    let bright = (look.far * mixture).rgb;

    let square = (scene.origin + pixel * scene.step + vec2f(scene.crowd_corner.xy)) / f32(CROWD);
    let crowded =
        textureSampleLevel(crowds, smoothly, square / vec2f(textureDimensions(crowds)), 0.0).x;
    let presence = saturate(4.0 * dot(sign(densities), vec4f(under.weights)));
    let soft_glow = min(look.glow * (1.0 - 0.7 * crowded) / max(crowded, 0.01), 0.9);
    let crisp_glow = min((1.0 - crowded) / max(crowded, 0.01), 1.0);
    let glow = presence * mix(soft_glow, crisp_glow, look.crisp.x);

    let near = mix(gain * (look.near * shares).rgb, bright, glow);
    // A Bezier curve from the background, by way of the deep colour, to the bright one.
    let light = mix(gain * density, 1.0, glow);
    let far = 2.0 * light * (1.0 - light) * (look.deep * mixture).rgb + light * light * bright;
    return within_walls(pixel, scene.background.rgb + mix(near, far, look.lean));
}
