//! Running a study as tasks on other processes.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use difflab_experiment::{self as experiment, Cache, Program};

use crate::results::Results;
use crate::study::Study;
use crate::{pool, raise};

/// Runs one task on one thread, since an executor counts a task as one core's work.
#[pyfunction]
pub fn run_task(py: Python, task: &[u8]) -> PyResult<Vec<u8>> {
    let pool = pool(1)?;
    py.detach(|| pool.install(|| experiment::run_task(task, &Program::default().registry))).map_err(raise)
}

#[pyclass(module = "difflab._native")]
pub struct Dispatch {
    inner: experiment::Dispatch,
    pool: rayon::ThreadPool,
}

#[pymethods]
impl Dispatch {
    #[new]
    fn new(study: &Study, cache: bool) -> PyResult<Self> {
        Ok(Self {
            inner: experiment::Dispatch::new(study.0.clone()).with_cache(Cache::of_user().filter(|_| cache)),
            pool: pool(1)?,
        })
    }

    #[getter]
    fn answer_bytes(&self) -> usize {
        self.inner.answer_bytes()
    }

    fn next_task(&mut self, py: Python) -> PyResult<Option<Vec<u8>>> {
        py.detach(|| self.pool.install(|| self.inner.next_task())).map_err(raise)
    }

    fn accept(&mut self, py: Python, answer: &[u8]) -> PyResult<u64> {
        py.detach(|| self.pool.install(|| self.inner.accept(answer))).map_err(raise)
    }

    fn finish(&mut self) -> PyResult<Results> {
        self.inner.finish().map(Results).ok_or_else(|| PyRuntimeError::new_err("some tasks have not been answered"))
    }
}
