//! The resampling engine. A metric is one pass over row weights, and a resample is a vector of
//! counts; 64 resamples travel side by side in a tile.
//!
//! A [`Job`] describes the work, and [`run`] spreads it over threads.

mod arrangements;
mod censoring;
mod cox;
mod delong;
mod describe;
mod design;
mod draw;
mod driver;
mod error;
mod exponential;
mod folds;
mod group;
mod job;
mod lanes;
mod merge;
mod metrics;
mod newton;
mod order;
mod probes;
mod random;
mod sample;
mod scorer;
mod simd;
mod tail;
mod tile;
mod weights;

pub use arrangements::{arrangements, extents, row_lists};
pub use delong::placements;
pub use describe::{correlation, lower_depths, moments, outside, quantile, shape};
pub use draw::{Extent, FEW_COPIES, stretches::by_score};
pub use driver::{Output, run};
pub use error::Error;
pub use job::{Derived, FollowUp, Group, Job, Schedule, Scheme, Table, Task};
pub use lanes::{LANES, Lanes};
pub use merge::{Cells, Key, LANDMARKS};
pub use metrics::Kernel;
pub use order::Column;
pub use probes::{COPIES, ExtraRows, Probe, Probing};
pub use random::random_bits;
pub use simd::Isa;
pub use tail::Tail;
