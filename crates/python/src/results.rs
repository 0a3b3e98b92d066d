//! Results as NumPy arrays.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use difflab_experiment::{self as experiment, Block, Cell, Column, Folder};

use crate::{pool, raise};

/// Columns of counts that are never undefined.
const INTEGERS: [&str; 2] = ["n", "point"];

#[pyclass(module = "difflab._native", frozen)]
pub struct Results(pub experiment::Results);

#[pymethods]
impl Results {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        experiment::Results::from_bytes(bytes).map(Self).map_err(raise)
    }

    /// What pickling passes to `new`.
    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_bytes(),)
    }

    /// The columns of the table that is saved as the file `name`.
    fn table<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyDict>> {
        let (table, columns) = (self.0.table(name), PyDict::new(py));
        table.header().into_iter().try_for_each(|name| columns.set_item(name, column(py, table.rows(), name)?))?;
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
fn column<'py>(py: Python<'py>, blocks: &[Block], name: &str) -> PyResult<Bound<'py, PyAny>> {
    let parts = || blocks.iter().map(|block| (block.columns.get(name).unwrap_or(&Column::Same(Cell::Empty)), block));
    if parts().all(|(part, _)| matches!(part, Column::Numbers(_) | Column::Same(Cell::Number(_) | Cell::Empty))) {
        let mut numbers = Vec::with_capacity(blocks.iter().map(|block| block.length).sum());
        for (part, block) in parts() {
            match part {
                Column::Numbers(values) => numbers.extend_from_slice(values),
                _ => numbers.resize(numbers.len() + block.length, block.number(name)),
            }
        }
        return Ok(match INTEGERS.contains(&name) {
            true => PyArray1::from_iter(py, numbers.into_iter().map(|count| count as i64)).into_any(),
            false => numbers.into_pyarray(py).into_any(),
        });
    }
    if parts().all(|(part, block)| matches!(part, Column::Same(Cell::Flag(_))) && block.length == 1) {
        return Ok(PyArray1::from_iter(py, blocks.iter().map(|row| row.cell(name) == &Cell::Flag(true))).into_any());
    }
    let mut objects: Vec<Py<PyAny>> = Vec::new();
    for (part, block) in parts() {
        if let Column::Texts(texts) = part {
            objects.extend(texts.iter().map(|text| PyString::new(py, text).into_any().unbind()));
            continue;
        }
        let object = match block.cell(name) {
            Cell::Empty => py.None(),
            Cell::Number(value) => value.into_pyobject(py)?.into_any().unbind(),
            Cell::Flag(flag) => flag.into_pyobject(py)?.to_owned().into_any().unbind(),
            Cell::Text(text) => PyString::new(py, text).into_any().unbind(),
        };
        objects.extend(std::iter::repeat_with(|| object.clone_ref(py)).take(block.length));
    }
    Ok(objects.into_pyarray(py).into_any())
}
