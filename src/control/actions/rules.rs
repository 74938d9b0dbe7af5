//! Exploring rules: running the starting pattern under another, and making a torus to run it on.

use super::editing::grid;
use crate::control::command::Command;
use crate::control::document::{Document, Graph, Trigger};
use crate::engine::Change;
use crate::error::Result;
use crate::executor::in_background;
use crate::history::Timeline;
use crate::life::{Edges, Grid, Rect, Rule, RuleSpec, Soup};

/// The side and the density of a soup to try rules on.
const SOUP_SIDE: i64 = 64;
const SOUP_DENSITY: f64 = 0.4;

/// Goes back to the start, makes the changes that `plan` gives for the cells there, and runs.
fn run_again(doc: &mut Document, plan: impl FnOnce(Option<Rect>) -> Vec<Change> + 'static) {
    let work = async move |timeline: &mut Timeline| {
        timeline.reset().await?;
        timeline.finish().await?;
        let cells = timeline.universe().bounds().await?;
        timeline.edit_together(plan(cells)).await.map(|()| cells)
    };
    let old_rule = doc.status().spec.rule.clone();
    doc.lend(work, move |doc, shared, cells| {
        shared.notice = None;
        shared.preferences.settings.remember_rule(&old_rule);
        shared.preferences.settings.remember_rule(&doc.status().spec.rule);
        doc.graph = Graph::default();
        doc.clock.tour = None;
        doc.clock.trigger(Trigger::Restart);
        doc.clock.trigger(Trigger::Toggle);
        if cells.is_none_or(|cells| cells.intersection(doc.view.camera.visible()).is_none()) {
            doc.view.fit(soup_box(grid(doc)).grown(SOUP_SIDE));
        }
    });
}

fn soup_box(grid: Rect) -> Rect {
    Rect::centred(SOUP_SIDE, SOUP_SIDE).intersection(grid).unwrap_or(grid)
}

fn fresh_soup(doc: &Document) -> Result<Change> {
    let soup = Soup::new(SOUP_DENSITY, Soup::fresh_seed())?;
    Ok(Change::Soup { rect: soup_box(grid(doc)), soup })
}

/// An empty world gets a soup, since it would show nothing of the rule.
pub fn try_rule(doc: &mut Document, rule: Rule) -> Result<()> {
    let change = Change::Rule(RuleSpec { rule, grid: doc.status().spec.grid }.checked()?);
    let soup = fresh_soup(doc)?;
    run_again(doc, |cells| if cells.is_some() { vec![change] } else { vec![change, soup] });
    Ok(())
}

pub fn new_soup(doc: &mut Document) -> Result<()> {
    // The rule may have been changed since the start.
    let rule = Change::Rule(doc.status().spec.clone());
    let soup = fresh_soup(doc)?;
    run_again(doc, |cells| cells.map(Change::clear).into_iter().chain([rule, soup]).collect());
    Ok(())
}

pub fn make_torus(doc: &mut Document) -> Result<()> {
    let rect = doc.editor.selection_in(grid(doc))?;
    let torus = Grid::new(rect.width() as u64, rect.height() as u64, Edges::WRAP)?;
    let spec = doc.status().spec.on(torus).checked()?;
    let work = async move |timeline: &mut Timeline| {
        let cells = timeline.universe().cells_in(rect).await?;
        let outside = timeline.universe().population() - cells.population();
        let middle = rect.centre();
        let cells = in_background(move || cells.moved(-middle.x, -middle.y)).await.into();
        let stamp = Change::Stamp { clear: timeline.universe().bounds().await?, cells };
        timeline.edit_together(vec![stamp, Change::Rule(spec)]).await.map(|()| outside)
    };
    super::editing::note_selection(doc);
    doc.lend(work, |doc, shared, outside| {
        if outside > 0 {
            let outside = crate::wording::grouped(outside);
            shared.tell(format!("Left out the {outside} cells outside it. Undo brings them back."));
        }
        doc.clock.tour = None;
        doc.editor.selection = None;
        doc.editor.place_cursor(doc.editor.cursor, grid(doc));
        doc.queue.waiting.push_front(Command::Fit);
    });
    Ok(())
}
