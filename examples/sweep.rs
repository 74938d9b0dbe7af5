//! How much of a soup is left after 500 generations, by its density. The worlds share one device.

use emberlife::{Engine, Error, Pattern, Rule, Runtime};

fn main() -> Result<(), Error> {
    let runtime = Runtime::new(Engine::Auto).with_budget(256 << 20);
    for percent in (10..=80).step_by(10) {
        let mut soup = Pattern::new(Rule::default(), "T256,256".parse()?);
        soup.fill([-128, -128, 127, 127], f64::from(percent) / 100.0, 1)?;
        let mut universe = runtime.universe(&soup)?;
        universe.advance(500)?;
        println!("{percent}% leaves {} cells", universe.population());
    }
    Ok(())
}
