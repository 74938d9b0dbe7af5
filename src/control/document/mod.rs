//! One open world, as parts with one job each. None of the parts knows of the whole.
//!
//! A *jump* is the world's run towards a *goal* generation, and the world is *settled* once it is
//! there. It is *seeking* if the user asked for the jump, and *running on* if it is only playing.
//! The document is *behind* while some command has not been carried out.

mod autosave;
mod clock;
mod editor;
mod file;
mod floating;
mod forecast;
mod graph;
mod heat;
mod minimap;
mod phase;
mod playback;
mod queue;
mod samples;
mod script_state;
mod view;
mod world;

use emberlife_base::error::Result;
use emberlife_base::wording::grouped;
use emberlife_formats::Rulebook;
use emberlife_life::{Point, Rect};

pub use self::autosave::{Schedule, Version};
pub use self::clock::Clock;
pub use self::editor::{Carried, Editor, Gesture};
pub use self::file::{File, Holds};
pub use self::floating::{Floating, Snapping};
pub use self::forecast::{
    Forecast, LaneFinding, LaneQuestion, PATIENCE, Pending, Situation, Swept,
};
pub use self::graph::{Graph, Reached};
pub use self::minimap::Minimap;
pub use self::phase::{Phase, Trigger};
pub use self::queue::{Frame, Queue};
pub use self::samples::{EXPLAIN_ZOOM, Figures, FrameSamples, SampleKey, Survey};
pub use self::script_state::ScriptState;
pub use self::view::{Pixels, View};
pub use self::world::{Status, TimelineSlot};
use super::command::{Command, Tool};
use super::effect::{DocumentId, Label, Request, UnsavedWork};
use super::export::{Crop, Export, Preview};
use super::report::{Report, Study};
use super::shared::SharedState;
use crate::history::{Record, Timeline};
use crate::render::figures::Figure;
use crate::render::{Framing, Palette};
use crate::script::labels::Labels;
use crate::script::{Caption, ScriptPlayer};

/// What is left to do once the timeline is back.
type Remainder = Box<dyn FnOnce(&mut Document, &mut SharedState)>;

/// A document's timeline, whose tasks each return what is left to do.
pub type WorldSlot = TimelineSlot<Result<Remainder>>;

pub struct Document {
    pub id: DocumentId,
    pub(super) world: WorldSlot,
    pub(super) queue: Queue,
    pub clock: Clock,
    pub view: View,
    pub samples: FrameSamples,
    pub editor: Editor,
    pub graph: Graph,
    pub file: File,
    pub script_state: ScriptState,
    pub forecast: Forecast,
    /// What an export would look like, while its dialog is open.
    pub preview: Option<Preview>,
    pub(super) study: Option<Study>,
    /// Only the tab in front runs and is looked at.
    pub(super) is_in_front: bool,
    pub(super) autosave: Schedule,
}

impl Document {
    pub(super) fn new(id: DocumentId, timeline: Timeline, view: View) -> Self {
        Self {
            id,
            file: File::untitled(timeline.last_edit()),
            world: TimelineSlot::new(timeline),
            queue: Queue::default(),
            clock: Clock::new(),
            view,
            samples: FrameSamples::default(),
            editor: Editor::with_tool(Tool::default()),
            script_state: ScriptState::default(),
            forecast: Forecast::default(),
            preview: None,
            study: None,
            is_in_front: true,
            graph: Graph::default(),
            autosave: Schedule::default(),
        }
    }

    pub fn status(&self) -> &Status {
        self.world.status()
    }

    /// The part of the selection that lies in the grid. It is an error if there is none.
    pub(super) fn selection(&self) -> Result<Rect> {
        self.editor.selection_in(self.status().grid())
    }

    /// What Identify or Census has said of this world, unless it has been edited since.
    pub fn answer(&self) -> Option<&Report> {
        self.study.as_ref().filter(|study| study.head == self.status().head)?.report.as_ref()
    }

    /// Where a rule that is typed or pasted here is looked for.
    pub fn rulebook(&self, shared: &SharedState) -> Rulebook {
        let rules = shared.places.rules.with_present(&self.status().spec.rule);
        self.file.path.as_ref().map_or_else(|| rules.clone(), |path| rules.beside(path))
    }

    /// Lends the timeline to `work`, and gives what that returns to `then`. The document must be
    /// idle, as it is whenever a command's turn has come, and again in `then`.
    pub(super) fn lend<T: 'static>(
        &mut self,
        work: impl AsyncFnOnce(&mut Timeline) -> Result<T> + 'static,
        then: impl FnOnce(&mut Document, &mut SharedState, T) + 'static,
    ) {
        // The task cannot borrow the document. So it returns `then`, bound to the answer, as a
        // closure that is called once the timeline is back.
        self.world.lend(async move |timeline| {
            let answer = work(timeline).await?;
            Ok(Box::new(move |doc: &mut Document, shared: &mut SharedState| {
                then(doc, shared, answer)
            }) as Remainder)
        });
    }

    /// Makes a request, and holds later commands back until it has been answered.
    pub(super) fn await_reply(&mut self, shared: &mut SharedState, request: Request) {
        self.queue.awaits_reply = true;
        shared.requests.push((self.id, request));
    }

    /// Whether a task has the timeline.
    pub fn is_lent(&self) -> bool {
        self.world.is_lent()
    }

    /// Whether it is waiting neither for the GPU nor for the system.
    pub fn is_idle(&self) -> bool {
        !self.is_lent() && !self.queue.awaits_reply
    }

    /// Whether some command has not been carried out yet.
    pub fn is_behind(&self) -> bool {
        self.queue.current.is_some() || !self.queue.waiting.is_empty()
    }

    /// Whether the work of the last tick is done, and can be shown.
    pub fn has_frame(&self) -> bool {
        self.queue.frame == Frame::Ready
    }

    #[cfg(feature = "terminal")]
    pub fn is_sampling(&self) -> bool {
        self.queue.frame == Frame::Sampling
    }

    /// Whether the world is on its way to a moment that was asked for, as opposed to running on.
    pub fn is_seeking(&self) -> bool {
        !self.clock.is_running_on && !self.status().is_settled
    }

    /// Whether the world is running by a step that the user chose, and this one is taking a while.
    pub fn is_in_long_step(&self) -> bool {
        let is_stepping = self.clock.phase == Phase::Run && self.clock.playback.speed.is_a_step();
        is_stepping && !self.status().is_settled && self.clock.is_in_long_jump()
    }

    /// The command under way, if it is taking long enough to be shown and cancelled.
    pub fn slow_command(&self) -> Option<&Command> {
        if self.is_idle() || self.clock.has_just_begun_command() {
            return None;
        }
        self.queue.current.as_ref()
    }

    /// Whether `command` would pause the world. Play places a floating paste instead, and StepOnce
    /// toggles the cell under the cursor.
    pub(super) fn is_paused_by(&self, command: &Command) -> bool {
        self.clock.phase == Phase::Run
            && match command {
                Command::Play => self.editor.floating.is_none(),
                Command::StepOnce => self.editor.cursor.is_none(),
                _ => false,
            }
    }

    /// Whether the view is zooming over a world so large that a step, or sampling all of it, would
    /// hold up the frames. Both then wait until the zoom is over.
    pub fn is_zooming_over_giant(&self) -> bool {
        const GIANT_POPULATION: u128 = 2_000_000;
        self.view.is_gliding() && self.status().population >= GIANT_POPULATION
    }

    /// Whether the screen keeps its last picture while a jump is under way. Drawing the jump would
    /// flicker: going back replays from an earlier checkpoint, and the middle of a jump has no ages
    /// to colour the cells by.
    pub fn keeps_last_picture(&self) -> bool {
        let status = self.status();
        let goal = match self.queue.waiting.front() {
            Some(&Command::GoTo(generation)) => generation,
            _ => status.goal,
        };
        // The picture already shows the generation that the world is on its way to.
        let is_returning = self
            .samples
            .figures
            .is_some_and(|shown| shown.generation == goal && status.generation != goal);
        let is_between_frames = self.clock.is_running_on && !self.clock.is_in_long_jump();
        let is_colourless = is_between_frames && !status.has_exact_ages;
        // A jump that has just begun may end before a picture of its middle is worth showing.
        let may_end_soon = self.clock.has_just_set_out();
        let is_mid_jump = !status.is_settled;
        is_returning || (is_mid_jump && (is_colourless || may_end_soon))
    }

    /// The figures to show.
    pub fn figures(&self) -> Figures {
        match self.samples.figures {
            Some(shown) if self.keeps_last_picture() => shown,
            _ => Figures::of(self.status()),
        }
    }

    /// What a long command is doing or where a long jump is going, and the share of it that is
    /// done.
    pub(super) fn progress(&self) -> Option<(String, f32)> {
        if let Some(command) = self.slow_command() {
            return Some((command.activity().into(), self.status().runtime.progress.share()));
        }
        let status = self.status();
        // A jump gets a progress bar only if the user is waiting for it: they asked for it, a
        // command is queued behind it, the world was paused before it had ended, or it is a long step.
        let is_awaited = self.is_seeking()
            || self.is_behind()
            || self.clock.phase != Phase::Run
            || self.is_in_long_step();
        if !is_awaited || status.is_settled || self.clock.has_just_set_out() {
            return None;
        }
        let verb = if self.world.is_restoring {
            "Restoring"
        } else if self.is_seeking() || self.is_in_long_step() {
            "Going to"
        } else {
            "Finishing"
        };
        let done = status.generation.saturating_sub(self.clock.jump_start);
        let length = status.goal.saturating_sub(self.clock.jump_start).max(1);
        Some((format!("{verb} generation {}", grouped(status.goal)), done as f32 / length as f32))
    }

    pub fn has_unsaved_edits(&self) -> bool {
        !self.file.is_saved(self.status().last_edit)
    }

    /// Whether some edit may be in no file, as after a download that the user could have cancelled.
    pub(super) fn needs_autosave(&self) -> bool {
        self.has_unsaved_edits() || self.file.is_download
    }

    /// Whether such an edit is not in the autosave either.
    #[cfg_attr(not(target_family = "wasm"), allow(dead_code))]
    pub fn is_at_risk(&self) -> bool {
        self.needs_autosave() && !self.autosave.holds((self.status().last_edit, self.file.marks))
    }

    /// What a save holds, with this tab's notes, view and graph. `with_shortcut` adds a checkpoint
    /// near the present, for a save that will not hold the present cells.
    pub(super) fn record(&self, timeline: &Timeline, with_shortcut: bool) -> Record {
        let mut record =
            timeline.record(&self.file.notes, Some(self.view.camera.at), with_shortcut);
        record.graph = self.graph.to_saved();
        record
    }

    pub(super) fn sample_key(&self) -> SampleKey {
        SampleKey::of(self.status(), &self.view, self.editor.selection, self.clock.phase)
    }

    /// What the export dialog has been told, or until then what it proposes for this view.
    pub fn export(&self, shared: &SharedState) -> Export {
        let step = self.clock.playback.speed.step();
        let proposed = Export::proposed(self.view.camera, self.editor.selection, step);
        let grid_lines = self.script_state.grid_lines == Some(true);
        shared.export.unwrap_or(Export { grid_lines, ..proposed })
    }

    /// The cells that an export shows, and their size. The preview and the file both use it.
    pub fn export_framing(&self, shared: &SharedState) -> Result<Framing> {
        let grid = self.status().spec.grid.rect();
        self.export(shared).framing(self.view.camera, grid)
    }

    /// The colours that this tab is drawn in.
    pub fn palette<'a>(&'a self, shared: &'a SharedState) -> &'a Palette {
        self.script_state.palette.as_ref().unwrap_or(shared.preferences.palette())
    }

    pub fn shows_grid_lines(&self) -> bool {
        self.script_state.grid_lines.unwrap_or(self.view.grid_lines)
    }

    /// What the tour's stop, or else the tab itself, has to say. It may be empty.
    pub fn narration(&self) -> String {
        match &self.clock.tour {
            Some(touring) if !touring.stop().caption.is_empty() => touring.stop().caption.clone(),
            _ => super::caption::of(&self.file.notes),
        }
    }

    /// What the variables in a script's text stand for.
    pub fn caption(&self) -> Caption<'_> {
        let Figures { generation, population, .. } = self.figures();
        Caption { generation, population, rule: &self.status().spec.rule }
    }

    pub fn labels(&self) -> Labels<'_> {
        let state = &self.script_state;
        Labels { show: &state.show, time: state.time(), comments: &self.file.notes.comments }
    }

    /// What the script lays over the world.
    pub fn script_figures(&self, shared: &SharedState) -> Vec<Figure> {
        let caption = self.caption();
        let ground = self.palette(shared).ground(caption.rule);
        self.script_state.show.figures(self.script_state.time(), self.view.lens(), ground, &caption)
    }

    /// A player that shows the pattern's script in an export as this tab shows it.
    pub(super) fn script_player(&self, shared: &SharedState) -> ScriptPlayer {
        let export = self.export(shared);
        let state = &self.script_state;
        let mut player =
            ScriptPlayer::new(state.show.clone(), shared.preferences.palette().clone());
        player.sets_colours = state.sets_colours;
        player.density = self.view.density;
        if export.crop == Crop::View {
            // The script's labels and lines grow with the cells, as if the screen were enlarged.
            player.density *= export.cell_size / self.view.camera.at.zoom;
        }
        player
    }

    /// Everything that the world's outcome depends on, to tell when a forecast is out of date.
    pub(super) fn situation(&self, shared: &SharedState) -> Situation {
        let floating = self.editor.floating.as_ref();
        Situation {
            head: self.status().head,
            rule: self.status().spec.rule.clone(),
            generation: if self.clock.phase == Phase::Run {
                None
            } else {
                Some(self.status().goal)
            },
            floating: floating.map(|it| (it.cells.clone(), it.at, shared.paste_mode)),
            selection: self.editor.selection,
        }
    }

    /// Whether a drag with the left button from `cell` moves the view, and not cells.
    pub fn pans_from(&self, cell: Point) -> bool {
        if self.editor.floating.is_some() {
            return false;
        }
        match self.editor.tool {
            Tool::Draw => {
                let is_too_small_to_draw = self.view.camera.at.zoom < 1.0;
                let is_touring =
                    self.clock.is_touring_unattended() && self.clock.phase == Phase::Run;
                let is_selected = self.editor.selection.is_some_and(|rect| rect.contains(cell));
                is_too_small_to_draw || (is_touring && !is_selected)
            }
            Tool::Select | Tool::Pick | Tool::Fill | Tool::Label => false,
            Tool::Pan => true,
        }
    }

    /// What an autosave keeps. It is `None` while a task or the system has the timeline.
    pub fn work(&self) -> Option<UnsavedWork> {
        // An autosave lacks the present cells, so it has a checkpoint as a shortcut to them.
        let with_shortcut = true;
        let record = self.record(self.world.timeline()?, with_shortcut);
        let label = Label {
            name: self.file.name(),
            path: self.file.path.clone(),
            // The runner fills this in.
            viewer: 0,
            // Tabs are only ever added at the right, so their numbers are in order.
            tab: self.id.0,
            thumbnail: self.file.thumbnail.clone(),
        };
        Some(UnsavedWork { label, record })
    }
}
