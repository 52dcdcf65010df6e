//! What can go wrong in a job whose input has already been checked.

use std::fmt;

#[derive(Debug, PartialEq)]
pub enum Error {
    UnknownIsa(String),
    OutOfMemory {
        bytes: usize,
    },
    Interrupted,
    /// A derived value's function failed. Its owner knows why.
    Failed,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownIsa(name) => {
                write!(
                    f,
                    "BOOTSCORE_SIMD must be \"best\", \"narrow\", \"baseline\" or \"portable\", not {name:?}"
                )
            }
            Self::OutOfMemory { bytes } => write!(
                f,
                "{} MB of memory could not be had; lower n_jobs or n_resamples, or use fewer rows",
                bytes >> 20
            ),
            Self::Interrupted => write!(f, "interrupted"),
            Self::Failed => write!(f, "a function failed"),
        }
    }
}

impl std::error::Error for Error {}
