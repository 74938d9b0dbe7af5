//! Text, lines and polygons that lie over a world, and how they are painted into an export. The
//! window paints the same figures with egui.

use super::camera::Pixel;
use super::lettering;
use super::palette::Colour;

/// Each row of pixels is sampled along so many lines, for smooth edges.
const LINES_A_ROW: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alignment {
    Left,
    #[default]
    Centre,
    Right,
}

/// Lines of text whose middle is at `at`.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub text: String,
    pub at: Pixel,
    /// The height of the font, in pixels.
    pub size: f64,
    /// Clockwise, in radians.
    pub angle: f64,
    pub alignment: Alignment,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outline {
    Text(Text),
    Line { points: Vec<Pixel>, width: f64 },
    Polygon(Vec<Pixel>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub outline: Outline,
    pub colour: Colour,
    pub opacity: f32,
}

/// Each side of a closed polygon.
fn sides(polygon: &[Pixel]) -> impl Iterator<Item = (Pixel, Pixel)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// Where a side, carried on if need be, is at the height `y`.
fn x_at((from, to): (Pixel, Pixel), y: f64) -> f64 {
    from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y)
}

fn crosses((from, to): (Pixel, Pixel), y: f64) -> bool {
    (from.y <= y) != (to.y <= y)
}

/// A polygon cut into trapezoids at the height of each corner, for a painter that can fill only
/// convex shapes.
pub fn trapezoids(polygon: &[Pixel]) -> Vec<[Pixel; 4]> {
    let mut heights = Vec::from_iter(polygon.iter().map(|corner| corner.y));
    heights.sort_by(f64::total_cmp);
    heights.dedup();
    let mut pieces = Vec::new();
    for &[top, bottom] in heights.array_windows() {
        let middle = (top + bottom) / 2.0;
        let mut walls = Vec::from_iter(sides(polygon).filter(|&side| crosses(side, middle)));
        walls.sort_by(|&one, &other| x_at(one, middle).total_cmp(&x_at(other, middle)));
        // From left to right the walls lead in and out by turns, so each pair bounds a piece.
        for &[left, right] in walls.as_chunks::<2>().0 {
            let corners = [(left, top), (right, top), (right, bottom), (left, bottom)];
            pieces.push(corners.map(|(side, y)| Pixel::new(x_at(side, y), y)));
        }
    }
    pieces
}

/// A rectangle round one stretch of a line. It overshoots both ends, which closes the corners.
fn stretch(from: Pixel, to: Pixel, width: f64) -> Vec<Pixel> {
    let (sine, cosine) = (to.y - from.y).atan2(to.x - from.x).sin_cos();
    // `(x, y)` is half a width along the line, and so `(y, -x)` is half a width across it. Each
    // corner is one such step beyond an end and one to a side.
    let x = cosine * width / 2.0;
    let y = sine * width / 2.0;
    vec![
        Pixel::new(from.x - x + y, from.y - y - x),
        Pixel::new(to.x + x + y, to.y + y - x),
        Pixel::new(to.x + x - y, to.y + y + x),
        Pixel::new(from.x - x - y, from.y - y + x),
    ]
}

impl Outline {
    /// Polygons that together cover it, when they are filled by the non-zero winding rule.
    fn polygons(&self) -> Vec<Vec<Pixel>> {
        match self {
            Self::Text(text) => lettering::polygons(text),
            Self::Line { points, width } => {
                points.array_windows().map(|&[from, to]| stretch(from, to, *width)).collect()
            }
            Self::Polygon(corners) => vec![corners.clone()],
        }
    }
}

/// Follows one horizontal line at the height `y` through a row of pixels, and adds to each pixel's
/// `coverage` for the part of that line that is inside the shape. By the non-zero winding rule, a
/// point is inside if the sides to its left that go down do not cancel those that go up.
fn cover(sides: &[(Pixel, Pixel)], y: f64, coverage: &mut [f32]) {
    let mut crossings = Vec::new();
    for &(from, to) in sides {
        if crosses((from, to), y) {
            let direction = if from.y < to.y { 1 } else { -1 };
            crossings.push((x_at((from, to), y), direction));
        }
    }
    crossings.sort_by(|(one_x, _), (other_x, _)| one_x.total_cmp(other_x));
    let mut winding = 0;
    for &[(left, direction), (right, _)] in crossings.array_windows() {
        winding += direction;
        if winding != 0 {
            // The line is inside the shape from `left` to `right`. Each pixel gains the share of
            // its width that lies between them: 1.5 to 3.25 gives pixels 1, 2 and 3 a half, all and
            // a quarter.
            let columns = coverage.iter_mut().enumerate().take(right.ceil() as usize);
            for (column, covered) in columns.skip(left as usize) {
                let share = right.min(column as f64 + 1.0) - left.max(column as f64);
                *covered += share as f32 / LINES_A_ROW as f32;
            }
        }
    }
}

/// Paints the figures over `strip`, which is rows of RGB bytes, `width` pixels each. Its first row
/// is row `top` of the picture.
pub(super) fn paint(figures: &[Figure], strip: &mut [u8], width: usize, top: usize) {
    for figure in figures {
        let polygons = figure.outline.polygons();
        let sides = Vec::from_iter(polygons.iter().flat_map(|polygon| sides(polygon)));
        // Every corner starts a side, and y grows downwards.
        let highest = sides.iter().map(|(from, _)| from.y).fold(f64::INFINITY, f64::min);
        let lowest = sides.iter().map(|(from, _)| from.y).fold(f64::NEG_INFINITY, f64::max);
        let leftmost = sides.iter().map(|(from, _)| from.x).fold(f64::INFINITY, f64::min);
        let rightmost = sides.iter().map(|(from, _)| from.x).fold(f64::NEG_INFINITY, f64::max);
        let end = ((rightmost + 1.0) as usize).min(width);
        for (y, row) in (top..).map(|y| y as f64).zip(strip.chunks_mut(3 * width)) {
            if y + 1.0 < highest || y > lowest {
                continue;
            }
            let is_in_row =
                |(from, to): &(Pixel, Pixel)| from.y.min(to.y) <= y + 1.0 && from.y.max(to.y) >= y;
            let sides = Vec::from_iter(sides.iter().copied().filter(is_in_row));
            // Edges are smoothed by measuring the shape along several lines through each row.
            let mut coverage = vec![0.0; end];
            for line in 0..LINES_A_ROW {
                cover(&sides, y + (line as f64 + 0.5) / LINES_A_ROW as f64, &mut coverage);
            }
            let pixels = row.as_chunks_mut::<3>().0.iter_mut().zip(coverage);
            for (pixel, covered) in pixels.skip(leftmost as usize) {
                if covered > 0.0 {
                    *pixel = Colour(*pixel).mix(figure.colour, covered * figure.opacity).0;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_concave_polygon_covers_its_own_area_in_both_painters() {
        let corners = [(-2, 0), (4, 0), (4, 4), (2, 4), (2, 2), (-2, 2)];
        let polygon = Vec::from_iter(corners.map(|(x, y)| Pixel::new(x.into(), y.into())));
        let area = |[a, b, c, d]: [Pixel; 4]| (b.x - a.x + c.x - d.x) / 2.0 * (d.y - a.y);
        assert_eq!(trapezoids(&polygon).into_iter().map(area).sum::<f64>(), 16.0);

        let outline = Outline::Polygon(polygon);
        let mut strip = [0; 3 * 5 * 2];
        paint(&[Figure { outline, colour: Colour([1; 3]), opacity: 1.0 }], &mut strip, 5, 1);
        assert_eq!(Vec::from_iter(strip.into_iter().step_by(3)), [1, 1, 1, 1, 0, 0, 0, 1, 1, 0]);
    }
}
