//! A tail of sorted replicates, each of which is pushed outwards half of the time, by an
//! exponential step. For a count of 0 that gives the mid-p limit, which is the rule of three.

use crate::describe::defined;

const CHANCE_OF_A_STEP: f64 = 0.5;
/// Replicates more steps away than this add nothing.
const FAR: f64 = 25.0;

/// Written for the lower tail. The upper one is that of the negated values.
pub struct Tail<'a> {
    sorted: &'a [f64],
    sign: f64,
    mean_step: f64,
}

impl<'a> Tail<'a> {
    pub fn new(sorted: &'a [f64], is_upper: bool, mean_step: f64) -> Self {
        Self { sorted: defined(sorted), sign: if is_upper { -1.0 } else { 1.0 }, mean_step }
    }

    /// The share that lies at `value` or beyond it.
    pub fn share(&self, value: f64) -> f64 {
        let rank = if self.sign > 0.0 {
            self.sorted.partition_point(|&x| x <= value)
        } else {
            self.sorted.len() - self.sorted.partition_point(|&x| x < value)
        };
        (rank as f64 + self.pushed_past(self.sign * value, rank)) / self.sorted.len() as f64
    }

    /// The outermost value at which `share` is reached.
    pub fn limit(&self, share: f64) -> f64 {
        if self.sorted.is_empty() || share.is_nan() || self.mean_step.is_nan() {
            return f64::NAN;
        }
        let wanted = share * self.sorted.len() as f64;
        let mut rank = (wanted.ceil() as usize).clamp(1, self.sorted.len()) - 1;
        if self.mean_step == 0.0 || self.at(rank) == f64::NEG_INFINITY {
            return self.sign * self.at(rank);
        }
        // The share just short of each replicate follows from that of the next, as the
        // exponential has no memory. Between two replicates it can be solved for.
        let mut pushed = self.pushed_past(self.at(rank), rank);
        loop {
            let crossing =
                self.at(rank) + self.mean_step * libm::log((wanted - rank as f64) / pushed);
            if rank == 0 || crossing > self.at(rank - 1) {
                return self.sign * crossing.min(self.at(rank));
            }
            rank -= 1;
            pushed = CHANCE_OF_A_STEP + pushed * self.chance_beyond(self.at(rank), rank + 1);
        }
    }

    fn at(&self, rank: usize) -> f64 {
        if self.sign > 0.0 { self.sorted[rank] } else { -self.sorted[self.sorted.len() - 1 - rank] }
    }

    /// The chance that a step takes the replicate of this rank to `value`.
    fn chance_beyond(&self, value: f64, rank: usize) -> f64 {
        let steps = (self.at(rank) - value) / self.mean_step;
        if steps < FAR { libm::exp(-steps) } else { f64::from(self.at(rank) == value) }
    }

    /// How many of the replicates from `first` on are expected to be pushed to `value`. Far ones
    /// count for little, so they are taken in growing runs, each by its middle one.
    fn pushed_past(&self, value: f64, first: usize) -> f64 {
        let (mut start, mut sum) = (first, 0.0);
        while start < self.sorted.len() {
            let run = (1 + (start - first) / 16).min(self.sorted.len() - start);
            let chance = self.chance_beyond(value, start + run / 2);
            if chance == 0.0 {
                break;
            }
            sum += run as f64 * chance;
            start += run;
        }
        CHANCE_OF_A_STEP * sum
    }
}
