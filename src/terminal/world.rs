//! The world in characters: two half blocks each, or eight Braille dots when zoomed out.

use emberlife_engine::{Colouring, Raster, Sample, Sampled, Samples};
use emberlife_life::Point;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::style::{Depth, colour};
use crate::control::{Document, SharedState};
use crate::render::{Camera, Colour, Distance, Pixel};

/// Selections, the cursor and floating pastes.
const MARK: Colour = Colour([0x5f, 0xd7, 0xff]);

/// The column and row of each bit of a Braille character.
const BRAILLE: [(u16, u16); 8] = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)];

/// The smallest part of a character that can be set.
#[derive(Clone, Copy)]
struct Dot {
    colour: Colour,
    /// What lies under the cell.
    ground: Colour,
    occupied: bool,
    is_cursor: bool,
}

struct Dots<'a> {
    doc: &'a Document,
    shared: &'a SharedState,
    /// Its pixels are dots.
    camera: Camera,
    raster: Raster,
    samples: &'a [Sample],
    colouring: Colouring,
    distance: Distance,
}

impl Dots<'_> {
    /// The dot at `x`, `y`, counted in dots from the view's top-left corner. It has the colour of
    /// its cell or block, or of a floating paste over that, and is tinted under the cursor or a
    /// selection.
    fn at(&self, x: u16, y: u16) -> Dot {
        let palette = self.doc.palette(self.shared);
        let editor = &self.doc.editor;
        let raster = self.raster;
        let cell = self.camera.cell_at(Pixel::new(f64::from(x) + 0.5, f64::from(y) + 0.5));
        // Zoomed out, the cursor marks the whole block that its cell is in.
        let is_cursor =
            editor.cursor.is_some_and(|cursor| raster.place(cursor) == raster.place(cell));
        let pasted = editor.floating.as_ref().is_some_and(|paste| {
            paste.cells.get(Point::new(cell.x - paste.at.x, cell.y - paste.at.y)) != 0
        });
        // A cell outside a bounded grid has no sample.
        let sample = raster.index(cell).map(|index| self.samples[index]);
        let rule = &self.doc.status().spec.rule;
        let ground = if sample.is_some() {
            palette.ground(rule)
        } else {
            palette.outside().mix(palette.lines(), 0.1)
        };
        let (colour, occupied) = match sample {
            _ if pasted => (MARK, true),
            None => (ground, false),
            Some(block) if raster.level > 0 && self.colouring != Colouring::Heat => {
                (self.distance.of_block(ground, block), block.density() > 0.0)
            }
            Some(one) => (palette.of_sample(one, rule, self.colouring), one.state() != 0),
        };
        let tint = match (is_cursor, occupied) {
            (true, true) => 0.45,
            (true, false) => 0.7,
            _ if editor.selection.is_some_and(|rect| rect.contains(cell)) => 0.3,
            _ => 0.0,
        };
        Dot { colour: colour.mix(MARK, tint), ground: ground.mix(MARK, tint), occupied, is_cursor }
    }

    /// The character for two dots, one above the other, with its foreground and background colours.
    /// In colour, `▀` shows the top dot as foreground and the bottom one as background. Without
    /// colour, the symbol alone shows which are occupied.
    fn half_blocks(&self, column: u16, row: u16, depth: Depth) -> (char, Colour, Colour) {
        let top = self.at(column, 2 * row);
        let bottom = self.at(column, 2 * row + 1);
        let symbol = match (depth, top.occupied, bottom.occupied) {
            (Depth::Plain, true, true) => '█',
            (Depth::Plain, true, false) => '▀',
            (Depth::Plain, false, true) => '▄',
            (Depth::Plain, false, false) => ' ',
            _ if top.colour == bottom.colour => ' ',
            _ => '▀',
        };
        (plain_cursor(&[top, bottom], depth).unwrap_or(symbol), top.colour, bottom.colour)
    }

    /// The character for eight dots, two across and four down, with its foreground and background
    /// colours. The dots share one foreground, so the colour that stands out most is chosen.
    fn braille(&self, column: u16, row: u16, depth: Depth) -> (char, Colour, Colour) {
        let dots = BRAILLE.map(|(x, y)| self.at(2 * column + x, 4 * row + y));
        // The Braille characters start at U+2800, and bit n of the offset raises dot n of
        // `BRAILLE`.
        let bits = dots.iter().rev().fold(0, |bits, dot| bits << 1 | u32::from(dot.occupied));
        let symbol = if bits == 0 { ' ' } else { char::from_u32(0x2800 + bits).unwrap_or(' ') };
        let ground = dots.iter().find(|dot| dot.is_cursor).unwrap_or(&dots[0]).ground;
        let contrast =
            |ink: &Colour| (0..3).map(|i| u32::from(ink.0[i].abs_diff(ground.0[i]))).sum::<u32>();
        let ink = dots.iter().filter(|dot| dot.occupied).map(|dot| dot.colour).max_by_key(contrast);
        (plain_cursor(&dots, depth).unwrap_or(symbol), ink.unwrap_or(ground), ground)
    }
}

/// Without colour the cursor needs a symbol of its own.
fn plain_cursor(dots: &[Dot], depth: Depth) -> Option<char> {
    let cursor = dots.iter().find(|dot| dot.is_cursor && depth == Depth::Plain)?;
    Some(if cursor.occupied { '@' } else { '+' })
}

/// Draws the world's latest samples into `area`, if there are any.
pub fn draw(frame: &mut Buffer, area: Rect, doc: &Document, shared: &SharedState, depth: Depth) {
    let Some(Sampled { samples: Samples::Cpu(samples), raster, colouring, spec, .. }) =
        &doc.samples.sampled
    else {
        return;
    };
    let distance =
        Distance::new(doc.palette(shared), &spec.rule, *colouring, doc.view.camera.at.zoom);
    let dots = Dots {
        doc,
        shared,
        camera: doc.view.drawing_camera(),
        raster: *raster,
        samples,
        colouring: *colouring,
        distance,
    };
    // When zoomed out, the drawing camera has four dots for each of the view's pixels, which takes
    // Braille. Otherwise the two cameras are the same.
    let is_dense = dots.camera != doc.view.camera;
    for place in area.positions() {
        let (column, row) = (place.x - area.x, place.y - area.y);
        let (symbol, ink, ground) = if is_dense {
            dots.braille(column, row, depth)
        } else {
            dots.half_blocks(column, row, depth)
        };
        frame[place].set_char(symbol).set_fg(colour(ink)).set_bg(colour(ground));
    }
}
