//! Pictures and animations of the view.

use super::desktop::Desktop;
use super::{WHITE, white_box};
use crate::rig::wait_for;

/// The number of white pixels, which are the new cells, and the width of the picture.
fn white_area_and_width(name: &str, bytes: &[u8]) -> (usize, usize) {
    let white = |pixels: &[u8], bytes_a_pixel: usize| {
        pixels.chunks(bytes_a_pixel).filter(|pixel| pixel[..3] == WHITE).count()
    };
    if name.ends_with(".gif") {
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let mut animation = options.read_info(bytes).unwrap();
        let first = animation.read_next_frame().unwrap().unwrap();
        return (white(&first.buffer, 4), first.width.into());
    }
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let picture = reader.next_frame(&mut pixels).unwrap();
    (white(&pixels, picture.color_type.samples()), picture.width as usize)
}

#[test]
fn an_export_shows_what_was_in_view_before_its_dialog_opened() {
    /// The Gosper gun has this many cells, and is as many wide.
    const GUN: usize = 36;
    let desktop = Desktop::open("gosper-gun");
    desktop.xdo("windowsize --sync WINDOW 1366 768 mousemove 1900 1000 key l");
    let [_, _, gun_width, _] = white_box(&desktop.still());
    let cell = gun_width / GUN;
    for (keys, name) in [("ctrl+e", "gun.png"), ("ctrl+g", "gun.gif")] {
        desktop.keys(keys);
        wait_for("the dialog", || desktop.shows("Crop to").then_some(()));
        desktop.still();
        let promised = desktop.controls();
        desktop.answer(name);
        let bytes = wait_for(name, || std::fs::read(desktop.rig.path(name)).ok());
        let (white_area, width) = white_area_and_width(name, &bytes);
        assert_eq!(white_area, GUN * cell * cell, "{name}");
        assert!((1366..1366 + 2 * cell).contains(&width), "{name} is {width} wide");
        assert!(promised.contains(&format!(" {width} × ")), "{promised}");
    }
}
