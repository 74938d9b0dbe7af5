//! NumPy arrays.

use super::*;

fn array(header: &str, values: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), values]
        .concat()
}

fn of_shape(shape: &str, fortran_order: &str, values: &[u8]) -> Vec<u8> {
    array(
        &format!("{{'descr': '|u1', 'fortran_order': {fortran_order}, 'shape': {shape}, }}\n"),
        values,
    )
}

#[test]
fn the_last_frame_of_an_evolution_is_read_in_either_order() {
    let last = Cells::picture("OO. ..O");
    let arrays = [
        (of_shape("(2, 3)", "False", &[1, 1, 0, 0, 0, 1]), 0),
        (of_shape("(2, 3)", "True", &[1, 0, 1, 0, 0, 1]), 0),
        (of_shape("(1, 2, 3)", "False", &[1, 1, 0, 0, 0, 1]), 0),
        (of_shape("(2, 3, 1)", "False", &[1, 1, 0, 0, 0, 1]), 0),
        (of_shape("(2, 2, 3)", "False", &[0, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 1]), 1),
        (of_shape("(2, 2, 3)", "True", &[0, 1, 1, 0, 1, 1, 1, 0, 1, 0, 1, 1]), 1),
    ];
    for (bytes, notices) in arrays {
        let Loaded { pattern, warnings, .. } = load(bytes);
        assert_eq!(
            (at_origin(&pattern.cells), pattern.grid().to_string()),
            (last.clone(), "P3,2".into())
        );
        assert_eq!(warnings.iter().filter(|warning| warning.contains("2 frames")).count(), notices);
    }
}

#[test]
fn a_bad_array_is_refused_before_it_costs_anything() {
    let nested = format!("{{'descr': {}{}, }}\n", "[".repeat(60), "]".repeat(60));
    assert_refused(array(&nested, &[]), "in: ", "nested too deeply");
    let disguised = format!("{{'descr': {}{}, }}\n", "[']', ".repeat(60), "]".repeat(60));
    assert_refused(array(&disguised, &[]), "in: ", "nested too deeply");
    assert_refused(of_shape("(2, 2, 2, 2)", "False", &[0; 16]), "in: ", "shape");
    assert_refused(of_shape("(0, 2)", "False", &[]), "in: ", "shape");
    assert_refused(of_shape("(1, 2)", "False", &[0, 7]), "in: ", "holds 7");
    // The largest array that is written is not refused for its size, but only because this one is
    // cut short.
    assert_refused(of_shape("(32768, 32768)", "False", &[0; 9]), "in: ", "cannot be read");
}

#[test]
fn an_array_holds_the_states_of_its_rule_in_and_out() {
    for (rule, highest) in [("WireWorld", 3), ("345/2/4", 3), ("LifeHistory", 6)] {
        let values = [2, 1, highest, 0, 0, 3];
        let options = ReadOptions {
            rule: Some(rule.parse::<emberlife_life::Rule>().unwrap().into()),
            ..ReadOptions::default()
        };
        let bytes = of_shape("(2, 3)", "False", &values);
        let pattern = read(&bytes[..], "in", &options).unwrap().pattern;
        assert_eq!(at_origin(&pattern.cells), Cells::picture(&format!("2O{highest} ..3")));

        let mut array = Vec::new();
        let warnings = write(&pattern, Format::Npy, &mut array, "out").unwrap();
        assert!(array.ends_with(&values), "{rule}");
        assert!(warnings.concat().contains(&format!("the rule ({rule})")), "{warnings:?}");
    }
}

#[test]
fn a_large_array_has_the_same_cells_in_every_type_and_order() {
    // The rows straddle tiles, and the values do not fit in one block.
    let [height, width] = [150, 301];
    let mut random = fastrand::Rng::with_seed(1);
    let states = Vec::from_iter((0..height * width).map(|_| random.u8(..7)));
    let transposed = (0..states.len()).map(|index| states[index % height * width + index / height]);
    let transposed = Vec::from_iter(transposed);
    let options = ReadOptions {
        rule: Some("LifeHistory".parse::<emberlife_life::Rule>().unwrap().into()),
        ..ReadOptions::default()
    };
    type Encoder = fn(u8) -> Vec<u8>;
    let types: [(&str, Encoder); 5] = [
        ("|u1", |state| vec![state]),
        (">u2", |state| u16::from(state).to_be_bytes().into()),
        ("<i8", |state| i64::from(state).to_le_bytes().into()),
        (">f4", |state| f32::from(state).to_be_bytes().into()),
        ("<f8", |state| f64::from(state).to_le_bytes().into()),
    ];
    for (kind, encode) in types {
        for (order, values) in [("False", &states), ("True", &transposed)] {
            let header =
                format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': (150, 301), }}\n");
            let bytes = array(&header, &Vec::from_iter(values.iter().copied().flat_map(encode)));
            let pattern = read(&bytes[..], "in", &options).unwrap().pattern;
            let cells = pattern.grid().rect().points().map(|cell| pattern.cells.get(cell));
            assert!(cells.eq(states.iter().copied()), "{kind}, {order}");

            let mut written = Vec::new();
            write(&pattern, Format::Npy, &mut written, "out").unwrap();
            let file = npyz::NpyFile::new(&written[..]).unwrap();
            assert_eq!(file.shape(), [150, 301]);
            assert!(file.into_vec::<u8>().unwrap() == states, "{kind}, {order}");
        }
    }
}

#[test]
fn a_value_that_is_no_state_is_named() {
    for value in [0.5, -1.0, 256.0, f64::NAN] {
        let header = "{'descr': '<f8', 'fortran_order': False, 'shape': (1, 1), }\n";
        assert_refused(array(header, &value.to_le_bytes()), "in: ", &format!("holds {value},"));
    }
}
