//! A workspace gives the same answer as the library to each case of `tests/front_ends.json`.
//! Python's tests compare the library with the command.

use std::num::NonZeroU64;

use emberlife_analysis::budgets::DEFAULT_MAX;
use emberlife_analysis::search::SearchRequest;
use emberlife_life::{Pattern, Rect};
use serde_json::Value;

use super::*;
use crate::control::report::Report;
use crate::export::ExportRequest;
use crate::render::Palette;

fn cases(kind: &str) -> Vec<Value> {
    let table: Value =
        serde_json::from_str(include_str!("../../../tests/front_ends.json")).unwrap();
    table[kind].as_array().unwrap().clone()
}

fn library() -> crate::Runtime {
    crate::Runtime::from(Runtime::without_gpu(EngineChoice::Auto, Ages::Off))
}

fn json(answer: &impl serde::Serialize) -> Value {
    serde_json::to_value(answer).unwrap()
}

#[track_caller]
fn assert_as_expected(answer: &Value, case: &Value) {
    for (name, expected) in case["expect"].as_object().unwrap() {
        assert_eq!(&answer[name], expected, "{name} of {case}");
    }
}

#[test]
fn studies_agree() {
    for case in cases("studies") {
        let mut rig = Rig::new(case["pattern"].as_str());
        let pattern = crate::Pattern(rig.universe().pattern().unwrap());
        let of_library = if case["job"] == "identify" {
            rig.send(Command::Identify);
            json(&library().identify(&pattern, DEFAULT_MAX).unwrap())
        } else {
            rig.send(Command::Census);
            json(&library().census(&pattern, DEFAULT_MAX).unwrap())
        };
        let answer = match rig.answer() {
            Some(Report::Identity(_, identity)) => json(identity),
            Some(Report::Census(_, census)) => json(census),
            _ => panic!("no answer to {case}"),
        };
        assert_as_expected(&answer, &case);
        assert_eq!(answer, of_library, "{case}");
    }
}

#[test]
fn searches_agree() {
    let mut rig = Rig::empty();
    for case in cases("searches") {
        let options = &case["options"];
        let request = SearchRequest {
            count: options["soups"].as_u64().unwrap(),
            symmetry: options["symmetry"].as_str().map(String::from),
            root: options["root"].as_str().map(String::from),
            seed: options["seed"].as_u64(),
            size: options["size"].as_u64().map(|side| [side; 2]),
            density: options["density"].as_f64(),
            max: options["max"].as_u64(),
        };
        let mut world = Pattern::default();
        if let Some(rule) = options["rule"].as_str() {
            world.spec = rule.parse().unwrap();
        }
        let soups = request.soups(&world).unwrap();
        rig.send(Command::Search(soups.clone().into()));
        let Some(Report::Haul(_, haul)) = &rig.shared().finds else { panic!("no haul of {case}") };
        assert_as_expected(&json(haul), &case);
        assert_eq!(json(haul), json(&library().search(&crate::Soups(soups)).unwrap()), "{case}");
    }
}

/// Makes the case's choices in the export dialog, and returns the file that is written.
fn export_from_dialog(rig: &mut Rig, case: &Value) -> Vec<u8> {
    let options = &case["options"];
    let on_screen = |name| options.get(name).unwrap_or(&case["screen"][name]).clone();
    if let Some(name) = options["palette"].as_str() {
        let index = Palette::built_in().iter().position(|palette| palette.name == name);
        rig.send(Command::SetPalette(index.unwrap()));
    }
    let name = case["file"].as_str().unwrap();
    let what = if name.ends_with(".png") { PathUse::Picture } else { PathUse::Animation };
    rig.send(Command::Show(Dialog::Path(what)));

    let mut export = rig.export(rig.shared());
    let corners = serde_json::from_value(on_screen("view")).unwrap();
    export.crop = Crop::Selection(Rect::from_corners(corners).unwrap());
    export.cell_size = on_screen("scale").as_f64().unwrap();
    export.step = options["every"].as_u64().unwrap_or(export.step);
    export.rate = options["fps"].as_f64().unwrap_or(export.rate);
    export.frames = options["generations"].as_u64().map(|length| length / export.step + 1);
    rig.send(Command::SetExport(export));
    rig.type_path(name);
    std::fs::read(rig.path(name)).unwrap()
}

fn export_request(options: &Value) -> ExportRequest {
    let mut request = ExportRequest {
        generations: options["generations"].as_u64(),
        every: options["every"].as_u64().and_then(NonZeroU64::new),
        rate: options["fps"].as_f64(),
        scale: options["scale"].as_f64(),
        ..ExportRequest::default()
    };
    if let Some(view) = options.get("view") {
        request = request.with_view(serde_json::from_value(view.clone()).unwrap()).unwrap();
    }
    if let Some(name) = options["palette"].as_str() {
        request = request.with_palette(name).unwrap();
    }
    request
}

#[test]
fn exports_agree() {
    for case in cases("exports") {
        if case.get("screen") == Some(&Value::Null) {
            continue;
        }
        let mut rig = Rig::new(case["pattern"].as_str());
        let of_library = rig.path(&format!("library-{}", case["file"].as_str().unwrap()));
        let pattern = crate::Pattern(rig.universe().pattern().unwrap());
        library().export(&pattern, &of_library, &export_request(&case["options"])).unwrap();
        let of_dialog = export_from_dialog(&mut rig, &case);
        assert!(of_dialog == std::fs::read(of_library).unwrap(), "{case}");
    }
}
