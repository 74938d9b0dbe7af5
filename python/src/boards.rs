//! The size and the rules of some boards, and NumPy's arrays as slices.

use numpy::{Element, PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::prelude::*;

use crate::errors::{InputError, OrRaise};
use crate::pattern::Pattern;

#[pyclass(frozen, module = "emberlife._native")]
pub struct Boards {
    pub boards: emberlife::Boards,
    /// The most states that any of their rules has.
    #[pyo3(get)]
    states: u16,
}

#[pymethods]
impl Boards {
    #[new]
    fn new(world: &Pattern, bounds: [i64; 4]) -> PyResult<Self> {
        let boards = emberlife::Boards::new(&world.0, bounds).or_raise()?;
        Ok(Self { boards, states: world.0.rule().states() })
    }

    #[staticmethod]
    fn mixed(kinds: Vec<PyRef<Self>>, choices: Vec<usize>) -> PyResult<Self> {
        let states = kinds.iter().map(|kind| kind.states).max().unwrap_or(2);
        let kinds = Vec::from_iter(kinds.iter().map(|kind| kind.boards.clone()));
        Ok(Self { boards: emberlife::Boards::mixed(&kinds, choices).or_raise()?, states })
    }

    #[getter]
    fn needs_no_files(&self) -> bool {
        self.boards.needs_no_files()
    }
}

pub fn slice<'a>(array: &'a PyReadonlyArrayDyn<u8>) -> PyResult<&'a [u8]> {
    array.as_slice().map_err(|error| InputError::new_err(error.to_string()))
}

pub fn slice_mut<'a, T: Element>(array: &'a mut PyReadwriteArrayDyn<T>) -> PyResult<&'a mut [T]> {
    array.as_slice_mut().map_err(|error| InputError::new_err(error.to_string()))
}
