// Colours the samples that sample.wgsl made. The window, PNG and GIF all come from here.

// How blocks are coloured at this zoom; render/distance.rs explains it.
struct Distance {
    colours: mat4x4f,
    heats: vec4f,
    coolest: vec4f,
    ramp_steps: mat4x4f,
    dying: f32,
    allowance: f32,
    focus: f32,
    is_sharp: f32,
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
    // Where the first sample lies in the first region, and the samples along a region's side.
    region_corner: vec2i,
    region_side: i32,
    // 1 if each sample is a single cell.
    has_single_cells: u32,
    distance: Distance,
}

@group(0) @binding(0) var<uniform> scene: Scene;
// The samples in reading order, wrapped at SAMPLE_COLUMNS. WebGL2 has no storage buffers.
@group(0) @binding(1) var samples: texture_2d<u32>;
// The colour of each countdown (x) in each state (y).
@group(0) @binding(2) var palette: texture_2d<f32>;

// The bits of what `measure_region` has found in each region.
@group(1) @binding(0) var regions: texture_2d<u32>;

const WHOLE = 8192.0;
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

fn mean_of_cells(under: Taps) -> vec3f {
    let colours = mat4x3f(
        colour_by_age(under.values.x),
        colour_by_age(under.values.y),
        colour_by_age(under.values.z),
        colour_by_age(under.values.w),
    );
    return colours * under.weights;
}

// One sample a cell, at a zoom where cell edges may fall inside a pixel.
@fragment
fn small_cells(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = upright(position);
    return within_walls(pixel, mean_of_cells(taps(pixel, false)));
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

// The rest of this file draws a view that is zoomed out. Colours here have the background taken off.

// Keeps a division by an empty region's figures finite.
const TINY = 1e-20;
// From this share of the cost on, a region moves towards showing every block at full colour.
const NEARLY_AFFORDED = 0.62;

fn density_of(sample: u32) -> f32 {
    if scene.has_single_cells == 1u {
        return f32(sample > 0xffu);
    }
    return f32(sample & 0x3fffu) / WHOLE;
}

// The shares of a block that are newborn, young, old and faded.
fn kinds_of(sample: u32) -> vec4f {
    let shares = vec3f((vec3u(sample) >> vec3u(14u, 20u, 26u)) & vec3u(63u)) / 63.0;
    let density = density_of(sample);
    let dying = min(scene.distance.dying * shares.z, density);
    let old = max(density * (1.0 - shares.x - shares.y) - dying, 0.0);
    return vec4f(density * shares.xy, old, shares.z);
}

// The ramp's colour at a heat.
fn ember(heat: f32) -> vec3f {
    let eighths = saturate(8.0 * heat - vec4f(4.0, 5.0, 6.0, 7.0));
    return (scene.distance.coolest * saturate(2.0 * heat) + scene.distance.ramp_steps * eighths).rgb;
}

fn greatest(colour: vec3f) -> f32 {
    return max(colour.r, max(colour.g, colour.b));
}

struct Region {
    // The most by which the ramp would move a channel of its mean colour, and would raise one.
    shift: f32,
    rise: f32,
    // The mean cube of its blocks' heats, and the share of them that are occupied.
    cubed_heat: f32,
    occupied: f32,
}

// Fills the texture of regions.
@fragment
fn measure_region(@builtin(position) region: vec4f) -> @location(0) vec4u {
    let corner = vec2i(region.xy) * scene.region_side - scene.region_corner;
    let first = max(corner, vec2i(0));
    let end = min(corner + scene.region_side, vec2i(scene.size));
    var kinds = vec4f();
    var cubed_heat = 0.0;
    var occupied = 0.0;
    for (var y = first.y; y < end.y; y++) {
        for (var x = first.x; x < end.x; x++) {
            let sample = sample_at(vec2i(x, y));
            let own = kinds_of(sample);
            let heat = dot(own, scene.distance.heats);
            kinds += own;
            cubed_heat += heat * heat * heat;
            occupied += sign(density_of(sample));
        }
    }
    let blocks = f32((end.x - first.x) * (end.y - first.y));
    let mean = kinds / blocks;
    let change = ember(dot(mean, scene.distance.heats)) - (scene.distance.colours * mean).rgb;
    // On a light background, a colour rises by getting darker.
    let rise = greatest(change * sign(scene.distance.coolest.rgb));
    return bitcast<vec4u>(vec4f(greatest(abs(change)), rise, cubed_heat / blocks, occupied / blocks));
}

fn region_texel(at: vec2i) -> vec4f {
    let last = vec2i(textureDimensions(regions)) - 1;
    return bitcast<vec4f>(textureLoad(regions, clamp(at, vec2i(0), last), 0));
}

// A blend of the four regions whose middles are nearest to a pixel.
fn region_at(pixel: vec2f) -> Region {
    let place = scene.origin + pixel * scene.step + vec2f(scene.region_corner);
    let start = place / f32(scene.region_side) - 0.5;
    let first = vec2i(floor(start));
    let far = fract(start);
    let upper = mix(region_texel(first), region_texel(first + vec2i(1, 0)), far.x);
    let lower = mix(region_texel(first + vec2i(0, 1)), region_texel(first + 1), far.x);
    let blend = mix(upper, lower, far.y);
    return Region(blend.x, blend.y, blend.z, blend.w);
}

// One sample a cell, at a zoom where some cells share a pixel. As far as the allowance goes, such a
// pixel shows the highest state, and of that the youngest cell.
@fragment
fn shared_cells(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = upright(position);
    let under = taps(pixel, true);
    // WebGL2 cannot `select` within vectors of integers, so this multiplies by 0 or 1.
    let shown = under.values * vec4u(under.weights > vec4f());
    let highest = colour_by_age(max(max(shown.x, shown.y), max(shown.z, shown.w)));
    let brightening = region_at(pixel).occupied * (scene.step * scene.step - 1.0);
    let afforded = min(scene.distance.allowance / max(brightening, TINY), 1.0);
    return within_walls(pixel, mix(mean_of_cells(under), highest, afforded));
}

// One sample a block of cells.
@fragment
fn blocks(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = upright(position);
    let look = scene.distance;
    let under = taps(pixel, look.is_sharp > 0.5);
    let region = region_at(pixel);

    let values = under.values;
    let kinds = mat4x4f(kinds_of(values.x), kinds_of(values.y), kinds_of(values.z),
        kinds_of(values.w));
    let densities = vec4f(values & vec4u(0x3fffu)) / WHOLE;
    let heats = look.heats * kinds;
    let heat = dot(heats, under.weights);
    let heat_of_its_cells = heat / max(dot(densities, under.weights), TINY);

    // The allowance goes first to turning the true colours into the ramp's.
    let turned = min(look.allowance / max(region.shift, TINY), 1.0);
    let left_over = max(look.allowance - turned * region.rise, 0.0);
    let spare_heat = left_over / max(2.0 * greatest(abs(look.coolest.rgb)), 1.0);

    // Both of these portions have a mean of 1 over the region.
    let by_heat = dot(heats * heats * heats, under.weights) / max(region.cubed_heat, TINY);
    let evenly = dot(sign(densities), under.weights) / max(region.occupied, TINY);
    let warmed = min(heat + spare_heat * mix(evenly, by_heat, look.focus), heat_of_its_cells);

    // Above orange the ramp grows no brighter, so a sparse region can afford its cells' own colours
    // sooner than its spare heat says.
    let share_afforded = (look.allowance + region.shift) / max(region.occupied, TINY);
    let glowing = mix(warmed, heat_of_its_cells, saturate(4.0 * (share_afforded - NEARLY_AFFORDED)));

    let true_colour = (look.colours * (kinds * under.weights)).rgb;
    return within_walls(pixel, scene.background.rgb + mix(true_colour, ember(glowing), turned));
}
