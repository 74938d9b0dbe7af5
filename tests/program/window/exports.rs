//! Pictures and animations of the view.

use super::desktop::Desktop;
use super::white_box;
use crate::rig::wait_for;

/// The width of a picture, and the red of each pixel in reading order. Of an animation it is the
/// first frame.
fn reds(name: &str, bytes: &[u8]) -> (usize, Vec<u8>) {
    if name.ends_with(".gif") {
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let mut animation = options.read_info(bytes).unwrap();
        let first = animation.read_next_frame().unwrap().unwrap();
        return (first.width.into(), first.buffer.iter().copied().step_by(4).collect());
    }
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let picture = reader.next_frame(&mut pixels).unwrap();
    (picture.width as usize, pixels.into_iter().step_by(picture.color_type.samples()).collect())
}

/// The pixels from the leftmost live cell to the rightmost. Live cells of every age have much red.
fn live_width(width: usize, reds: &[u8]) -> usize {
    let columns = || (0..reds.len()).filter(|&index| reds[index] > 100).map(|index| index % width);
    columns().max().unwrap() + 1 - columns().min().unwrap()
}

#[test]
fn an_export_shows_what_was_in_view_before_its_dialog_opened() {
    let desktop = Desktop::open("gosper-gun");
    desktop.xdo("windowsize --sync WINDOW 1366 768 mousemove 1900 1000 key l");
    let [_, _, gun_width, _] = white_box(&desktop.still());
    let cell = gun_width / 36;
    for (keys, name) in [("ctrl+e", "gun.png"), ("ctrl+g", "gun.gif")] {
        desktop.keys(keys);
        wait_for("the dialog", || desktop.shows("Crop to").then_some(()));
        // The dialog dims the world, so what is white is the preview. The whole gun is 36 x 9.
        let [_, _, across, down] = white_box(&desktop.still());
        assert!(across.abs_diff(4 * down) < 10, "the preview's cells span {across} x {down}");
        let promised = desktop.controls();

        desktop.answer(name);
        let bytes = wait_for(name, || std::fs::read(desktop.rig.path(name)).ok());
        let (width, reds) = reds(name, &bytes);
        assert_eq!(live_width(width, &reds), gun_width, "{name}");
        assert!((1366..1366 + 2 * cell).contains(&width), "{name} is {width} wide");
        assert!(promised.contains(&format!(" {width} × ")), "{promised}");
    }
}
