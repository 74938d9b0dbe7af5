//! The one place where a script passes between a file's coordinates and a world's.
//!
//! In a file, a script's places count from the pattern's box and its times from the pattern's
//! generation. Both change as the pattern is edited and run. So [`read_in`] notes where they were,
//! as a [`ScriptFrame`] in the world's own cells and generations, and the text stays as it was
//! written. [`for_file`] then recounts every place and time from the box and the generation of the
//! file that is being written. The pattern reader and the pattern writer call those two, and nothing
//! else needs to.
//!
//! The *opening view* is the camera and the speed with which a script starts. A frame's `rect` is
//! the box that places count from, and its `opening` is the box that the camera fits at first.

use std::borrow::Cow;
use std::collections::BTreeMap;

use emberlife_formats::Format;
use emberlife_life::script_frame::ScriptFrame;
use emberlife_life::{Grid, Notes, Pattern, Point, Rect, Viewpoint};

use super::annotations::Recounter;
use super::recounted_route::{Recounting, camera_commands};
use super::show::{Lens, Show, offset_of};
use super::snippet::coordinate;
use super::text::{lines, replace_commands};
use super::{Script, Topic};
use crate::render::{Camera, Lattice};

/// The commands that move a pattern's cells in LifeViewer, and leave its script where it is.
const OFFSETS: [&str; 2] = ["XOFFSET", "YOFFSET"];

/// What a file says of where its cells are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// A box of its own choosing, a position and a grid.
    Rle,
    /// The same, with no position.
    RleWithoutPosition,
    /// A grid, and no box but the one round the cells.
    Macrocell,
    /// Only the cells.
    Bare,
}

impl Layout {
    pub fn of(format: Format) -> Self {
        match format {
            Format::Rle => Self::Rle,
            Format::Macrocell => Self::Macrocell,
            _ => Self::Bare,
        }
    }
}

/// Ties the script of a pattern that has just been read to its cells and its generation. `header` is
/// the box that an RLE gives. `comment_lines` has the line number of each comment, and loses
/// those of any comments that are removed here.
pub fn read_in(pattern: &mut Pattern, header: Option<Rect>, comment_lines: &mut Vec<u64>) {
    if pattern.notes.script_start().is_none() {
        return;
    }
    let mut header = header;
    if let Some(rect) = &mut header
        && pattern.spec.grid.is_plane()
        && let Some((offset, comments)) = take_offset(&pattern.notes.comments)
    {
        // LifeViewer puts the cells at their position plus the offset, counted from the script's
        // origin. We leave the cells at their position, so that origin is at minus the offset. This
        // moves the box's top-left cell there, and the offset commands are then dropped.
        *rect = rect.offset(-offset.x - rect.min.x, -offset.y - rect.min.y);
        // A comment that held nothing else is now `None`, and its line number goes too.
        let mut is_kept = comments.iter().map(Option::is_some);
        comment_lines.retain(|_| is_kept.next() == Some(true));
        pattern.notes.comments = lines(comments);
    }
    let cells = pattern.cells.bounds();
    pattern.notes.frame =
        Some(ScriptFrame::new(header, pattern.spec.grid, cells, pattern.generation));
}

/// Takes the `XOFFSET` and `YOFFSET` commands out of a script. Returns the offset that they give
/// and the remaining comments, one entry for each, which is `None` if nothing is left of it.
/// Returns `None` if the script has neither command.
fn take_offset(comments: &[String]) -> Option<(Point, Vec<Option<String>>)> {
    if !comments.iter().any(|line| OFFSETS.iter().any(|name| line.contains(name))) {
        return None;
    }
    let mut offset = [None; 2];
    let without_offset = replace_commands(comments, &Script::of(comments), |_, written| {
        // Returning `None` keeps a command as it is, and an empty text removes it.
        let axis = OFFSETS.iter().position(|&name| name == written[0])?;
        offset[axis] = Some(coordinate(written.get(1)?)?);
        Some(String::new())
    });
    if offset == [None; 2] {
        return None;
    }
    Some((Point::new(offset[0].unwrap_or(0), offset[1].unwrap_or(0)), without_offset))
}

/// The pattern with its script as a file must have it, to mean what it means now.
pub fn for_file(pattern: &Pattern, layout: Layout) -> Cow<'_, Pattern> {
    let Some(old) = pattern.notes.frame else { return Cow::Borrowed(pattern) };
    let new = frame_in_file(pattern, old, layout);
    let mut notes = recounted(pattern, old, new);
    if notes.script_start().is_none() {
        // No command is left, since all of them were for generations that have passed.
        notes.frame = None;
    } else if layout == Layout::Rle && pattern.spec.grid.is_plane() {
        cancel_position(&mut notes, new.rect.min);
    }
    Cow::Owned(Pattern { notes, ..pattern.clone() })
}

/// A pattern's notes for a world whose history starts with it. The script's times count from there.
pub fn for_world(pattern: &Pattern) -> Notes {
    let Some(old) = pattern.notes.frame else { return pattern.notes.clone() };
    let new = ScriptFrame { generation: pattern.generation.into(), generations_pasted: 0, ..old };
    recounted(pattern, old, new)
}

/// Makes a pattern's script open with a view, whose zoom is in points, and a speed, which is steps a
/// second and generations a step.
pub fn set_opening_view(pattern: &mut Pattern, view: Viewpoint, [rate, step]: [u64; 2]) {
    let cells = pattern.cells.bounds();
    let fresh = ScriptFrame::new(None, pattern.spec.grid, cells, pattern.generation);
    let old = pattern.notes.frame.unwrap_or(fresh);
    let new = frame_in_file(pattern, old, Layout::Rle);
    let mut notes = recounted(pattern, old, new);

    // The script's own opening view gives way to the new one.
    let script = Script::of(&notes.comments);
    notes.comments = lines(replace_commands(&notes.comments, &script, |topic, _| {
        if topic == Topic::View(0) { Some(String::new()) } else { None }
    }));
    let to_hundredths = |cells: f64| (cells * 100.0).round() / 100.0;
    let [x, y] = offset_of(view, new.rect).map(to_hundredths);
    let camera = camera_commands([x, y, view.zoom].map(Some), [None; 3]).join(" ");
    let step = if step > 1 { format!(" STEP {step}") } else { String::new() };
    prepend(&mut notes, &format!("{camera} GPS {rate}{step}"));
    pattern.notes = notes;
}

/// Puts commands before all the others.
fn prepend(notes: &mut Notes, commands: &str) {
    let place = notes.script_start().unwrap_or(notes.comments.len());
    notes.comments.insert(place, format!("[[ {commands} ]]"));
}

/// LifeViewer moves the cells of an RLE to its position and leaves the script behind, so an offset
/// has to move them back.
fn cancel_position(notes: &mut Notes, position: Point) {
    if let Some((_, comments)) = take_offset(&notes.comments) {
        notes.comments = lines(comments);
    }
    if position != Point::default() {
        prepend(notes, &format!("XOFFSET {} YOFFSET {}", -position.x, -position.y));
    }
}

/// The frame that [`read_in`] will give the file.
fn frame_in_file(pattern: &Pattern, old: ScriptFrame, layout: Layout) -> ScriptFrame {
    let cells = pattern.cells.bounds();
    let (header, grid) = match layout {
        Layout::Rle | Layout::RleWithoutPosition => {
            (Some(header_box(cells, pattern.spec.grid, old.rect)), pattern.spec.grid)
        }
        Layout::Macrocell => (None, pattern.spec.grid),
        Layout::Bare => (None, Grid::default()),
    };
    ScriptFrame::new(header, grid, cells, pattern.generation)
}

/// The box for an RLE's header. It is the `old` one if that still holds the `cells` and suits the
/// grid, and otherwise a new one round them.
fn header_box(cells: Option<Rect>, grid: Grid, old: Rect) -> Rect {
    // On a bounded grid, LifeViewer counts a script's places as if the box were in the middle.
    let box_of = |corner: Point, width: i64, height: i64| match grid.is_plane() {
        true => Rect::sized(corner, width, height),
        false => Rect::centred(width, height),
    };
    let old_suits_grid =
        old == box_of(old.min, old.width(), old.height()) && grid.rect().encloses(old);
    if old_suits_grid && cells.is_none_or(|cells| old.encloses(cells)) {
        return old;
    }
    let Rect { min, max } = cells.unwrap_or(Rect::centred(1, 1));
    let side = |min: i64, max: i64| match grid.is_plane() {
        true => max - min + 1,
        // A centred side of n cells starts at -(n / 2). To reach from -3 to 1 it needs 6 cells, and
        // from -1 to 3 it needs 7.
        false => (-2 * min).max(2 * max + 1),
    };
    let (width, height) = (side(min.x, max.x), side(min.y, max.y));
    // LifeViewer rounds the middle of a box to a whole cell. The camera stays put there if an odd
    // side stays odd and an even one even.
    let with_parity_of = |side: i64, old_side: i64| side + (side + old_side) % 2;
    let padded =
        box_of(min, with_parity_of(width, old.width()), with_parity_of(height, old.height()));
    if grid.rect().encloses(padded) { padded } else { box_of(min, width, height) }
}

/// The pattern's notes, with every place and time counted from `new` in place of `old`.
///
/// The route of the camera, the annotations and the pastes are each rewritten only if the change
/// moves them. A command's `Topic` tells which of those it belongs to. `View(0)` and `Manner(0)`
/// are the commands of the opening view, and a `Sight` is a point of interest.
fn recounted(pattern: &Pattern, old: ScriptFrame, new: ScriptFrame) -> Notes {
    let mut notes = Notes { frame: Some(new), ..pattern.notes.clone() };
    if old == new {
        return notes;
    }
    let show = Show::new(&pattern.notes, old);
    let script = &*show.script;
    let elapsed = old.elapsed_at(pattern.generation);
    let lattice = Lattice::of(&pattern.spec.rule);
    let lens =
        Lens { camera: Camera { lattice, ..Camera::new(show.picture_size()) }, density: 1.0 };
    let cells = pattern.cells.bounds();
    let route = Recounting { show: &show, lens, old, new, cells, elapsed }.route();
    let label_shift = old.label_origin.offset(-new.label_origin.x, -new.label_origin.y);
    let mut annotations = Recounter::new(&script.annotations, label_shift, elapsed);

    // Only what has moved is written anew.
    let is_later = elapsed > 0;
    let moves_route = is_later || old.rect != new.rect || old.opening != new.opening;
    let moves_annotations = is_later || label_shift != Point::default();
    // A script with too many pastes keeps them all, so that its copy is refused too.
    let moves_pastes = (is_later || old.rect.min != new.rect.min || old.generations_pasted > 0)
        && script.refusal.is_none();
    // The passed waypoints may have had settings that only LifeViewer obeys, such as `ANGLE`. The
    // last command for each is kept here, by its name, to go at the start of the copy.
    let mut foreign = BTreeMap::new();
    // The new opening view takes the place of the old one's first command. If there is none before
    // the first point of interest, it is left in `opening` and goes at the start.
    let is_of_route =
        |topic: &Topic| matches!(topic, Topic::View(0) | Topic::Manner(0) | Topic::Sight(_));
    let first_of_route = script.commands.iter().map(|command| command.topic).find(is_of_route);
    let mut opening = if moves_route { route.opening } else { String::new() };
    // An empty text removes a command, and `None` keeps it as it is.
    let comments = replace_commands(&notes.comments, script, |topic, written| match topic {
        Topic::View(0) | Topic::Manner(0) if moves_route && Some(topic) == first_of_route => {
            Some(std::mem::take(&mut opening))
        }
        Topic::Waypoint(number) if moves_route => Some(route.waypoints[number].clone()),
        Topic::Sight(number) if moves_route => Some(route.sights[number].clone()),
        Topic::View(_) | Topic::Manner(_) | Topic::SightCamera if moves_route => {
            Some(String::new())
        }
        Topic::Foreign(number) if route.last_passed > 0 && number <= route.last_passed => {
            foreign.insert(written[0].to_owned(), written.join(" "));
            Some(String::new())
        }
        Topic::Annotation(number) if moves_annotations => {
            Some(annotations.commands(number, written))
        }
        Topic::AnnotationTimes if moves_annotations => Some(String::new()),
        Topic::Event(generation) if is_later && generation <= elapsed => Some(String::new()),
        Topic::Event(generation) if is_later => {
            Some(format!("{} {}", written[0], generation - elapsed))
        }
        Topic::Paste if moves_pastes => Some(String::new()),
        _ => None,
    });
    notes.comments = lines(comments);

    let unplaced = Vec::from_iter([opening].into_iter().chain(foreign.into_values())).join(" ");
    if !unplaced.is_empty() {
        prepend(&mut notes, unplaced.trim_start());
    }
    if moves_pastes {
        // The cells already show the earlier pastes, so only those still to come are written.
        let pastes = script.pastes.counted_from(old.rect.min, 0);
        let first = elapsed.max(old.generations_pasted);
        notes.comments.extend(pastes.commands(new.rect.min, elapsed, first));
    }
    notes
}
