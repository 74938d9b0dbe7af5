//! The library's errors as the package's exceptions.

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(emberlife.errors, Error);
import_exception!(emberlife.errors, InputError);
import_exception!(emberlife.errors, TooLargeError);
import_exception!(emberlife.errors, WriteError);

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, emberlife::Error> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| {
            let message = error.to_string();
            match error {
                emberlife::Error::Invalid(_) => InputError::new_err(message),
                emberlife::Error::MemoryBudget { .. } => TooLargeError::new_err(message),
                emberlife::Error::Write { .. } => WriteError::new_err(message),
                emberlife::Error::Interrupted => PyKeyboardInterrupt::new_err(()),
                _ => Error::new_err(message),
            }
        })
    }
}
