//! A pattern that never changes, so that any thread may share it.

use std::path::PathBuf;

use emberlife::Error;
use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::errors::{OrRaise, TooLargeError};

/// A list of more cells than this would take Python several gigabytes.
const MOST_LISTED: u128 = 1 << 25;

type Bounds = [i64; 4];
type WithWarnings = (Pattern, Vec<String>);

#[pyclass(frozen, module = "emberlife._native")]
pub struct Pattern(pub emberlife::Pattern);

impl Pattern {
    /// Makes a pattern while other threads run.
    fn made(
        py: Python,
        make: impl FnOnce() -> Result<emberlife::Pattern, Error> + Send,
    ) -> PyResult<Self> {
        py.detach(make).map(Self).or_raise()
    }

    /// Makes a list of patterns while other threads run.
    fn all_made(
        py: Python,
        make: impl FnOnce() -> Result<Vec<emberlife::Pattern>, Error> + Send,
    ) -> PyResult<Vec<Self>> {
        py.detach(make).map(Self::all).or_raise()
    }

    pub fn all(patterns: Vec<emberlife::Pattern>) -> Vec<Self> {
        patterns.into_iter().map(Self).collect()
    }

    fn edited(
        &self,
        py: Python,
        edit: impl FnOnce(&mut emberlife::Pattern) -> Result<(), Error> + Send,
    ) -> PyResult<Self> {
        Self::made(py, || {
            let mut copy = self.0.clone();
            edit(&mut copy).map(|()| copy)
        })
    }
}

fn copies(patterns: &[Py<Pattern>]) -> Vec<emberlife::Pattern> {
    patterns.iter().map(|pattern| pattern.get().0.clone()).collect()
}

#[pymethods]
impl Pattern {
    #[new]
    fn new() -> Self {
        Self(emberlife::Pattern::default())
    }

    #[staticmethod]
    fn named(py: Python, name: PathBuf, rule: Option<&str>) -> PyResult<WithWarnings> {
        let (pattern, warnings) = py.detach(|| emberlife::Pattern::named(name, rule)).or_raise()?;
        Ok((Self(pattern), warnings))
    }

    #[staticmethod]
    fn read(py: Python, bytes: &[u8], rule: Option<&str>) -> PyResult<WithWarnings> {
        let (pattern, warnings) = py.detach(|| emberlife::Pattern::read(bytes, rule)).or_raise()?;
        Ok((Self(pattern), warnings))
    }

    /// As `read`, with no look at the disk for rule files.
    #[staticmethod]
    fn parse(py: Python, text: &str) -> PyResult<Self> {
        Self::made(py, || text.parse())
    }

    #[getter]
    fn golly_algorithms(&self) -> Vec<&'static str> {
        self.0.rule().golly_algorithms().to_vec()
    }

    #[getter]
    fn population(&self) -> u128 {
        self.0.population()
    }

    #[getter]
    fn bounds(&self) -> Option<Bounds> {
        self.0.bounds()
    }

    #[getter]
    fn rule(&self) -> String {
        self.0.rule_and_grid()
    }

    #[getter]
    fn states(&self) -> u16 {
        self.0.rule().states()
    }

    #[getter]
    fn grid_size(&self) -> (Option<u64>, Option<u64>) {
        (self.0.grid().width(), self.0.grid().height())
    }

    #[getter]
    fn grid_bounds(&self) -> Bounds {
        self.0.grid().bounds()
    }

    #[getter]
    fn generation(&self) -> u64 {
        self.0.generation()
    }

    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.name()
    }

    #[getter]
    fn comments(&self) -> Vec<String> {
        self.0.comments().to_vec()
    }

    fn cell(&self, x: i64, y: i64) -> u8 {
        self.0.cell(x, y)
    }

    /// The cells in reading order.
    fn cells(&self, py: Python) -> PyResult<Vec<(i64, i64, u8)>> {
        let population = self.0.population();
        if population > MOST_LISTED {
            let cause = format!("{population} cells are too many to list; take a slice");
            return Err(TooLargeError::new_err(cause));
        }
        Ok(py.detach(|| {
            let mut cells = Vec::from_iter(self.0.cells());
            cells.sort_unstable_by_key(|&(x, y, _)| (y, x));
            cells
        }))
    }

    fn coords<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i64>>> {
        let coords = py.detach(|| self.0.coords()).or_raise()?;
        let shape = [coords.len(), 2];
        coords.into_flattened().into_pyarray(py).reshape(shape)
    }

    fn equals(&self, other: &Self) -> bool {
        self.0.is_same_world(&other.0)
    }

    fn digest(&self, py: Python) -> u64 {
        py.detach(|| self.0.digest())
    }

    fn with_rule(&self, py: Python, rule: &str) -> PyResult<Self> {
        self.edited(py, |pattern| pattern.set_rule_and_grid(rule))
    }

    fn with_generation(&self, generation: u64) -> Self {
        let mut copy = self.0.clone();
        copy.set_generation(generation);
        Self(copy)
    }

    fn with_cells(&self, py: Python, cells: Vec<(i64, i64, u8)>) -> PyResult<Self> {
        self.edited(py, |pattern| pattern.set_cells(cells))
    }

    fn with_states(&self, py: Python, bounds: Bounds, states: &[u8]) -> PyResult<Self> {
        self.edited(py, |pattern| pattern.set_states(bounds, states))
    }

    fn filled(&self, py: Python, bounds: Bounds, density: f64, seed: u64) -> PyResult<Self> {
        self.edited(py, |pattern| pattern.fill(bounds, density, seed))
    }

    fn to_states<'py>(&self, py: Python<'py>, bounds: Bounds) -> PyResult<Bound<'py, PyByteArray>> {
        Ok(PyByteArray::new(py, &py.detach(|| self.0.to_states(bounds)).or_raise()?))
    }

    fn shifted(&self, py: Python, dx: i64, dy: i64) -> PyResult<Self> {
        Self::made(py, || self.0.shifted(dx, dy))
    }

    fn transformed(&self, py: Python, matrix: [i64; 4]) -> PyResult<Self> {
        Self::made(py, || self.0.transformed(matrix))
    }

    fn cropped(&self, py: Python, bounds: Bounds) -> PyResult<Self> {
        Self::made(py, || self.0.cropped(bounds))
    }

    fn cleared(&self) -> Self {
        Self(self.0.cleared())
    }

    fn union(&self, py: Python, other: &Self) -> PyResult<Self> {
        Self::made(py, || self.0.union(&other.0))
    }

    fn difference(&self, py: Python, other: &Self) -> PyResult<Self> {
        Self::made(py, || self.0.difference(&other.0))
    }

    fn intersection(&self, py: Python, other: &Self) -> PyResult<Self> {
        Self::made(py, || self.0.intersection(&other.0))
    }

    fn symmetric_difference(&self, py: Python, other: &Self) -> PyResult<Self> {
        Self::made(py, || self.0.symmetric_difference(&other.0))
    }

    #[staticmethod]
    fn union_of(py: Python, parts: Vec<Py<Self>>) -> PyResult<Self> {
        Self::made(py, || emberlife::Pattern::union_of(parts.iter().map(|part| &part.get().0)))
    }

    fn canonical(&self, py: Python) -> PyResult<Self> {
        Self::made(py, || self.0.canonical())
    }

    fn layer(&self, py: Python, states: Vec<u8>) -> PyResult<Self> {
        Self::made(py, || self.0.layer(&states))
    }

    fn convolve(&self, py: Python, stamp: &Self) -> PyResult<Self> {
        Self::made(py, || self.0.convolve(&stamp.0))
    }

    fn components(&self, py: Python, halo: u32) -> PyResult<Vec<Self>> {
        Self::all_made(py, || self.0.components_within(halo))
    }

    fn matches(
        &self,
        py: Python,
        parts: Vec<Py<Self>>,
        halo: u32,
        turned: bool,
    ) -> PyResult<Vec<Self>> {
        Self::all_made(py, || self.0.matches_of_any(&copies(&parts), halo, turned))
    }

    fn count_matches(
        &self,
        py: Python,
        parts: Vec<Py<Self>>,
        halo: u32,
        turned: bool,
    ) -> PyResult<u128> {
        py.detach(|| self.0.count_matches(&copies(&parts), halo, turned)).or_raise()
    }

    fn replace(
        &self,
        py: Python,
        old: &Self,
        new: &Self,
        halo: u32,
        turned: bool,
    ) -> PyResult<Self> {
        Self::made(py, || self.0.replace(&old.0, &new.0, halo, turned))
    }

    fn find(&self, py: Python, part: &Self) -> PyResult<Vec<(i64, i64)>> {
        py.detach(|| self.0.find(&part.0)).or_raise()
    }

    fn rle(&self, py: Python) -> PyResult<String> {
        py.detach(|| self.0.to_rle()).or_raise()
    }

    fn rle_in(&self, py: Python, bounds: Bounds) -> PyResult<String> {
        py.detach(|| self.0.to_rle_in(bounds)).or_raise()
    }

    fn text(&self, py: Python) -> PyResult<String> {
        py.detach(|| self.0.to_text()).or_raise()
    }
}
