//! Rule files as people write them, and as they go wrong. `tests/program/families.rs` compares them
//! with `bgolly`.

use crate::Rule;

const HEAD: &str = "@RULE Test\n@TABLE\nn_states:4\nneighborhood:vonNeumann\nsymmetries:rotate4\n";
const TREE: &str =
    "@RULE Test\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 2\n";

/// The next state of a cell, given itself and its neighbours to the north, east, south and west.
fn next(text: &str, [own, north, east, south, west]: [u8; 5]) -> u8 {
    text.parse::<Rule>()
        .unwrap()
        .file()
        .unwrap()
        .diagram
        .next([0, north, 0, west, own, east, 0, south, 0])
}

#[test]
fn the_first_transition_that_matches_is_applied_and_a_cell_with_none_stays() {
    let text =
        format!("{HEAD}var a={{1,2}}\n0,1,0,0,0,3\n0,a,0,0,0,a # comment\n1,a,0,a,0,0\n200031\n");
    assert_eq!(
        [[0, 0, 1, 0, 0], [0, 0, 0, 2, 0], [3, 1, 1, 1, 1]].map(|cells| next(&text, cells)),
        [3, 2, 3]
    );
    assert_eq!(
        [[1, 2, 0, 2, 0], [1, 2, 0, 1, 0]].map(|cells| next(&text, cells)),
        [0, 1],
        "a is bound"
    );
    assert_eq!(next(&text, [2, 3, 0, 0, 0]), 1, "commas are optional");
}

#[test]
fn a_file_as_people_type_it_acts_as_the_clean_one() {
    let clean = format!("{HEAD}var a={{1,2}}\n0,a,0,0,0,3\n");
    let typed = [
        clean.replace('\n', " \r\n"),
        clean.replace(',', " , ").replace(':', " : "),
        clean.replace("var a=", "var\ta "),
        clean
            .replace("neighborhood:vonNeumann", "Neighbourhood: VonNeumann")
            .replace("@TABLE", "@table # here"),
        format!("\n\n{HEAD}0,{{1, 2}},0,0,0,3,"),
    ];
    let entries =
        |text: &str| text.parse::<Rule>().unwrap().file().unwrap().diagram.entries.clone();
    typed.iter().for_each(|text| assert_eq!(entries(text), entries(&clean), "{text}"));
}

#[test]
fn colours_and_names_come_from_their_sections() {
    let text = format!(
        "{HEAD}@NAMES\n2 copper wire\n9 lacking\n@COLORS\n0 0 200 200 0 0 blue to red\n3 1 2 3 \
         dark\n@ICONS\ncircles"
    );
    let rule: Rule = text.parse().unwrap();
    assert_eq!(
        [0, 1, 2, 3].map(|state| rule.colour(state)),
        [None, Some([0, 0, 200]), Some([100, 0, 100]), Some([1, 2, 3])]
    );
    assert_eq!([1, 2].map(|state| rule.describe_state(state)), ["1", "2 (copper wire)"]);
}

#[test]
fn a_malformed_file_is_refused_with_its_line_and_cause() {
    let table = |rest: &str| format!("{HEAD}{rest}");
    let refusals = [
        ("@RULE\n@TABLE".into(), 1, "needs a name"),
        ("@RULE Test\n@COLORS".into(), 1, "no @TABLE or @TREE"),
        (HEAD.replace(":4", ":257"), 3, "2 to 256"),
        (HEAD.replace("vonNeumann", "Margolus"), 4, "not \"Margolus\""),
        (HEAD.replace("rotate4", "rotate8"), 5, "not \"rotate8\""),
        (HEAD.replace("symmetries:rotate4", "0,0,0,0,1,1"), 5, "must all come first"),
        (table("\n0,1,0,0,1"), 7, "has 6 parts"),
        (table("0,1,0,0,4,1"), 6, "no state 4"),
        (table("0,b,0,0,0,1"), 6, "\"b\" is neither"),
        (table("var a={1,2}\n0,1,0,0,0,a"), 7, "next state must be"),
        (table("var a={}"), 6, "at least one"),
        (table("0,0,0,0,0,2"), 2, "empty space"),
        (table("@COLORS\n1 255 0"), 7, "four numbers"),
        (table("@COLORS\n1 256 0 0"), 7, "0 to 255"),
        (TREE.into(), 9, "num_nodes is 5, but there are 4"),
        (format!("{TREE}5 3 2"), 10, "2 is not an earlier node of depth 4"),
        (format!("{TREE}5 3"), 10, "then 2 numbers"),
        (format!("{TREE}1 0 2"), 10, "no state 2"),
        (format!("{TREE}1 0 0"), 10, "root"),
    ];
    for (text, line, cause) in refusals {
        let message = text.parse::<Rule>().unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("text:{line}: ")) && message.contains(cause),
            "{cause}: {message}"
        );
    }
    assert_eq!(next(&format!("{TREE}5 3 3"), [1, 0, 0, 0, 0]), 1);
}

#[test]
fn a_table_that_would_compile_to_something_huge_is_refused() {
    let every = Vec::from_iter((0..256).map(|state| state.to_string())).join(",");
    let head = format!(
        "@RULE Huge\n@TABLE\nn_states:256\nneighborhood:Moore\nsymmetries:none\nvar a={{{every}}}\n"
    );
    let others = String::from_iter("bcdefgh".chars().map(|name| format!("var {name}={{a}}\n")));
    // The first has too many transitions. The second has few, but must remember four cells to
    // compare them.
    for transitions in
        ["1,a,b,c,d,a,b,c,d,2", "1,a,b,c,d,a,f,g,h,2\n1,a,b,c,d,e,b,g,h,3\n1,a,b,c,d,e,f,c,h,4"]
    {
        let message =
            format!("{head}{others}{transitions}").parse::<Rule>().unwrap_err().to_string();
        assert!(message.contains("too intricate"), "{message}");
    }
}
