//! A script's labels, arrows and polygons, and the figures that they make on a screen.
//!
//! An annotation's *family* is label, arrow or polygon, and each family has its own style. Its
//! positions count from a cell called the *anchor*. Sizes are in typographic points, and the
//! *density* is the pixels in one. The *ground* is the background's colour.

use emberlife_base::error::{Error, Result};
use emberlife_base::wording::printable;
use emberlife_life::Point;

use super::Topic;
use super::words::{Arguments, as_zoom, spelt};
use crate::render::figures::{Alignment, Figure, Outline, Text};
use crate::render::{Camera, Colour, Pixel};

/// Each is looked at in every frame, so their number and their sizes are limited.
const MOST_ANNOTATIONS: usize = 2000;
const MOST_CORNERS: usize = 1000;
const LONGEST_LABEL: usize = 2000;
/// No font or line is drawn larger than this many pixels.
const LARGEST: f64 = 400.0;
/// An annotation is seen from this many times nearer and further than its own zoom.
const ZOOM_LATITUDE: f64 = 4.0;
/// The angle between an arrow and each barb of its head, in radians.
const BARB_ANGLE: f64 = 0.52;

/// The most steps that a fade is written in, where it has to be written step by step.
const MOST_FADE_STEPS: f64 = 64.0;

/// The start of the names of the commands for each family, which has a style of its own.
const FAMILIES: [&str; 3] = ["LABEL", "ARROW", "POLY"];

/// The generations in which an annotation is seen.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Lifetime {
    first: f64,
    last: f64,
    /// The generations that it takes to fade in after the first, and to fade out before the last.
    fade: f64,
}

/// The generation at which an annotation appears, and sets out if it moves.
fn first_generation(lifetime: Option<Lifetime>) -> f64 {
    lifetime.map_or(0.0, |lifetime| lifetime.first)
}

#[derive(Clone, Debug)]
struct Style {
    /// `None` stands out from the background.
    colour: Option<Colour>,
    /// The font's height or the line's width, in points, at the annotation's own zoom.
    size: f64,
    is_size_fixed: bool,
    /// The share of an arrow's length that its head takes.
    head: f64,
    opacity: f64,
    /// `None` is seen in every generation.
    lifetime: Option<Lifetime>,
    degrees: f64,
    zooms: Option<[f64; 2]>,
    /// It is seen only so many cells from the middle of the view.
    view_distance: Option<f64>,
    /// Cells a generation.
    velocity: [f64; 2],
    has_shadow: bool,
    alignment: Alignment,
}

impl Style {
    fn of_size(size: f64) -> Self {
        Self {
            colour: None,
            size,
            is_size_fixed: false,
            head: 0.1,
            opacity: 1.0,
            lifetime: None,
            degrees: 0.0,
            zooms: None,
            view_distance: None,
            velocity: [0.0; 2],
            has_shadow: true,
            alignment: Alignment::Centre,
        }
    }

    /// Takes in a setting, such as the `SIZE` of `LABELSIZE`. Returns whether a style has it.
    fn obey(&mut self, setting: &str, arguments: &mut Arguments) -> Result<bool> {
        match setting {
            "SIZE" => {
                self.size = arguments.within(1.0..=128.0)?;
                // A second number is the share of an arrow's length that its head takes.
                self.head = arguments.optional_number().unwrap_or(self.head).clamp(0.0, 1.0);
                self.is_size_fixed = arguments.takes("FIXED");
            }
            "ALPHA" => self.opacity = arguments.within(0.0..=1.0)?,
            "T" if arguments.takes("ALL") => self.lifetime = None,
            "T" => {
                let [first, last] = arguments.pair()?;
                self.lifetime = Some(Lifetime { first, last, fade: arguments.number()? });
            }
            "ANGLE" => {
                self.degrees = arguments.number()?;
                // The camera never turns, so every angle is fixed.
                arguments.takes("FIXED");
            }
            "ZOOMRANGE" if arguments.takes("OFF") => self.zooms = None,
            "ZOOMRANGE" => self.zooms = Some([arguments.zoom()?, arguments.zoom()?]),
            "VIEWDIST" if arguments.takes("OFF") => self.view_distance = None,
            "VIEWDIST" => self.view_distance = Some(arguments.number()?),
            "TRACK" if arguments.takes("FIXED") => self.velocity = [0.0; 2],
            "TRACK" => self.velocity = arguments.pair()?,
            "SHADOW" => self.has_shadow = arguments.switch(),
            "ALIGN" => {
                self.alignment =
                    arguments.required("LEFT, CENTER or RIGHT", |word| match word {
                        "LEFT" => Some(Alignment::Left),
                        "RIGHT" => Some(Alignment::Right),
                        "CENTER" => Some(Alignment::Centre),
                        _ => None,
                    })?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// From 0 to 1, how far it has faded in.
    fn presence(&self, generation: f64) -> f64 {
        let Some(Lifetime { first, last, fade }) = self.lifetime else { return 1.0 };
        let inside = (generation - first).min(last - generation.floor());
        if inside < 0.0 { 0.0 } else { ((inside + 1.0) / (fade + 1.0)).min(1.0) }
    }
}

#[derive(Clone, Debug)]
pub(super) enum AnnotationKind {
    Label(String),
    Arrow,
    Line,
    Polygon,
}

#[derive(Clone, Debug)]
pub(super) struct Annotation {
    /// Which of the [`FAMILIES`] it is in.
    family: usize,
    pub form: AnnotationKind,
    /// In cells from the anchor.
    pub points: Vec<[f64; 2]>,
    /// The zoom at which it has its style's size.
    zoom: f64,
    style: Style,
}

/// Where and when annotations are seen.
pub struct Setting<'a> {
    pub camera: Camera,
    /// Pixels a point.
    pub density: f64,
    pub anchor: Point,
    pub generation: f64,
    /// What the annotations lie on.
    pub ground: Colour,
    /// Fills in the variables of a label.
    pub expand: &'a dyn Fn(&str) -> String,
}

impl Annotation {
    /// How opaque it is, or 0 if the camera is too near, too far or too far to one side.
    /// `first_point` is where its first point is on the screen.
    fn opacity(&self, setting: &Setting, first_point: Pixel) -> f64 {
        let Setting { camera, density, .. } = *setting;
        // It is seen between these two zooms, which are in points a cell.
        let [furthest, nearest] = match self.style.zooms {
            Some(zooms) => zooms,
            None if self.style.is_size_fixed => [0.0, f64::INFINITY],
            None => [self.zoom / ZOOM_LATITUDE, self.zoom * ZOOM_LATITUDE],
        };
        let suits_zoom = (furthest..=nearest).contains(&(camera.at.zoom / density));
        let middle = camera.middle();
        let cells_off_centre =
            (first_point.x - middle.x).hypot(first_point.y - middle.y) / camera.at.zoom;
        let is_near = self.style.view_distance.is_none_or(|most| cells_off_centre <= most);
        if !suits_zoom || !is_near {
            return 0.0;
        }
        self.style.opacity * self.style.presence(setting.generation)
    }

    /// Its points on the screen. They are turned by its angle about the first of them, and moved
    /// as far as it has travelled since it appeared.
    fn pixels(&self, setting: &Setting) -> Vec<Pixel> {
        let Style { velocity, lifetime, degrees, .. } = self.style;
        let age = setting.generation - first_generation(lifetime);
        let corner = setting.camera.pixel_of(setting.anchor);
        let [slant, row_height] = setting.camera.lattice.slant();
        let zoom = setting.camera.at.zoom;
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let [first_x, first_y] = self.points[0];
        let place = |&[x, y]: &[f64; 2]| {
            let [across, down] = [x - first_x, y - first_y];
            // A position names the middle of a cell.
            let x = first_x + across * cosine - down * sine + velocity[0] * age + 0.5;
            let y = first_y + across * sine + down * cosine + velocity[1] * age + 0.5;
            // On a hexagonal lattice the rows are closer, and each lies to the left of the last.
            Pixel::new(corner.x + (x - slant * y) * zoom, corner.y + row_height * y * zoom)
        };
        self.points.iter().map(place).collect()
    }

    /// Its shape on the screen, unless it is not to be seen just now.
    pub fn seen(&self, setting: &Setting) -> Option<Outline> {
        let points = self.pixels(setting);
        if self.opacity(setting, points[0]) > 0.0 {
            Some(self.outline(setting, points))
        } else {
            None
        }
    }

    /// Its shape on the screen, given its `points` there.
    fn outline(&self, setting: &Setting, mut points: Vec<Pixel>) -> Outline {
        let Style { size, is_size_fixed, head, degrees, alignment, .. } = self.style;
        let scale =
            if is_size_fixed { setting.density } else { setting.camera.at.zoom / self.zoom };
        let size = (size * scale).clamp(1.0, LARGEST);
        match (&self.form, &points[..]) {
            (AnnotationKind::Label(text), _) => Outline::Text(Text {
                text: (setting.expand)(text),
                at: points[0],
                size,
                angle: degrees.to_radians(),
                alignment,
            }),
            (AnnotationKind::Arrow, &[tail, tip]) if head > 0.0 => {
                let towards_tail = (tail.y - tip.y).atan2(tail.x - tip.x);
                let barb_length = head * (tail.x - tip.x).hypot(tail.y - tip.y);
                let barb = |angle: f64| {
                    Pixel::new(tip.x + barb_length * angle.cos(), tip.y + barb_length * angle.sin())
                };
                // The line goes on from the tip to one barb, back to the tip, and to the other.
                points.extend([
                    barb(towards_tail + BARB_ANGLE),
                    tip,
                    barb(towards_tail - BARB_ANGLE),
                ]);
                Outline::Line { points, width: size }
            }
            (AnnotationKind::Arrow | AnnotationKind::Line, _) => {
                Outline::Line { points, width: size }
            }
            (AnnotationKind::Polygon, _) => Outline::Polygon(points),
        }
    }
}

/// The colour for something that the script has left without one.
pub fn ink_on(ground: Colour) -> Colour {
    Colour(if ground.is_light() { [20, 20, 28] } else { [240, 255, 255] })
}

/// The colour of a shadow that keeps `ink` legible over cells.
pub fn shadow_of(ink: Colour, ground: Colour) -> Colour {
    if ink.contrast(ground) >= 3.0 { ground } else { ink_on(ink) }
}

pub fn printable_lines(text: &str) -> String {
    let text = String::from_iter(text.chars().take(LONGEST_LABEL));
    Vec::from_iter(text.lines().map(printable)).join("\n")
}

pub struct Annotations {
    pub(super) list: Vec<Annotation>,
    /// What the next of each of the [`FAMILIES`] will look like.
    styles: [Style; 3],
}

impl Default for Annotations {
    fn default() -> Self {
        Self { list: Vec::new(), styles: [18.0, 2.0, 2.0].map(Style::of_size) }
    }
}

impl Annotations {
    /// Returns whether `target` is a family's name.
    pub fn set_colour(&mut self, target: &str, colour: Colour) -> bool {
        let family = FAMILIES.iter().position(|&family| family == target);
        family.inspect(|&family| self.styles[family].colour = Some(colour)).is_some()
    }

    /// Takes in a command that adds an annotation or sets a style, and returns what it is about.
    /// Returns `None` for any other command.
    pub(super) fn obey(&mut self, name: &str, arguments: &mut Arguments) -> Result<Option<Topic>> {
        let Some(family) = FAMILIES.iter().position(|family| name.starts_with(family)) else {
            return Ok(None);
        };
        // A label's form is `None` for now, because it holds a text that comes after the numbers.
        // `point_counts` is how many points the command takes, and `wanted` words that for an
        // error.
        let (form, point_counts, wanted) = match name {
            "LABEL" => (None, 1..=1, "X, Y and a zoom"),
            "ARROW" => (Some(AnnotationKind::Arrow), 2..=2, "two points and a zoom"),
            "POLYLINE" => (Some(AnnotationKind::Line), 2..=MOST_CORNERS, "some points and a zoom"),
            "POLYFILL" => {
                (Some(AnnotationKind::Polygon), 2..=MOST_CORNERS, "some points and a zoom")
            }
            _ => {
                let setting = &name[FAMILIES[family].len()..];
                if !self.styles[family].obey(setting, arguments)? {
                    return Ok(None);
                }
                return Ok(Some(if setting == "T" {
                    Topic::AnnotationTimes
                } else {
                    Topic::Other
                }));
            }
        };
        let numbers = Vec::from_iter(std::iter::from_fn(|| arguments.optional_number()));
        // The numbers are an x and a y for each point, and then the zoom alone.
        let (points, unpaired) = numbers.as_chunks::<2>();
        let zoom = match unpaired.first().copied().and_then(as_zoom) {
            Some(zoom) if point_counts.contains(&points.len()) => zoom,
            _ => return Err(Error::invalid(format!("needs {wanted}"))),
        };
        // `FIXED` may follow, and makes no difference here.
        arguments.takes("FIXED");
        let form = match form {
            Some(form) => form,
            None => AnnotationKind::Label(arguments.text()?),
        };
        if self.list.len() == MOST_ANNOTATIONS {
            return Err(Error::invalid(format!("is over the limit of {MOST_ANNOTATIONS}")));
        }
        let style = self.styles[family].clone();
        self.list.push(Annotation { family, form, points: points.into(), zoom, style });
        Ok(Some(Topic::Annotation(self.list.len() - 1)))
    }

    /// The figures that are in sight, each after its shadow.
    pub fn figures(&self, setting: &Setting) -> Vec<Figure> {
        let size = setting.camera.size;
        // A label's text reaches beyond its place.
        let margin = f64::from(size.width.max(size.height));
        // Whether the span of some coordinates overlaps the screen or its margin, on one axis.
        let is_near = |values: Vec<f64>, length: u32| {
            values.iter().any(|&it| it > -margin)
                && values.iter().any(|&it| it < f64::from(length) + margin)
        };
        let mut figures = Vec::new();
        for annotation in &self.list {
            let points = annotation.pixels(setting);
            let opacity = annotation.opacity(setting, points[0]) as f32;
            let (xs, ys) = points.iter().map(|point| (point.x, point.y)).unzip();
            if opacity == 0.0 || !is_near(xs, size.width) || !is_near(ys, size.height) {
                continue;
            }
            let colour = annotation.style.colour.unwrap_or(ink_on(setting.ground));
            if annotation.style.has_shadow && !matches!(annotation.form, AnnotationKind::Polygon) {
                // A shadow lies one point to the right and one down.
                let by = setting.density;
                let moved = points.iter().map(|it| Pixel::new(it.x + by, it.y + by)).collect();
                let outline = annotation.outline(setting, moved);
                figures.push(Figure {
                    outline,
                    colour: shadow_of(colour, setting.ground),
                    opacity,
                });
            }
            figures.push(Figure { outline: annotation.outline(setting, points), colour, opacity });
        }
        figures
    }
}

/// A run of a copy's generations in which an annotation is seen.
#[derive(Clone, Copy)]
struct Spell {
    /// `None` is every generation.
    lifetime: Option<Lifetime>,
    /// The share of the style's opacity that it has.
    presence: f64,
}

impl Style {
    /// The runs of generations in which the annotation is seen, in a copy of the script that starts
    /// `elapsed` generations later. Their times count from the copy's start.
    ///
    /// One that has yet to appear only has its times moved, and one that has gone has no spells.
    /// One that has already appeared would need a start before 0, which a script cannot give. Nor
    /// can it fade out without fading in, since one length serves for both. If `may_split` is true,
    /// its fades become a staircase of short spells, each with a fixed opacity. Otherwise they are
    /// left out.
    fn spells_after(&self, elapsed: f64, may_split: bool) -> Vec<Spell> {
        let whole = |lifetime| Spell { lifetime, presence: 1.0 };
        let Some(Lifetime { first, last, fade }) = self.lifetime else { return vec![whole(None)] };
        if first >= elapsed {
            return vec![whole(Some(Lifetime {
                first: first - elapsed,
                last: last - elapsed,
                fade,
            }))];
        }
        if last < elapsed {
            return Vec::new();
        }
        if fade <= 0.0 || !may_split {
            return vec![whole(Some(Lifetime { first: 0.0, last: last - elapsed, fade: 0.0 }))];
        }
        // Each stair of a fade lasts this many generations.
        let stride = (fade / MOST_FADE_STEPS).ceil();
        let mut spells = Vec::new();
        let mut start = elapsed;
        while start <= last {
            let presence = self.presence(start);
            // Once it has faded in, a single spell lasts until it starts to fade out.
            let end = if presence == 1.0 { last - fade } else { start + stride - 1.0 };
            let end = end.floor().min(last).max(start);
            let lifetime = Lifetime { first: start - elapsed, last: end - elapsed, fade: 0.0 };
            spells.push(Spell { lifetime: Some(lifetime), presence });
            start = end + 1.0;
        }
        spells
    }
}

/// Writes a script's annotations, in order, for a copy with another origin and first generation.
pub struct Recounter<'a> {
    annotations: &'a Annotations,
    /// The old origin, in cells from the new one.
    shift: Point,
    elapsed: f64,
    may_split: bool,
    /// The lifetime that the commands written so far have left in force for each family.
    lifetimes: [Option<Lifetime>; 3],
}

impl<'a> Recounter<'a> {
    pub fn new(annotations: &'a Annotations, shift: Point, elapsed: u64) -> Self {
        let elapsed = elapsed as f64;
        let spells = annotations.list.iter().map(|it| it.style.spells_after(elapsed, true).len());
        let may_split = spells.sum::<usize>() <= MOST_ANNOTATIONS;
        Self { annotations, shift, elapsed, may_split, lifetimes: [None; 3] }
    }

    /// The new commands for annotation `number`, with a line for each of its spells. `written` is
    /// the words of its old command, such as `LABEL 3 4 8 "gun"`. The coordinates are replaced, and
    /// the zoom and the text after them are kept. A line at half opacity might be:
    ///
    /// ```text
    /// LABELT 0 5 0 LABELALPHA 0.5 LABEL 13 4 8 "gun" LABELALPHA 1
    /// ```
    pub fn commands(&mut self, number: usize, written: &[&str]) -> String {
        let Annotation { family, points, style, .. } = &self.annotations.list[number];
        let prefix = FAMILIES[*family];
        let command_name = written[0];
        let after_points = &written[1 + 2 * points.len()..];
        let mut lines = Vec::new();
        for Spell { lifetime, presence } in style.spells_after(self.elapsed, self.may_split) {
            let mut words = Vec::new();
            if self.lifetimes[*family] != lifetime {
                self.lifetimes[*family] = lifetime;
                let times = match lifetime {
                    Some(Lifetime { first, last, fade }) => {
                        [first, last, fade].map(spelt).join(" ")
                    }
                    None => "ALL".into(),
                };
                words.push(format!("{prefix}T {times}"));
            }
            if presence < 1.0 {
                words.push(format!("{prefix}ALPHA {}", spelt(style.opacity * presence)));
            }
            // An annotation that moves must start this spell where it had got to by then.
            let travelled =
                self.elapsed + first_generation(lifetime) - first_generation(style.lifetime);
            words.push(command_name.into());
            for [x, y] in points {
                words.push(spelt(x + self.shift.x as f64 + style.velocity[0] * travelled));
                words.push(spelt(y + self.shift.y as f64 + style.velocity[1] * travelled));
            }
            words.push(after_points.join(" "));
            // The family's own opacity is put back for the annotations that follow.
            if presence < 1.0 {
                words.push(format!("{prefix}ALPHA {}", spelt(style.opacity)));
            }
            lines.push(words.join(" "));
        }
        lines.join("\n")
    }
}
