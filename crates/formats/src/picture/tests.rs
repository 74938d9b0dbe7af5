//! Pictures drawn as other programs draw them.

use emberlife_life::{Point, Rect};

use super::*;

const WHITE: Rgba = [255; 4];
const BLACK: Rgba = [0, 0, 0, 255];

fn grey(level: u8) -> Rgba {
    [level, level, level, 255]
}

#[derive(Clone, Copy, Debug)]
struct Style {
    pitch: f64,
    live: Rgba,
    dead: Rgba,
    /// The pixels between two cells.
    gap: f64,
    is_round: bool,
    /// The colour of the grid lines, and of every fifth.
    lines: Option<[Rgba; 2]>,
    /// The dead cells round the pattern, and the pixels that are then cut off at the top and left.
    margin: i64,
    crop: usize,
    /// The thickness of a black frame.
    frame: usize,
    /// Whether it lies on a white page, with ticks and labels.
    has_axes: bool,
}

const PLAIN: Style = Style {
    pitch: 16.0,
    live: BLACK,
    dead: WHITE,
    gap: 0.0,
    is_round: false,
    lines: None,
    margin: 2,
    crop: 0,
    frame: 0,
    has_axes: false,
};

fn image(size: [usize; 2], colour: impl FnMut([usize; 2]) -> Rgba) -> Image {
    Image { width: size[0], pixels: mask::places(size.map(|side| 0..side)).map(colour).collect() }
}

/// An image in the middle of a larger one.
fn surround(inner: &Image, width: usize, colour: impl Fn([usize; 2]) -> Rgba) -> Image {
    image(inner.size().map(|side| side + 2 * width), |place| {
        let [x, y] = place.map(|at| at.wrapping_sub(width));
        let [columns, rows] = inner.size();
        if x < columns && y < rows { inner.get([x, y]) } else { colour(place) }
    })
}

fn draw(cells: &Cells, style: Style) -> Image {
    let Style { pitch, margin, crop, .. } = style;
    let corner = cells.bounds().unwrap().max;
    let size = [corner.x, corner.y].map(|last| ((last + 1 + 2 * margin) as f64 * pitch) as usize);
    let board = image(size.map(|side| side - crop + usize::from(style.lines.is_some())), |place| {
        let place = place.map(|at| (at + crop) as f64 + 0.5);
        let [x, y] = place.map(|at| (at / pitch) as i64);
        let [across, down] = place.map(|at| at % pitch);
        if let Some([thin, bold]) = style.lines
            && (across < 1.0 || down < 1.0)
        {
            let is_bold = (across < 1.0 && x % 5 == 0) || (down < 1.0 && y % 5 == 0);
            return if is_bold { bold } else { thin };
        }
        let radius = (pitch - style.gap) / 2.0;
        let [dx, dy] = [across, down].map(|at| (at - style.gap - radius).abs());
        let is_inside = if style.is_round { dx.hypot(dy) } else { dx.max(dy) } <= radius;
        let is_live = cells.get(Point::new(x - margin, y - margin)) == 1;
        if is_live && is_inside { style.live } else { style.dead }
    });
    let framed = surround(&board, style.frame, |_| BLACK);
    if !style.has_axes {
        return framed;
    }
    let rows = 30..30 + framed.size()[1];
    surround(&framed, 30, |[x, y]| {
        let is_tick = (26..30).contains(&x) && y % 20 == 0;
        let is_label = (12..20).contains(&x) && y % 20 < 9 && (x + y) % 5 == 0;
        if rows.contains(&y) && (is_tick || is_label) { BLACK } else { WHITE }
    })
}

fn at_origin(cells: Cells) -> Cells {
    let corner = cells.bounds().unwrap().min;
    cells.moved(-corner.x, -corner.y)
}

fn read_back(image: &Image, cell_size: Option<f64>) -> Result<Cells, String> {
    let read = image.cells_of_size(cell_size);
    read.map(|(cells, _)| at_origin(cells)).map_err(|error| error.to_string())
}

fn glider() -> Cells {
    Cells::picture(".O. ..O OOO")
}

fn ash() -> Cells {
    Cells::picture("..O.O....OO. .O...O...OO. .O.......... ....O..O.... OOOOOOO...O. ...O.....O.O")
}

#[test]
fn cells_are_read_whatever_is_drawn_between_and_round_them() {
    let light_grid = Some([grey(198); 2]);
    let viridis = Style { live: [253, 231, 36, 255], dead: [68, 1, 84, 255], ..PLAIN };
    let styles = [
        Style { pitch: 1.0, ..PLAIN },
        Style { pitch: 2.0, ..PLAIN },
        Style { pitch: 5.0, crop: 3, ..PLAIN },
        Style { pitch: 7.5, ..PLAIN },
        Style { pitch: 8.0, lines: light_grid, crop: 2, ..PLAIN },
        Style { lines: Some([BLACK; 2]), ..PLAIN },
        Style { lines: Some([grey(198), grey(120)]), ..PLAIN },
        Style {
            pitch: 8.0,
            live: WHITE,
            dead: grey(48),
            lines: Some([grey(80), grey(112)]),
            ..PLAIN
        },
        Style { pitch: 4.0, gap: 1.0, live: WHITE, dead: grey(48), ..PLAIN },
        Style { gap: 4.0, ..PLAIN },
        Style { gap: 4.0, margin: 0, is_round: true, ..PLAIN },
        Style { gap: 3.0, is_round: true, ..PLAIN },
        Style { gap: 3.0, is_round: true, lines: light_grid, ..PLAIN },
        Style { pitch: 8.0, frame: 1, ..PLAIN },
        Style { pitch: 8.0, frame: 8, ..PLAIN },
        Style { pitch: 12.3, frame: 1, has_axes: true, ..PLAIN },
        Style { pitch: 12.3, frame: 1, has_axes: true, ..viridis },
        Style { pitch: 12.3, frame: 1, has_axes: true, live: WHITE, dead: BLACK, ..PLAIN },
    ];
    for style in styles {
        for cells in [glider(), ash()] {
            let image = draw(&cells, style);
            assert_eq!(read_back(&image, None), Ok(cells.clone()), "{style:?}");
            assert_eq!(read_back(&image, Some(style.pitch)), Ok(cells), "{style:?}");
        }
    }
}

#[test]
fn a_dark_board_on_a_white_page_is_never_read_against_the_page() {
    let pulsar_quarter = "..OOO. ...... O....O O....O O....O ..OOO.";
    let viridis = Style { live: [253, 231, 36, 255], dead: [68, 1, 84, 255], ..PLAIN };
    for style in [Style { live: WHITE, dead: BLACK, pitch: 10.0, ..PLAIN }, viridis] {
        for (rows, page) in [(pulsar_quarter, 35), ("OO.. OO.. ..OO ..OO", 35), ("OOO", 30)] {
            let cells = Cells::picture(rows);
            let figure = surround(&draw(&cells, style), page, |_| WHITE);
            assert_eq!(read_back(&figure, Some(style.pitch)).as_ref(), Ok(&cells), "{rows}");
            assert!(read_back(&figure, None).ok().is_none_or(|read| read == cells), "{rows}");
        }
    }
}

#[test]
fn a_grid_that_takes_more_room_than_its_cells_is_not_their_background() {
    let style = Style { pitch: 3.0, lines: Some([grey(128); 2]), ..PLAIN };
    assert_eq!(read_back(&draw(&ash(), style), Some(3.0)), Ok(ash()));
}

#[test]
fn what_a_picture_leaves_open_is_named_and_a_size_settles_it() {
    let blocks = Cells::picture("OO.OO OO.OO");
    let open = [
        (glider(), Style { margin: 0, ..PLAIN }, "its dark or its light cells"),
        (Cells::picture("OO OO"), PLAIN, "one cell or a block"),
        (Cells::picture("OO..OO OO..OO"), PLAIN, "one cell or a block"),
        (blocks.clone(), PLAIN, "one cell or a block"),
        (glider(), Style { pitch: 12.0, gap: 4.0, ..PLAIN }, "one cell or a block"),
        (blocks, Style { pitch: 1.0, ..PLAIN }, "--cell-size"),
        (ash(), Style { is_round: true, ..PLAIN }, "--cell-size"),
    ];
    for (cells, style, cause) in open {
        let image = draw(&cells, style);
        let refusal = read_back(&image, None).expect_err(cause);
        assert!(refusal.contains(cause), "{style:?}: {refusal}");
        assert_eq!(read_back(&image, Some(style.pitch)), Ok(cells), "{style:?}");
    }
}

#[test]
fn a_picture_with_more_than_cells_in_it_is_refused() {
    let refusal = |image: &Image, size| read_back(image, size).unwrap_err();
    let drawn = draw(&ash(), PLAIN);
    let repainted = |area: mask::Area, colour: Rgba| {
        image(drawn.size(), |[x, y]| {
            if area[0].contains(&x) && area[1].contains(&y) { colour } else { drawn.get([x, y]) }
        })
    };
    let scribbled = repainted([5..27, 20..22], BLACK);
    assert!(refusal(&scribbled, None).contains("--cell-size"));
    assert!(refusal(&scribbled, Some(16.0)).contains("at pixel (5, 20)"));
    assert!(refusal(&repainted([16..32, 16..32], grey(150)), None).contains("its shade"));
    for wrong_size in [12.0, 32.0, 48.0, 1e300] {
        assert!(refusal(&drawn, Some(wrong_size)).contains("check the size"), "{wrong_size}");
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let soup = Rect::sized(Point::default(), 30, 30).points().filter(|_| rng.f64() < 0.3);
    let stretched = draw(&soup.map(|at| (at, 1)).collect(), Style { pitch: 1.5, ..PLAIN });
    assert!(refusal(&stretched, None).contains("unclear where its cells lie"));
    let gradient = image([16, 16], |[x, y]| grey((16 * y + x) as u8));
    assert!(refusal(&gradient, None).contains("photograph"));

    let mut trail =
        draw(&ash(), Style { pitch: 1.0, live: [0, 255, 255, 255], dead: BLACK, ..PLAIN });
    trail.pixels[20] = [0, 0, 255, 255];
    assert!(refusal(&trail, None).contains("its shade"));
}

#[test]
fn a_picture_in_any_style_is_read_rightly_or_refused() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut read_rightly = 0;
    let mut misread = Vec::new();
    let rounds = 500;
    for _ in 0..rounds {
        let patch = Rect::sized(Point::default(), rng.i64(5..12), rng.i64(5..12));
        let cells =
            at_origin(patch.points().filter(|_| rng.f64() < 0.3).map(|at| (at, 1)).collect());
        let pitch = if rng.bool() { f64::from(rng.u8(2..12)) } else { 2.0 + 10.0 * rng.f64() };
        let (live, dead) = if rng.bool() { (BLACK, WHITE) } else { (WHITE, grey(48)) };
        let mut style = Style { pitch, live, dead, margin: rng.i64(0..3), ..PLAIN };
        if pitch >= 5.0 {
            style.gap = f64::from(rng.u8(..3));
            style.is_round = rng.u8(..4) == 0;
            style.lines = [None, Some([grey(140); 2]), Some([live; 2])][rng.usize(..3)];
        }
        if style.margin > 0 {
            style.crop = rng.usize(..pitch as usize);
        }
        style.frame = [0, 0, 1, 3][rng.usize(..4)];
        style.has_axes = style.frame > 0 && rng.bool();
        match read_back(&draw(&cells, style), None) {
            Ok(found) if found == cells => read_rightly += 1,
            Ok(found) => misread.push(format!("{style:?}\n{cells:?}\nwas read as {found:?}")),
            Err(_) => {}
        }
    }
    assert!(misread.is_empty(), "{}", misread.join("\n"));
    assert!(read_rightly > rounds * 2 / 3, "{read_rightly}");
}

#[test]
fn no_scribble_of_any_size_makes_the_reader_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let colours = [WHITE, BLACK, grey(200), [0; 4]];
    for _ in 0..1000 {
        let size = [rng.usize(1..30), rng.usize(1..30)];
        let mut drawn = image(size, |_| WHITE);
        for _ in 0..rng.usize(..8) {
            let area = size.map(|side| {
                let start = rng.usize(..side);
                start..rng.usize(start..=side)
            });
            let colour = colours[rng.usize(..colours.len())];
            mask::places(area).for_each(|[x, y]| drawn.pixels[y * size[0] + x] = colour);
        }
        for cell_size in [None, Some(1.0 + 40.0 * rng.f64().powi(2))] {
            if let Ok((cells, _)) = drawn.cells_of_size(cell_size) {
                assert!(cells.population() <= drawn.pixels.len() as u128);
            }
        }
    }
}
