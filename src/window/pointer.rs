//! The mouse over the world: hovering, drawing and panning.

use winit::event::{ElementState, MouseButton};

use crate::control::{Command, Tool, Workspace};
use crate::render::Pixel;
use crate::system::Runner;

/// Where the world stands in the window, and what may be covering it.
#[derive(Clone, Copy)]
pub struct Stand<'a> {
    pub context: &'a egui::Context,
    pub corner: Pixel,
}

impl Stand<'_> {
    fn in_view(self, pointer: Pixel) -> Pixel {
        // The shader colours a pixel by its middle, so that is where the pointer is taken to be.
        Pixel::new(pointer.x.floor() + 0.5 - self.corner.x, pointer.y.floor() + 0.5 - self.corner.y)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Grip {
    Pans,
    UsesTool,
}

#[derive(Default)]
pub struct Pointer {
    /// In the window's physical pixels.
    at: Option<Pixel>,
    /// The button that was pressed on the world and is still down.
    held: Option<(MouseButton, Grip)>,
}

impl Pointer {
    /// Its place in the view, if it is over the world with nothing in between.
    pub fn on_world(&self, stand: Stand, workspace: &Workspace) -> Option<Pixel> {
        let (context, pointer) = (stand.context, self.at?);
        let point = egui::pos2(pointer.x as f32, pointer.y as f32) / context.pixels_per_point();
        let covered = context.layer_id_at(point).is_some_and(|layer| layer.order != egui::Order::Background);
        let free = !covered && workspace.desk.dialog.is_none() && !egui::Popup::is_any_open(context);
        let (inside, size) = (stand.in_view(pointer), workspace.front().view.camera.size);
        let within =
            (0.0..size.width.into()).contains(&inside.x) && (0.0..size.height.into()).contains(&inside.y);
        (free && within).then_some(inside)
    }

    pub fn move_to(&mut self, to: Pixel, stand: Stand, runner: &mut Runner) {
        match (self.held, self.at.replace(to)) {
            (Some((_, Grip::Pans)), Some(from)) => runner.command(Command::Pan(from.x - to.x, from.y - to.y)),
            (Some((_, Grip::UsesTool)), _) => {
                runner.command(Command::Drag(runner.workspace.front().view.camera.cell_at(stand.in_view(to))))
            }
            _ => {}
        }
        runner.command(Command::Hover(self.on_world(stand, &runner.workspace)));
    }

    pub fn leave(&mut self, runner: &mut Runner) {
        if self.held.is_none() {
            self.at = None;
            runner.command(Command::Hover(None));
        }
    }

    pub fn click(&mut self, button: MouseButton, state: ElementState, stand: Stand, runner: &mut Runner) {
        if state == ElementState::Released {
            if self.held.take_if(|held| held.0 == button) == Some((button, Grip::UsesTool)) {
                runner.command(Command::Release);
            }
        } else if let Some(pixel) = self.on_world(stand, &runner.workspace).filter(|_| self.held.is_none()) {
            let doc = runner.workspace.front();
            let pans = button != MouseButton::Left
                || (doc.editor.tool == Tool::Pan && doc.editor.floating.is_none());
            self.held = Some((button, if pans { Grip::Pans } else { Grip::UsesTool }));
            if !pans {
                runner.command(Command::Press(doc.view.camera.cell_at(pixel)));
            }
        }
    }
}
