//! Finds, adds, moves and rewords a script's labels and arrows, for someone who has a mouse.
//!
//! Each change gives the pattern's comments anew, and leaves their other commands as they were
//! written. A *handle* is one point of an annotation: a label has one, and an arrow two.

use emberlife_life::{Point, Rect};

use super::annotations::{AnnotationKind, Setting};
use super::show::{LETTER_WIDTH, Lens, Show};
use super::text::{lines, replace_commands};
use super::words::{in_quotes, spelt, zoom_number};
use super::{Time, Topic};
use crate::render::figures::Outline;
use crate::render::{Colour, Pixel};

/// The points from an arrow or its end within which a press takes hold of it.
const REACH: f64 = 8.0;

/// What a press has taken hold of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grip {
    /// The annotation's number in the script.
    pub number: usize,
    /// One of its handles, or else all of it.
    pub handle: Option<usize>,
}

/// The word that a script shows as just this text.
fn quoted(text: &str) -> String {
    // A `#` would start a variable, and a backslash at the end would hide the closing quote.
    let text = text.replace('#', "##");
    in_quotes(&if text.ends_with('\\') { text + " " } else { text })
}

fn distance_to_line(at: Pixel, from: Pixel, to: Pixel) -> f64 {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let along = ((at.x - from.x) * dx + (at.y - from.y) * dy) / (dx * dx + dy * dy).max(1e-9);
    let along = along.clamp(0.0, 1.0);
    (from.x + along * dx - at.x).hypot(from.y + along * dy - at.y)
}

/// The labels and arrows of a show, at one moment.
pub struct Labels<'a> {
    pub show: &'a Show,
    pub time: Time,
    /// The comments that the show was read from.
    pub comments: &'a [String],
}

impl Labels<'_> {
    fn anchor(&self) -> Point {
        self.show.frame_at(self.time).label_origin
    }

    /// The topmost label or arrow that is seen on `cell`.
    pub fn grip_at(&self, cell: Point, Lens { camera, density }: Lens) -> Option<Grip> {
        let setting = Setting {
            camera,
            density,
            anchor: self.anchor(),
            generation: self.time.generation,
            ground: Colour([0; 3]),
            expand: &|text| text.into(),
        };
        let corner = camera.pixel_of(cell);
        let half_cell = camera.at.zoom / 2.0;
        let at = Pixel::new(corner.x + half_cell, corner.y + half_cell);
        let reach = (REACH * density).max(half_cell);
        let annotations = self.show.script.annotations.list.iter().enumerate();
        annotations.rev().find_map(|(number, annotation)| {
            let whole = Grip { number, handle: None };
            match (annotation.seen(&setting)?, &annotation.form) {
                (Outline::Text(label), _) => {
                    let letters = label.text.lines().map(|line| line.chars().count()).max()?;
                    let half_width = (LETTER_WIDTH * label.size * letters as f64 / 2.0).max(reach);
                    let half_height =
                        (0.6 * label.size * label.text.lines().count() as f64).max(reach);
                    let is_on = (at.x - label.at.x).abs() <= half_width
                        && (at.y - label.at.y).abs() <= half_height;
                    if is_on { Some(whole) } else { None }
                }
                (Outline::Line { points, .. }, AnnotationKind::Arrow) => {
                    let is_near = |end: &Pixel| (at.x - end.x).hypot(at.y - end.y) <= reach;
                    let handle = points[..2].iter().position(is_near);
                    let is_on = distance_to_line(at, points[0], points[1]) <= reach;
                    if is_on { Some(Grip { handle, ..whole }) } else { None }
                }
                _ => None,
            }
        })
    }

    /// The handles that lie in `rect`.
    pub fn grips_in(&self, rect: Rect) -> Vec<Grip> {
        let mut grips = Vec::new();
        for (number, annotation) in self.show.script.annotations.list.iter().enumerate() {
            for (handle, &point) in annotation.points.iter().enumerate() {
                if rect.contains(self.cell_of(point)) {
                    grips.push(Grip { number, handle: Some(handle) });
                }
            }
        }
        grips
    }

    fn cell_of(&self, [x, y]: [f64; 2]) -> Point {
        let far = emberlife_life::COORDINATE_LIMIT as f64;
        self.anchor().offset(x.round().clamp(-far, far) as i64, y.round().clamp(-far, far) as i64)
    }

    /// A label's text as it is typed. An arrow has none.
    pub fn text(&self, number: usize) -> Option<String> {
        match &self.show.script.annotations.list.get(number)?.form {
            AnnotationKind::Label(text) => Some(text.replace("##", "#")),
            _ => None,
        }
    }

    /// Adds a command before all the others, so that no style of theirs applies to it.
    fn with_command(&self, name: &str, cells: &[Point], lens: Lens, text: &str) -> Vec<String> {
        let anchor = self.anchor();
        let places =
            cells.iter().map(|cell| format!("{} {} ", cell.x - anchor.x, cell.y - anchor.y));
        let zoom = spelt(zoom_number(lens.camera.at.zoom / lens.density));
        let command = format!("[[ {name} {}{zoom}{text} ]]", String::from_iter(places));
        let mut comments = self.comments.to_vec();
        let opens_script = |line: &String| line.split_whitespace().any(|word| word == "[[");
        comments.insert(comments.iter().position(opens_script).unwrap_or(comments.len()), command);
        comments
    }

    /// A new label has its usual size at the zoom of `lens`, and grows and shrinks with the cells.
    pub fn with_label(&self, cell: Point, text: &str, lens: Lens) -> Vec<String> {
        self.with_command("LABEL", &[cell], lens, &format!(" {}", quoted(text)))
    }

    pub fn with_arrow(&self, tail: Point, tip: Point, lens: Lens) -> Vec<String> {
        self.with_command("ARROW", &[tail, tip], lens, "")
    }

    /// Rewrites annotations' commands. `rewrite` is given each one's number and words.
    fn rewritten(&self, rewrite: impl Fn(usize, &[&str]) -> Option<String>) -> Vec<String> {
        lines(replace_commands(self.comments, &self.show.script, |topic, words| match topic {
            Topic::Annotation(number) => rewrite(number, words),
            _ => None,
        }))
    }

    /// Gives a label another text. An empty one removes the label, or the arrow.
    pub fn reworded(&self, number: usize, text: &str) -> Vec<String> {
        self.rewritten(|own, words| match words.split_last() {
            _ if own != number => None,
            Some((_, before)) if !text.is_empty() => {
                Some(format!("{} {}", before.join(" "), quoted(text)))
            }
            _ => Some(String::new()),
        })
    }

    /// Moves what the `grips` hold, each handle to where `way` takes its cell.
    pub fn moved(&self, grips: &[Grip], way: impl Fn(Point) -> Point) -> Vec<String> {
        self.rewritten(|number, words| {
            let mut words = Vec::from_iter(words.iter().map(|&word| word.to_owned()));
            let mut has_moved = false;
            for (handle, &[x, y]) in
                self.show.script.annotations.list[number].points.iter().enumerate()
            {
                let holds = |grip: &Grip| {
                    grip.number == number && grip.handle.is_none_or(|it| it == handle)
                };
                if grips.iter().any(holds) {
                    let from = self.cell_of([x, y]);
                    let to = way(from);
                    // The command's name is followed by an x and a y for each handle.
                    words[1 + 2 * handle] = spelt(x + (to.x - from.x) as f64);
                    words[2 + 2 * handle] = spelt(y + (to.y - from.y) as f64);
                    has_moved = true;
                }
            }
            if has_moved { Some(words.join(" ")) } else { None }
        })
    }
}
