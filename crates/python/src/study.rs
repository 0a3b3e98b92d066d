//! Experiments, and running them on this machine.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use difflab_experiment::{self as experiment, Cache, Error, Mode, Program, RunOptions};

use crate::results::Results;
use crate::{pool, raise};

/// How often the calling thread looks for Ctrl-C and reports progress.
const GLANCE: Duration = Duration::from_millis(100);

/// Does `work` on other threads, without the GIL, while this one calls `glance`.
///
/// On Ctrl-C it returns at once, and the work is dropped when it next sees the flag that it is given.
fn in_background<T: Send + 'static>(
    py: Python,
    threads: usize,
    glance: impl Fn() -> PyResult<()>,
    work: impl FnOnce(&AtomicBool) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let (pool, abandoned, (sender, mut receiver)) = (pool(threads)?, Arc::new(AtomicBool::new(false)), mpsc::channel());
    let flag = abandoned.clone();
    std::thread::spawn(move || sender.send(pool.install(|| work(&flag))).is_ok());
    loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(GLANCE)) {
            Ok(outcome) => return outcome.map_err(raise),
            Err(mpsc::RecvTimeoutError::Disconnected) => return Err(PyRuntimeError::new_err("difflab panicked")),
            Err(mpsc::RecvTimeoutError::Timeout) => {
                py.check_signals().and_then(|()| glance()).inspect_err(|_| abandoned.store(true, Relaxed))?;
            }
        }
    }
}

fn tree(json: &str) -> PyResult<serde_json::Value> {
    serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))
}

#[pyclass(module = "difflab._native")]
pub struct Document(experiment::Document);

#[pymethods]
impl Document {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        experiment::Document::from_tree("experiment", tree(json)?, "".as_ref()).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn open(path: PathBuf) -> PyResult<Self> {
        experiment::Document::open(&path).map(Self).map_err(raise)
    }

    fn set(&mut self, key: &str, json: &str) -> PyResult<()> {
        self.0.set_value(key, tree(json)?).map_err(raise)
    }

    fn attach(&mut self, name: &str, bytes: &[u8]) {
        self.0.attach(name, bytes.into());
    }

    fn attach_matrix(&mut self, name: &str, matrix: PyReadonlyArray2<f64>) -> PyResult<()> {
        self.0.attach_matrix(name, matrix.shape()[1], matrix.as_slice()?);
        Ok(())
    }
}

#[pyclass(module = "difflab._native", frozen)]
pub struct Study(pub Arc<experiment::Study>);

#[pymethods]
impl Study {
    #[new]
    fn new(py: Python, document: &Document, predict: bool) -> PyResult<Self> {
        let (document, mode) = (document.0.clone(), if predict { Mode::Predict } else { Mode::Simulate });
        let check = move |_: &AtomicBool| experiment::Study::new(document, Program::default(), mode);
        in_background(py, 1, || Ok(()), check).map(|study| Self(Arc::new(study)))
    }

    #[getter]
    fn work(&self) -> u64 {
        self.0.work()
    }

    #[getter]
    fn readings(&self) -> Vec<String> {
        self.0.readings()
    }

    #[getter]
    fn notes(&self) -> Vec<String> {
        [self.0.notes(), self.0.changes()].concat()
    }

    /// `report` hears the work done so far. With 0 `threads`, all cores are used.
    fn run(&self, py: Python, threads: usize, cache: bool, report: &Bound<PyAny>) -> PyResult<Results> {
        let (study, done) = (self.0.clone(), Arc::new(AtomicU64::new(0)));
        let counter = done.clone();
        let work = move |abandoned: &AtomicBool| {
            let proceed = &|work| {
                counter.fetch_add(work, Relaxed);
                !abandoned.load(Relaxed)
            };
            let cache = Cache::of_user().filter(|_| cache);
            study.run(RunOptions { proceed, cache: cache.as_ref(), ..RunOptions::default() })
        };
        in_background(py, threads, || report.call1((done.load(Relaxed),)).map(drop), work).map(Results)
    }
}
