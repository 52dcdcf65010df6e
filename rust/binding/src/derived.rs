//! A Python function of other tasks' values, which the engine's threads call for each tile.

use bootscore_core::{self as core, Error, Lanes};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use std::sync::{Arc, OnceLock};

/// The first error that such a function raised.
pub type Raised = Arc<OnceLock<PyErr>>;

#[derive(FromPyObject)]
pub struct Derived {
    inputs: Vec<usize>,
    /// From the inputs' lanes, one input after another, to its own.
    on_lanes: Py<PyAny>,
}

impl Derived {
    pub fn into_core(self, raised: Raised) -> core::Derived {
        let Self { inputs, on_lanes } = self;
        let function = move |values: &[Lanes]| {
            let flat = Vec::from_iter(values.iter().flat_map(|lanes| lanes.0));
            let call = |py: Python| -> PyResult<Lanes> {
                let result = on_lanes.bind(py).call1((flat.into_pyarray(py),))?;
                let result = result.extract::<PyReadonlyArray1<f64>>()?;
                let values = result.as_array();
                Ok(Lanes::from_fn(|l| values[l]))
            };
            Python::attach(call).map_err(|error| {
                raised.get_or_init(|| error);
                Error::Failed
            })
        };
        core::Derived { inputs, function: Arc::new(function) }
    }
}
