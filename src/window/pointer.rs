//! The mouse over the world: hovering, drawing and panning.

use winit::event::MouseButton;
use winit::keyboard::ModifiersState;

use crate::control::{Command, Workspace};
use crate::render::Pixel;
use crate::system::Runner;

/// Where the world stands in the window, and what may be covering it.
#[derive(Clone, Copy)]
pub struct WorldArea<'a> {
    pub context: &'a egui::Context,
    pub corner: Pixel,
    /// Whether a panel takes the whole width, as on a phone.
    pub is_covered: bool,
}

impl WorldArea<'_> {
    /// A pointer's place in the view, if it is over the world with nothing in between.
    pub fn on_world(self, pointer: Pixel, workspace: &Workspace) -> Option<Pixel> {
        let context = self.context;
        let point = egui::pos2(pointer.x as f32, pointer.y as f32) / context.pixels_per_point();
        let covered = self.is_covered
            || context
                .layer_id_at(point)
                .is_some_and(|layer| layer.order != egui::Order::Background);
        let free =
            !covered && workspace.shared.dialog.is_none() && !egui::Popup::is_any_open(context);
        let inside = self.in_view(pointer);
        let size = workspace.front().view.camera.size;
        let within = (0.0..size.width.into()).contains(&inside.x)
            && (0.0..size.height.into()).contains(&inside.y);
        if free && within { Some(inside) } else { None }
    }

    fn in_view(self, pointer: Pixel) -> Pixel {
        // The shader colours a pixel by its middle, so that is where the pointer is taken to be.
        Pixel::new(pointer.x.floor() + 0.5 - self.corner.x, pointer.y.floor() + 0.5 - self.corner.y)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Grip {
    /// The left button, where a drag would pan. If it never moves, it was a click.
    MayPan,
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
    pub fn on_world(&self, area: WorldArea, workspace: &Workspace) -> Option<Pixel> {
        area.on_world(self.at?, workspace)
    }

    /// Moves the pointer to a pixel of the window. With a button down, that pans the view or drags
    /// the tool, as was decided when the button was pressed.
    pub fn move_to(&mut self, to: Pixel, area: WorldArea, runner: &mut Runner) {
        let previous = self.at.replace(to);
        match (self.held, previous) {
            (Some((button, Grip::Pans | Grip::MayPan)), Some(from)) if from != to => {
                self.held = Some((button, Grip::Pans));
                runner.command(Command::Pan(from.x - to.x, from.y - to.y));
            }
            (Some((_, Grip::UsesTool)), _) => runner.command(Command::Drag(
                runner.workspace.front().view.camera.cell_at(area.in_view(to)),
            )),
            _ => {}
        }
        runner.command(Command::Hover(self.on_world(area, &runner.workspace)));
    }

    pub fn leave(&mut self, runner: &mut Runner) {
        if self.held.is_none() {
            self.at = None;
            runner.command(Command::Hover(None));
        }
    }

    pub fn press(
        &mut self,
        button: MouseButton,
        modifiers: ModifiersState,
        area: WorldArea,
        runner: &mut Runner,
    ) {
        if self.held.is_some() {
            return;
        }
        let Some(pixel) = self.on_world(area, &runner.workspace) else { return };
        let doc = runner.workspace.front();
        let cell = doc.view.camera.cell_at(pixel);
        let grip = match button {
            MouseButton::Left if doc.pans_from(cell) => Grip::MayPan,
            MouseButton::Left => Grip::UsesTool,
            _ => Grip::Pans,
        };
        self.held = Some((button, grip));
        if grip == Grip::UsesTool {
            runner.command(if modifiers.shift_key() {
                Command::PressStraight(cell)
            } else {
                Command::Press(cell)
            });
        }
    }

    /// Lets go of the button, and takes back what it has drawn.
    pub fn retract(&mut self, runner: &mut Runner) {
        if self.held.take().is_some_and(|(_, grip)| grip == Grip::UsesTool) {
            runner.command(Command::Retract);
        }
    }

    pub fn release(&mut self, button: MouseButton, runner: &mut Runner) {
        let doc = runner.workspace.front();
        match self.held.take_if(|(held, _)| *held == button) {
            Some((_, Grip::UsesTool)) => runner.command(Command::Release),
            // This was a click where a drag would pan. It draws nothing, but is passed on so that
            // the workspace can tell the user why.
            Some((_, Grip::MayPan)) => {
                if let Some(cell) = doc.view.hovered().filter(|&cell| doc.pans_from(cell)) {
                    runner.command(Command::Press(cell));
                    runner.command(Command::Release);
                }
            }
            Some((_, Grip::Pans)) | None => {}
        }
    }
}
