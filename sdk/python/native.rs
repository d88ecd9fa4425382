//! `botfield._native`: batches of matches, and the command line.

mod lab;

use std::ffi::OsString;
use std::sync::{Mutex, MutexGuard, PoisonError};

use botfield::learn::{self, BatchBuffers};
use numpy::{PyReadonlyArrayDyn, PyReadwriteArrayDyn as Array};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

fn raised(error: botfield::Error) -> PyErr {
    if let Some(interruption) = Python::attach(PyErr::take) {
        return interruption;
    }
    let message = error.to_string();
    if error.is_bad_input() {
        PyValueError::new_err(message)
    } else {
        PyRuntimeError::new_err(message)
    }
}

/// Runs Python's signal handlers. If one raises, as for Ctrl-C, [`raised`] finds its exception.
fn is_interrupted() -> bool {
    Python::attach(|py| py.check_signals().map_err(|error| error.restore(py)).is_err())
}

type Arrays<'py> =
    (Array<'py, f32>, Array<'py, u8>, Array<'py, f32>, Array<'py, i8>, Array<'py, bool>);

fn frames<'a>(
    (numbers, pictures, rewards, outcomes, dones): &'a mut Arrays<'_>,
) -> PyResult<BatchBuffers<'a>> {
    Ok(BatchBuffers {
        numbers: numbers.as_slice_mut()?,
        pictures: pictures.as_slice_mut()?,
        rewards: rewards.as_slice_mut()?,
        outcomes: outcomes.as_slice_mut()?,
        dones: dones.as_slice_mut()?,
    })
}

#[pyclass(frozen)]
struct Batch(Mutex<Box<dyn learn::Batch>>);

impl Batch {
    /// Only ever taken with the GIL released, so that two threads can't wait for each other.
    fn lock(&self) -> MutexGuard<'_, Box<dyn learn::Batch>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Batch {
    #[new]
    fn new(py: Python<'_>, options: &str) -> PyResult<Self> {
        py.detach(|| learn::open(options, is_interrupted))
            .map(|batch| Self(Mutex::new(batch)))
            .map_err(raised)
    }

    fn layout(&self, py: Python<'_>) -> String {
        py.detach(|| serde_json::to_string(self.lock().layout()).unwrap_or_default())
    }

    fn reset(&self, py: Python<'_>, seed: u64, mut arrays: Arrays<'_>) -> PyResult<()> {
        let frames = frames(&mut arrays)?;
        py.detach(|| self.lock().reset(seed, frames)).map_err(raised)
    }

    fn step(
        &self,
        py: Python<'_>,
        actions: PyReadonlyArrayDyn<'_, f32>,
        mut arrays: Arrays<'_>,
    ) -> PyResult<()> {
        let (actions, frames) = (actions.as_slice()?, frames(&mut arrays)?);
        py.detach(|| self.lock().step(actions, frames)).map_err(raised)
    }

    fn render(&self, py: Python<'_>, index: usize) -> PyResult<(usize, usize, Vec<u8>)> {
        py.detach(|| self.lock().render(index)).map_err(raised)
    }

    fn close(&self, py: Python<'_>) {
        py.detach(|| self.lock().close());
    }
}

#[pyfunction]
fn run_command_line(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| botfield::Games::built_in().run_command_line(arguments))
}

#[pyfunction]
fn store_run(py: Python<'_>, options: &str, of_first_release: bool) -> PyResult<String> {
    py.detach(|| learn::store_run(options, of_first_release)).map_err(raised)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("GAMES", learn::games())?;
    module.add_function(wrap_pyfunction!(run_command_line, module)?)?;
    module.add_function(wrap_pyfunction!(store_run, module)?)?;
    module.add_class::<lab::Lab>()?;
    module.add_class::<Batch>()
}
