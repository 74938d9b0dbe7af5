//! Fingers on the world: one does what the left button does, and two zoom and pan.

use winit::event::{MouseButton, Touch, TouchPhase};
use winit::keyboard::ModifiersState;

use super::pointer::{Pointer, Stand};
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
    /// It moves a floating paste, which has a button to place it.
    Carry,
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

fn distance(a: Pixel, b: Pixel) -> f64 {
    (a.x - b.x).hypot(a.y - b.y)
}

impl Fingers {
    /// The middle of the first two, and how far apart they are.
    fn span(&self) -> Option<(Pixel, f64)> {
        let &[(_, a), (_, b)] = self.down.first_chunk()?;
        Some((Pixel::new(a.x.midpoint(b.x), a.y.midpoint(b.y)), distance(a, b)))
    }

    pub fn take(
        &mut self,
        touch: &Touch,
        pointer: &mut Pointer,
        stand: Stand,
        runner: &mut Runner,
    ) {
        let at = Pixel::new(touch.location.x, touch.location.y);
        let press = |pointer: &mut Pointer, runner: &mut Runner| {
            pointer.press(MouseButton::Left, ModifiersState::empty(), stand, runner);
        };
        match touch.phase {
            TouchPhase::Started => {
                self.down.push((touch.id, at));
                // A second finger makes a pinch, so whatever the first has drawn is taken back.
                pointer.retract(runner);
                self.gesture = match self.gesture {
                    _ if self.down.len() == 1
                        && stand.on_world(at, &runner.workspace).is_some() =>
                    {
                        pointer.move_to(at, stand, runner);
                        Gesture::Undecided(at)
                    }
                    Gesture::Nothing => Gesture::Nothing,
                    _ => Gesture::Pinch,
                };
            }
            TouchPhase::Moved => {
                let before = self.span();
                let Some(finger) = self.down.iter_mut().find(|finger| finger.0 == touch.id) else {
                    return;
                };
                finger.1 = at;
                let slop = SLOP * f64::from(stand.context.pixels_per_point());
                match (self.gesture, before.zip(self.span())) {
                    (Gesture::Undecided(_), _)
                        if runner.workspace.front().editor.floating.is_some() =>
                    {
                        self.gesture = Gesture::Carry;
                        pointer.move_to(at, stand, runner);
                    }
                    (Gesture::Undecided(start), _) if distance(start, at) > slop => {
                        self.gesture = Gesture::Drag;
                        // The pointer is still where the finger landed, so the drag starts there.
                        press(pointer, runner);
                        pointer.move_to(at, stand, runner);
                    }
                    (Gesture::Drag | Gesture::Carry, _) => pointer.move_to(at, stand, runner),
                    (Gesture::Pinch, Some(((from, was), (to, is)))) => {
                        pointer.move_to(to, stand, runner);
                        runner.command(Command::Pan(from.x - to.x, from.y - to.y));
                        runner.command(Command::Zoom(is / was));
                    }
                    _ => {}
                }
            }
            TouchPhase::Ended | TouchPhase::Cancelled => {
                self.down.retain(|finger| finger.0 != touch.id);
                let doc = runner.workspace.front();
                // Such a tap only points: at a cell to explain, or where the paste is to hang.
                let only_points = doc.view.explain || doc.editor.floating.is_some();
                let is_tap = matches!(self.gesture, Gesture::Undecided(_));
                let keeps_pointing = is_tap && doc.view.explain;
                if touch.phase == TouchPhase::Cancelled {
                    pointer.retract(runner);
                } else if is_tap && !only_points {
                    press(pointer, runner);
                }
                pointer.release(MouseButton::Left, runner);
                if self.down.is_empty() {
                    self.gesture = Gesture::Nothing;
                    self.lifted = Some(at);
                    if !keeps_pointing {
                        pointer.leave(runner);
                    }
                }
            }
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
