//! Quantiles, as the mean of the sorted values over a window of one row's weight.
//!
//! For whole weights that is NumPy's linear interpolation on the repeated rows. Smaller weights
//! narrow the window to the smallest of them.

use super::Pass;
use crate::lanes::any_lane;
use crate::sample::Sample;
use crate::weights::{Rows, SHORT_RUN, Weights};
use crate::{LANES, Lanes};
use std::ops::Range;

pub struct Quantile {
    rows: Rows,
    /// Each distinct value and its rows.
    levels: Vec<(f64, Range<usize>)>,
    share: f64,
    window: f64,
    /// So many levels are summed as one, and looked into only where a lane's window lies.
    block: usize,
}

impl Quantile {
    pub fn new(sample: Sample, share: f64) -> Self {
        let mut levels: Vec<(f64, Range<usize>)> = Vec::new();
        for rows in sample.predictions[0].levels() {
            let start = levels.last().map_or(0, |level| level.1.end);
            levels.push((sample.prediction()[rows[0] as usize], start..start + rows.len()));
        }
        let scale = sample.weight.unwrap_or_default();
        let window = scale.iter().copied().filter(|&weight| weight > 0.0).fold(1.0, f64::min);
        // Of merged rows only those near the quantile are left, so the lanes lie all over them.
        let block = if sample.frequency.is_some() { SHORT_RUN / 8 } else { SHORT_RUN };
        Self { rows: sample.rows(sample.predictions[0].order()), levels, share, window, block }
    }
}

impl Pass for Quantile {
    #[inline(always)]
    fn run(&self, weights: impl Weights, block_weights: &mut [Lanes], out: &mut [Lanes]) {
        let mut size = Lanes::ZERO;
        for (block, weight) in self.levels.chunks(self.block).zip(block_weights.iter_mut()) {
            *weight = weights.sum(&self.rows, block[0].1.start..block[block.len() - 1].1.end);
            size.add(|l| weight[l]);
        }
        // A window far below the total's rounding error could not be filled.
        let window = Lanes::from_fn(|l| self.window.max(1e-10 * size[l]));
        let start = Lanes::from_fn(|l| self.share * (size[l] - window[l]));
        let (mut below, mut filled, mut value) = (Lanes::ZERO, Lanes::ZERO, Lanes::ZERO);
        for (block, weight) in self.levels.chunks(self.block).zip(block_weights.iter()) {
            let mut reached = below;
            below.add(|l| weight[l]);
            if !any_lane(|l| below[l] > start[l] && filled[l] < 1.0) {
                continue;
            }
            for (level, rows) in block {
                let tied = weights.sum(&self.rows, rows.clone());
                reached.add(|l| tied[l]);
                if !any_lane(|l| (reached[l] > start[l]) & (filled[l] < 1.0)) {
                    continue;
                }
                for l in 0..LANES {
                    let now = if below[l] > start[l] {
                        ((reached[l] - start[l]) / window[l]).clamp(0.0, 1.0)
                    } else {
                        0.0
                    };
                    let now = if now > filled[l] { now } else { filled[l] };
                    value[l] += level * (now - filled[l]);
                    filled[l] = now;
                }
            }
        }
        out[0] = Lanes::from_fn(|l| value[l] / filled[l]);
    }

    fn scratch(&self) -> usize {
        self.levels.len().div_ceil(self.block)
    }
}
