//! `difflab._native`: the experiment library as Python sees it. `python/difflab/_native.pyi` lists the interface.

mod dispatch;
mod results;
mod study;

use std::ffi::OsString;

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyValueError};
use pyo3::prelude::*;

use difflab_experiment::{Error, Program};

fn raise(error: impl Into<Error>) -> PyErr {
    match error.into() {
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        error if error.is_bad_input() => PyValueError::new_err(error.to_string()),
        error => PyOSError::new_err(error.to_string()),
    }
}

/// A pool for one call. A global one would hang in a process forked from this one, which has none of its threads.
fn pool(threads: usize) -> PyResult<rayon::ThreadPool> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| PyOSError::new_err(error.to_string()))
}

/// The `difflab` command.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| difflab_cli::run(arguments, Program::default()))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(dispatch::run_task, module)?)?;
    module.add_class::<study::Document>()?;
    module.add_class::<study::Study>()?;
    module.add_class::<dispatch::Dispatch>()?;
    module.add_class::<results::Results>()
}
