//! The preview in an export's dialog.
//!
//! A *framing* is the cells that a picture shows and its size in pixels. A *player* applies the
//! pattern's script to an export: its colours, labels and camera.

use crate::control::command::Dialog;
use crate::control::document::Document;
use crate::control::export::Preview;
use crate::control::shared::SharedState;
use crate::history::Timeline;
use crate::render::Size;
use crate::render::export::Exporter;

/// Draws the preview again if the dialog is open and what it would export has changed.
pub fn refresh_preview(doc: &mut Document, shared: &SharedState) {
    let is_open = shared.dialog.as_ref().is_some_and(Dialog::is_export);
    let is_shown = is_open && doc.is_in_front;
    let framing = if is_shown { doc.export_framing(shared).ok() } else { None };
    // There is no framing if the dialog is not on show, or if its settings give no valid picture.
    let Some(full_size) = framing else {
        doc.preview = None;
        return;
    };
    // A preview is identified by its framing and by the revision of the cells. None is drawn while
    // the world is still on its way to a generation.
    let subject = (full_size, doc.status().revision);
    let is_up_to_date = doc.preview.as_ref().is_some_and(|preview| preview.subject == subject);
    if is_up_to_date || !doc.status().is_settled {
        return;
    }
    // The preview is the export shrunk to the dialog's room. `density` is pixels a point.
    let [width, height] = Preview::ROOM.map(|points| (points * doc.view.density) as u32);
    let framing = full_size.within(Size { width, height });
    let mut player = doc.script_player(shared);
    // The script's labels and lines shrink with the picture.
    player.density *= framing.camera().at.zoom / full_size.camera().at.zoom;
    let time = doc.script_state.time();
    let draw = async move |timeline: &mut Timeline| {
        timeline.catch_up().await?;
        let mut exporter = Exporter::for_preview(framing, player.palette.clone());
        player.prepare(&mut exporter, timeline.universe(), time).await?;
        exporter.pixels(timeline.universe()).await
    };
    doc.lend(draw, move |doc, _, pixels| {
        doc.preview = Some(Preview { subject, size: framing.size(), pixels });
    });
}
