// Colours the samples that sample.wgsl made. The window, PNG and GIF all come from here.

struct Scene {
    // The sample coordinates of the target's top-left corner, and samples per pixel.
    origin: vec2f,
    step: f32,
    // How strongly grid lines show, from 0 to 1.
    lines: f32,
    size: vec2u,
    // The first sample's cell modulo 10, since every tenth line is bolder.
    decade: vec2u,
    // A bounded grid's left, top, right and bottom, in pixels.
    walls: vec4f,
    background: vec4f,
    line_colour: vec4f,
    outside: vec4f,
    // Zoomed out: the colours of a block whose cells are all old, half young, and all young.
    tints: array<vec4f, 3>,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage, read> samples: array<u32>;
// The colour of each countdown (x) in each state (y).
@group(0) @binding(2) var palette: texture_2d<f32>;

const WHOLE = 32768.0;
// The brightness of the emptiest block that has a cell in it, so that a lone glider stays visible.
const FLOOR = 0.3;

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

fn sample_at(at: vec2i) -> u32 {
    let inside = all(vec2u(at) < scene.size);
    return select(0u, samples[select(0u, u32(at.y) * scene.size.x + u32(at.x), inside)], inside);
}

// The four samples under a pixel, and the share of the pixel that each covers.
struct Taps {
    values: vec4u,
    weights: vec4f,
}

fn taps(pixel: vec2f) -> Taps {
    let width = min(scene.step, 1.0);
    let start = scene.origin + pixel * scene.step - width / 2.0;
    let first = vec2i(floor(start));
    let far = saturate((fract(start) + width - 1.0) / width);
    let near = 1.0 - far;
    return Taps(
        vec4u(sample_at(first), sample_at(first + vec2i(1, 0)), sample_at(first + vec2i(0, 1)), sample_at(first + 1)),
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
fn small_cells(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let under = taps(pixel.xy);
    let colours = mat4x3f(
        colour_by_age(under.values.x),
        colour_by_age(under.values.y),
        colour_by_age(under.values.z),
        colour_by_age(under.values.w),
    );
    return within_walls(pixel.xy, colours * under.weights);
}

// Cells large enough to look best with crisp edges and, if wanted, grid lines.
@fragment
fn large_cells(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let at = scene.origin + pixel.xy * scene.step;
    let cell = vec2i(floor(at));
    let on_line = fract(at) < vec2f(scene.step);
    let bold = on_line & (fract((vec2f(cell) + vec2f(scene.decade) + 0.5) / 10.0) < vec2f(0.1));
    let line = mix(scene.background.rgb, scene.line_colour.rgb, select(0.11, 0.22, any(bold)));
    return within_walls(pixel.xy, mix(colour_by_age(sample_at(cell)), line, scene.lines * f32(any(on_line))));
}

// One sample a block of cells: brightness shows density, and hue shows age.
@fragment
fn blocks(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let under = taps(pixel.xy);
    let densities = vec4f(under.values & vec4u(0xffffu)) / WHOLE;
    let density = dot(densities, under.weights);
    let youth = dot(densities * vec4f((under.values >> vec4u(16u)) & vec4u(0xffu)) / 255.0, under.weights) / max(density, 1e-9);
    let presence = saturate(7.0 * dot(sign(densities), under.weights));
    let tint = mix(
        mix(scene.tints[0].rgb, scene.tints[1].rgb, saturate(2.0 * youth)),
        scene.tints[2].rgb,
        saturate(2.0 * youth - 1.0),
    );
    return within_walls(pixel.xy, mix(scene.background.rgb, tint, presence * mix(FLOOR, 1.0, sqrt(density))));
}
