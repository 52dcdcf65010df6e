//! The resampling engine. A metric is one pass over row weights, and a resample is a vector of
//! counts; 64 resamples travel side by side in a tile.
//!
//! A [`Job`] describes the work, and [`run`] spreads it over threads.

mod censoring;
mod describe;
mod design;
mod draw;
mod drawn_mean;
mod driver;
mod error;
mod group;
mod job;
mod lanes;
mod metrics;
mod order;
mod probes;
mod random;
mod sample;
mod scorer;
mod simd;
mod tail;
mod tile;
mod weights;

pub use describe::{correlation, moments, outside, quantile, shape};
pub use draw::Extent;
pub use drawn_mean::DrawnMean;
pub use driver::{Output, run};
pub use error::Error;
pub use group::{arrangements, extents};
pub use job::{FollowUp, Group, Job, Schedule, Scheme, Table, Task};
pub use lanes::{LANES, Lanes};
pub use metrics::Kernel;
pub use order::midranks;
pub use probes::{COPIES, ExtraRows, Probe, Probing};
pub use random::random_bits;
pub use simd::Isa;
pub use tail::Tail;
