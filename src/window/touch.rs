//! Fingers on the world: one does what the left button does, and two zoom and pan.

use winit::event::{MouseButton, Touch, TouchPhase};
use winit::keyboard::ModifiersState;

use super::pointer::{Pointer, WorldArea};
use crate::control::Command;
use crate::render::Pixel;
use crate::system::Runner;

/// Points that a finger may wander and still be a tap, or the first half of a pinch.
const SLOP: f64 = 8.0;

#[derive(Clone, Copy, Default)]
enum Gesture {
    /// It began on a panel, or is over but for lifting the fingers.
    #[default]
    Nothing,
    /// Nothing is drawn until it is clear that no second finger is coming.
    Undecided(Pixel),
    Drag,
    Pinch,
}

#[derive(Default)]
pub struct Fingers {
    /// Those that are down, by winit's numbers for them.
    down: Vec<(u64, Pixel)>,
    gesture: Gesture,
    /// Where the last one was lifted, until the next frame.
    lifted: Option<Pixel>,
}

fn place(touch: &Touch) -> Pixel {
    Pixel::new(touch.location.x, touch.location.y)
}

fn distance(a: Pixel, b: Pixel) -> f64 {
    (a.x - b.x).hypot(a.y - b.y)
}

impl Fingers {
    /// The middle of the first two, and how far apart they are.
    fn span(&self) -> Option<(Pixel, f64)> {
        let &[(_, a), (_, b)] = self.down.first_chunk()?;
        Some((Pixel::new(a.x.midpoint(b.x), a.y.midpoint(b.y)), distance(a, b)))
    }

    /// Follows one finger's event, and works the `pointer` as a mouse would.
    pub fn follow(
        &mut self,
        touch: &Touch,
        pointer: &mut Pointer,
        area: WorldArea,
        runner: &mut Runner,
    ) {
        match touch.phase {
            TouchPhase::Started => self.land(touch, pointer, area, runner),
            TouchPhase::Moved => self.slide(touch, pointer, area, runner),
            TouchPhase::Ended | TouchPhase::Cancelled => self.lift(touch, pointer, area, runner),
        }
    }

    /// Takes in a finger that has just come down. The first begins a gesture if it is on the world,
    /// and any other turns that gesture into a pinch.
    fn land(&mut self, touch: &Touch, pointer: &mut Pointer, area: WorldArea, runner: &mut Runner) {
        let at = place(touch);
        self.down.push((touch.id, at));
        // A second finger makes a pinch, so whatever the first has drawn is taken back.
        pointer.retract(runner);
        let is_first = self.down.len() == 1;
        if is_first && area.on_world(at, &runner.workspace).is_some() {
            // Only a tap or a drag moves a floating paste, and never the fingers of a pinch.
            runner.command(Command::PinPaste);
            pointer.move_to(at, area, runner);
            self.gesture = Gesture::Undecided(at);
        } else if !matches!(self.gesture, Gesture::Nothing) {
            self.gesture = Gesture::Pinch;
        }
    }

    /// Takes in a finger that has moved. An undecided gesture becomes a drag once it has gone
    /// further than `SLOP`.
    fn slide(
        &mut self,
        touch: &Touch,
        pointer: &mut Pointer,
        area: WorldArea,
        runner: &mut Runner,
    ) {
        let at = place(touch);
        let span_before = self.span();
        let Some((_, finger)) = self.down.iter_mut().find(|(id, _)| *id == touch.id) else {
            return;
        };
        *finger = at;
        let slop = SLOP * f64::from(area.context.pixels_per_point());
        match self.gesture {
            Gesture::Undecided(start) if distance(start, at) > slop => {
                self.gesture = Gesture::Drag;
                // The pointer is still where the finger landed, so the drag starts there.
                pointer.press(MouseButton::Left, ModifiersState::empty(), area, runner);
                pointer.move_to(at, area, runner);
            }
            Gesture::Drag => pointer.move_to(at, area, runner),
            Gesture::Pinch => {
                let Some((from, old_width)) = span_before else { return };
                let Some((to, new_width)) = self.span() else { return };
                pointer.move_to(to, area, runner);
                runner.command(Command::Pan(from.x - to.x, from.y - to.y));
                runner.command(Command::Zoom(new_width / old_width));
            }
            Gesture::Undecided(_) | Gesture::Nothing => {}
        }
    }

    /// Takes in a finger that has left the screen, or whose touch the system has cancelled. A
    /// gesture that is still undecided was a tap.
    fn lift(&mut self, touch: &Touch, pointer: &mut Pointer, area: WorldArea, runner: &mut Runner) {
        self.down.retain(|(id, _)| *id != touch.id);
        let doc = runner.workspace.front();
        let is_tap = matches!(self.gesture, Gesture::Undecided(_));
        let tapped = if is_tap { doc.view.hovered() } else { None };
        // A tap is a click, unless it points at a place for the paste or at a cell to explain.
        match tapped {
            _ if touch.phase == TouchPhase::Cancelled => pointer.retract(runner),
            Some(cell) if doc.editor.floating.is_some() => runner.command(Command::PutPaste(cell)),
            Some(cell) if doc.view.explain => runner.command(Command::PointAt(cell)),
            Some(_) => pointer.press(MouseButton::Left, ModifiersState::empty(), area, runner),
            None => {}
        }
        pointer.release(MouseButton::Left, runner);
        if self.down.is_empty() {
            self.gesture = Gesture::Nothing;
            self.lifted = Some(place(touch));
            pointer.leave(runner);
        }
    }

    /// Whether a finger has just been lifted from these pixels. Ask once a frame.
    pub fn has_tapped(&mut self, place: Option<egui::Rect>) -> bool {
        self.lifted
            .take()
            .zip(place)
            .is_some_and(|(at, place)| place.contains(egui::pos2(at.x as f32, at.y as f32)))
    }
}
