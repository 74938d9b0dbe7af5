//! Sends signals through each eater, reflector and conduit, on the reference engine.

use emberlife_engine::Universe;
use emberlife_life::{Blend, Cells, Pattern, Point};

use crate::ReadOptions;
use crate::library::{Circuit, Kind, Library};

fn evolved(cells: &Cells, generations: u64) -> Cells {
    let pattern = Pattern { cells: cells.clone(), ..Pattern::default() };
    let mut world = Universe::reference(&pattern).unwrap();
    world.advance(generations).unwrap();
    world.pattern().unwrap().cells
}

/// The cells that are in just one of the two.
fn toggled(cells: &Cells, other: &Cells) -> Cells {
    cells.blended(other, Blend::Xor).unwrap()
}

/// Whether inputs at these generations each give all the outputs, and leave the part as it was. A
/// Herschel is taken away as it comes out, as the next conduit would take it.
fn passes(part: &Cells, circuit: &Circuit, starts: &[u64]) -> bool {
    let slowest = circuit.outputs.iter().map(|output| output.generation).max().unwrap_or(0);
    let end = starts[starts.len() - 1] + slowest + circuit.repeat_time + 100;
    let mut expected = evolved(part, end);
    let mut changes = Vec::new();
    for &start in starts {
        // Gliders are all on their way from the start, so a stream that cannot fly fails.
        changes.push(match circuit.input.name() {
            "glider" => (0, earlier(&circuit.input.cells(), start)),
            _ => (start, circuit.input.cells()),
        });
        for output in &circuit.outputs {
            let generation = start + output.generation;
            if output.name() == "Herschel" {
                changes.push((generation, output.cells()));
            } else {
                expected = toggled(&expected, &evolved(&output.cells(), end - generation));
            }
        }
    }
    changes.sort_by_key(|(generation, _)| *generation);
    let mut world = part.clone();
    let mut now = 0;
    for (generation, cells) in changes {
        world = toggled(&evolved(&world, generation - now), &cells);
        now = generation;
    }
    evolved(&world, end - now) == expected
}

/// The step that a glider takes in one period.
fn heading(glider: &Cells) -> Point {
    let from = glider.bounds().unwrap().min;
    let to = evolved(glider, 4).bounds().unwrap().min;
    Point::new(to.x - from.x, to.y - from.y)
}

/// A glider as it was so many generations before.
fn earlier(glider: &Cells, generations: u64) -> Cells {
    let laps = generations.div_ceil(4);
    let step = heading(glider);
    let back = glider.moved(-step.x * laps as i64, -step.y * laps as i64);
    evolved(&back, 4 * laps - generations)
}

/// The way that a Herschel travels, mirrored or not. That is across its long side, and away from
/// the glider that it fires.
fn facing(herschel: &Cells) -> Point {
    let start = herschel.bounds().unwrap();
    let later = Pattern { cells: evolved(herschel, 400), ..Pattern::default() };
    let mut gliders = later.components(2).unwrap();
    gliders.retain(|object| object.population() == 5);
    // The first glider has flown furthest.
    let distance = |glider: &&Pattern| {
        let corner = glider.cells.bounds().unwrap().min;
        (corner.x - start.min.x).abs() + (corner.y - start.min.y).abs()
    };
    let fired = heading(&gliders.iter().max_by_key(distance).unwrap().cells);
    let is_upright = start.max.y - start.min.y > start.max.x - start.min.x;
    if is_upright { Point::new(-fired.x, 0) } else { Point::new(0, -fired.y) }
}

#[test]
fn each_circuit_gives_its_outputs_at_its_repeat_time() {
    for entry in Library::new(None).entries() {
        let id = &entry.id;
        let Some(circuit) = &entry.circuit else {
            assert!(!matches!(entry.kind, Kind::Reflector | Kind::Conduit), "{id}");
            continue;
        };
        let part = entry.pattern(&ReadOptions::default()).unwrap().pattern.cells;
        let period = entry.facts.period.unwrap();
        assert_eq!(circuit.outputs.is_empty(), entry.kind == Kind::Eater, "{id}");
        for gap in [circuit.repeat_time, circuit.repeat_time + period] {
            assert!(passes(&part, circuit, &[0, gap, 2 * gap, 3 * gap]), "{id} at {gap}");
        }
        // A conduit's repeat time also allows for the glider that the next conduit fires back.
        // An oscillator that takes a glider in every period cannot be offered them sooner.
        let gap = circuit.repeat_time - period;
        if entry.kind != Kind::Conduit && gap > 0 {
            assert!(!passes(&part, circuit, &[0, gap, 2 * gap, 3 * gap]), "{id} at {gap}");
        }
        if let Some(degrees) = entry.facts.turn {
            let direction = if entry.kind == Kind::Conduit { facing } else { heading };
            let before = direction(&circuit.input.cells());
            let after = direction(&circuit.outputs[0].cells());
            let turned = match (before.x * after.x + before.y * after.y).signum() {
                1 => 0,
                0 => 90,
                _ => 180,
            };
            assert_eq!(turned, degrees, "{id}");
        }
    }
}
