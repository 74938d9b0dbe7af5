//! Text as polygons, in the window's own font, for exports.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, OutlineCurve, Point};

use super::camera::Pixel;
use super::figures::{Alignment, Text};

/// The straight pieces that stand for one curve of a letter.
const PIECES: usize = 5;

/// The units in the height of a font that does not say.
const USUAL_UNITS_PER_EM: f32 = 1000.0;

/// The built-in font. As a static, it is in the program only once, however many use it.
pub static FONT_FILE: &[u8] = epaint_default_fonts::UBUNTU_LIGHT;

static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(FONT_FILE).expect("the built-in font is sound"));

/// The point that is `share` of the way along a Bezier curve, by de Casteljau's method: each pair
/// of neighbouring controls gives way to a point between them, until only one is left.
fn along(controls: &[Point], share: f32) -> Point {
    let between = |&[from, to]: &[Point; 2]| {
        ab_glyph::point(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share)
    };
    match controls {
        [only] => *only,
        _ => along(&Vec::from_iter(controls.array_windows().map(between)), share),
    }
}

/// The closed outlines of a letter, in the font's units, with y upwards.
fn contours(letter: char) -> Vec<Vec<Point>> {
    let mut contours: Vec<Vec<Point>> = Vec::new();
    let mut pen = None;
    for curve in FONT.outline(FONT.glyph_id(letter)).into_iter().flat_map(|it| it.curves) {
        let controls = match curve {
            OutlineCurve::Line(a, b) => vec![a, b],
            OutlineCurve::Quad(a, b, c) => vec![a, b, c],
            OutlineCurve::Cubic(a, b, c, d) => vec![a, b, c, d],
        };
        let points = (0..=PIECES).map(|piece| along(&controls, piece as f32 / PIECES as f32));
        // A curve that starts where the last one ended belongs to the same outline.
        match contours.last_mut() {
            Some(contour) if pen == Some(controls[0]) => contour.extend(points),
            _ => contours.push(points.collect()),
        }
        pen = controls.last().copied();
    }
    contours
}

fn advance(letter: char) -> f32 {
    FONT.h_advance_unscaled(FONT.glyph_id(letter))
}

/// The outlines of every letter of a text, in the picture's pixels.
pub fn polygons(Text { text, at, size, angle, alignment }: &Text) -> Vec<Vec<Pixel>> {
    let pixels_a_unit = size / f64::from(FONT.units_per_em().unwrap_or(USUAL_UNITS_PER_EM));
    let (sine, cosine) = angle.sin_cos();
    // The text is laid out in the font's units, from its middle. This scales a point of it, turns
    // it and moves it into place.
    let place = |x: f32, y: f32| {
        let [x, y] = [x, y].map(|units| f64::from(units) * pixels_a_unit);
        Pixel::new(at.x + x * cosine - y * sine, at.y + x * sine + y * cosine)
    };
    let width_of = |line: &str| line.chars().map(advance).sum::<f32>();
    let widest = text.lines().map(width_of).fold(0.0, f32::max);
    let line_height = FONT.height_unscaled() + FONT.line_gap_unscaled();
    let mut baseline = FONT.ascent_unscaled() - line_height * text.lines().count() as f32 / 2.0;
    let mut polygons = Vec::new();
    for line in text.lines() {
        let mut left = match alignment {
            Alignment::Left => -widest / 2.0,
            Alignment::Centre => -width_of(line) / 2.0,
            Alignment::Right => widest / 2.0 - width_of(line),
        };
        for letter in line.chars() {
            for contour in contours(letter) {
                // The font's y runs upwards and the picture's downwards.
                polygons
                    .push(contour.iter().map(|it| place(left + it.x, baseline - it.y)).collect());
            }
            left += advance(letter);
        }
        baseline += line_height;
    }
    polygons
}
