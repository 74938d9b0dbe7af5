//! `emberlife._native`: the Rust library's public API, as Python sees it.
//!
//! This half only converts values and lets go of the interpreter's lock. The names and
//! docstrings that users meet are in the Python files beside it.

mod boards;
mod errors;
mod pattern;
mod requests;
mod runtime;

use std::ffi::OsString;
use std::path::PathBuf;

use emberlife::Haul;
use errors::OrRaise;
use pyo3::prelude::*;

/// Runs the `emberlife` program, and returns its exit status.
#[pyfunction]
fn run_program(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| emberlife::run_program(arguments))
}

/// The sum of two hauls, all three as JSON.
#[pyfunction]
fn add_hauls(one: &str, other: &str) -> PyResult<String> {
    let mut sum = Haul::from_json(one).or_raise()?;
    sum.add(Haul::from_json(other).or_raise()?).or_raise()?;
    Ok(sum.to_json())
}

/// A haul of any release, as this one writes it.
#[pyfunction]
fn read_haul(json: &str) -> PyResult<String> {
    Ok(Haul::from_json(json).or_raise()?.to_json())
}

/// A haul as the program prints it.
#[pyfunction]
fn haul_table(json: &str) -> PyResult<String> {
    Ok(Haul::from_json(json).or_raise()?.to_string())
}

/// The root and the first seed of a search, chosen now if they were not given.
#[pyfunction]
fn choose_seeds(search: requests::Search) -> (Option<String>, Option<u64>) {
    let request = search.request().seeded();
    (request.root, request.seed)
}

#[pyfunction]
fn rules_folder() -> Option<PathBuf> {
    emberlife::rules_folder()
}

#[pyfunction]
fn golly_folder() -> Option<PathBuf> {
    emberlife::golly_folder()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        add_hauls, boards::Boards, choose_seeds, golly_folder, haul_table, pattern::Pattern,
        read_haul, rules_folder, run_program, runtime::Runtime,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
