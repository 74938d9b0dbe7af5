//! Draws the R-pentomino at generation 300, coloured by age, as r-pentomino.png.

use emberlife::{Engine, Error, Pattern, Runtime};

fn main() -> Result<(), Error> {
    let runtime = Runtime::new(Engine::Auto).with_ages();
    let mut universe = runtime.universe(&"b2o$2o$bo!".parse::<Pattern>()?)?;
    universe.advance(300)?;
    runtime.save_picture(&universe, [-60, -45, 59, 44], 6.0, "r-pentomino.png")
}
