//! The expected calibration error: over bins of risk, the distance of observed from expected.

use super::Pass;
use crate::Lanes;
use crate::design::Buckets;
use crate::sample::{Sample, pick};
use crate::weights::{Rows, Weights};

pub struct CalibrationError {
    /// Each bin's rows, with their outcome minus their risk, and 1.
    bins: Vec<(Rows, Vec<[f64; 2]>)>,
    /// Whether to give each bin's signed share, and not the sum of their sizes.
    by_bin: bool,
}

impl CalibrationError {
    /// A bin holds its upper edge. A second column is the class that the risks are of.
    pub fn new(sample: Sample, edges: &[f64], by_bin: bool) -> Self {
        let (known, risks) = (sample.known(), sample.prediction());
        let bin = |&row: &u32| edges.partition_point(|&edge| edge < risks[row as usize]) as u32;
        let class = |row: usize| sample.predictions.get(1).map_or(1.0, |column| column.values[row]);
        let terms = |&row: &u32| {
            let row = row as usize;
            [f64::from(sample.outcome[row] == class(row)) - risks[row], 1.0]
        };
        let of_bin = |places: &[u32]| {
            let rows = pick(&known, places);
            (sample.rows(&rows), rows.iter().map(terms).collect())
        };
        let buckets = Buckets::new(&Vec::from_iter(known.iter().map(bin)));
        Self { bins: buckets.iter().map(of_bin).collect(), by_bin }
    }
}

impl Pass for CalibrationError {
    #[inline(always)]
    fn run(&self, weights: impl Weights, _: &mut [Lanes], out: &mut [Lanes]) {
        let mut total = Lanes::ZERO;
        out.fill(Lanes::ZERO);
        for (bin, (rows, terms)) in self.bins.iter().enumerate() {
            let [gap, size] = weights.dot(rows, terms);
            total.add(|l| size[l]);
            if self.by_bin { out[bin] = gap } else { out[0].add(|l| gap[l].abs()) }
        }
        out.iter_mut().for_each(|value| *value = Lanes::from_fn(|l| value[l] / total[l]));
    }
}
