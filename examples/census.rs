//! What becomes of each row of up to 12 cells.

use emberlife::{Engine, Error, Grid, Pattern, Rule, Runtime};

fn main() -> Result<(), Error> {
    let runtime = Runtime::new(Engine::Auto);
    for length in 1..=12 {
        let row =
            Pattern::from_cells(Rule::default(), Grid::default(), (0..length).map(|x| (x, 0, 1)))?;
        print!("{length:>2} cells: {:?}", runtime.identify(&row, 10_000)?.kind);
        for object in runtime.census(&row, 10_000)?.objects {
            print!(", {} x {}", object.count, object.name.unwrap_or(&object.apgcode));
        }
        println!();
    }
    Ok(())
}
