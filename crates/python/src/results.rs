//! Results as NumPy arrays.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use difflab_experiment::{self as experiment, Folder};
use difflab_results::{Table, Values};

use crate::{pool, raise};

#[pyclass(module = "difflab._native", frozen)]
pub struct Results(pub experiment::Results);

#[pymethods]
impl Results {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        let damaged = || PyValueError::new_err("these results are damaged, or from another version of difflab");
        experiment::Results::from_bytes(bytes).map(Self).ok_or_else(damaged)
    }

    /// What pickling passes to `new`.
    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_bytes(),)
    }

    /// The columns of the table that is saved as the file `name`.
    fn table<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyDict>> {
        let (table, columns) = (self.0.table(name), PyDict::new(py));
        for (place, name) in table.header.iter().enumerate() {
            columns.set_item(name, column(py, &table, place)?)?;
        }
        Ok(columns)
    }

    fn report(&self) -> String {
        self.0.report()
    }

    fn remarks(&self) -> Vec<String> {
        self.0.remarks()
    }

    fn svg(&self, py: Python) -> PyResult<String> {
        py.detach(|| self.0.svg()).map_err(raise)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let pool = pool(0)?;
        py.detach(|| pool.install(|| self.0.save(&Folder::open(&path, &self.0.files()?)?))).map_err(raise)
    }
}

/// Numbers as floats with NaN where undefined, flags that are all defined as booleans, and anything else as objects.
fn column<'py>(py: Python<'py>, table: &Table, place: usize) -> PyResult<Bound<'py, PyAny>> {
    let parts = || table.blocks.iter().map(|block| (&block.values[place], block.lines));
    if parts().all(|(part, _)| matches!(part, Values::Numbers(_) | Values::Number(_) | Values::Empty)) {
        let mut numbers = Vec::with_capacity(parts().map(|(_, lines)| lines).sum());
        for (part, lines) in parts() {
            match part {
                Values::Numbers(values) => numbers.extend_from_slice(values),
                Values::Number(value) => numbers.resize(numbers.len() + lines, *value),
                _ => numbers.resize(numbers.len() + lines, f64::NAN),
            }
        }
        return Ok(match table.is_index(place) {
            true => PyArray1::from_iter(py, numbers.into_iter().map(|index| index as i64)).into_any(),
            false => numbers.into_pyarray(py).into_any(),
        });
    }
    if parts().all(|(part, lines)| matches!(part, Values::Flag(_)) && lines == 1) {
        return Ok(PyArray1::from_iter(py, parts().map(|(part, _)| *part == Values::Flag(true))).into_any());
    }
    let mut objects: Vec<Py<PyAny>> = Vec::new();
    let text = |text: &str| PyString::new(py, text).into_any().unbind();
    for (part, lines) in parts() {
        let object = match part {
            Values::Texts(texts) => {
                objects.extend(texts.iter().map(text));
                continue;
            }
            Values::Empty | Values::Numbers(_) => py.None(),
            Values::Number(value) => value.into_pyobject(py)?.into_any().unbind(),
            Values::Flag(flag) => flag.into_pyobject(py)?.to_owned().into_any().unbind(),
            Values::Text(own) => text(own),
        };
        objects.extend(std::iter::repeat_with(|| object.clone_ref(py)).take(lines));
    }
    Ok(objects.into_pyarray(py).into_any())
}
