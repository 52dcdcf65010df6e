//! A likelihood is smooth in the log odds, so a narrow bin of rows can be replaced by a few
//! Chebyshev nodes, each weighted by the rows' Lagrange coefficients. One pass makes those weights,
//! and a fit's iterations then cost nothing per row.

use crate::Lanes;
use crate::sample::Sample;
use crate::weights::{Rows, Weights};

const NODES: usize = 8;

/// The log odds, and the outcome as ±1.
pub type Point = [f64; 2];

pub fn log_odds(risk: f64) -> f64 {
    libm::log(risk / (1.0 - risk))
}

/// There are none if they would save little.
pub struct Nodes {
    pub points: Vec<Point>,
    /// Each bin's rows and their coefficients.
    bins: Vec<(Rows, Vec<[f64; NODES]>)>,
}

impl Nodes {
    /// `points` are those of the known rows. `bin_of` gives the start and the width of a bin.
    pub fn new(sample: Sample, points: &[Point], bin_of: impl Fn(f64) -> (f64, f64)) -> Self {
        let place = |(&[x, sign], row): (&Point, u32)| ((bin_of(x), sign), x, row);
        let mut binned = Vec::from_iter(points.iter().zip(sample.known()).map(place));
        binned.sort_by(|(a, ..), (b, ..)| a.0.0.total_cmp(&b.0.0).then(a.1.total_cmp(&b.1)));
        let in_bins = binned.chunk_by(|a, b| a.0 == b.0);
        let worthwhile = 2 * NODES * in_bins.clone().count() < points.len();
        let (places, mut nodes) =
            (chebyshev_nodes(), Self { points: Vec::new(), bins: Vec::new() });
        for members in in_bins.filter(|_| worthwhile) {
            let ((start, width), sign) = members[0].0;
            nodes.points.extend(places.map(|place| [start + place * width, sign]));
            let coefficients =
                members.iter().map(|&(_, x, _)| lagrange(&places, (x - start) / width));
            let rows = Vec::from_iter(members.iter().map(|&(.., row)| row));
            nodes.bins.push((sample.rows(&rows), coefficients.collect()));
        }
        nodes
    }

    #[inline(always)]
    pub fn weigh(&self, weights: impl Weights, by_node: &mut [Lanes]) {
        for ((rows, coefficients), of_bin) in self.bins.iter().zip(by_node.as_chunks_mut().0) {
            *of_bin = weights.dot(rows, coefficients);
        }
    }
}

/// Between 0 and 1.
fn chebyshev_nodes() -> [f64; NODES] {
    std::array::from_fn(|k| {
        (1.0 + libm::cos((k as f64 + 0.5) * std::f64::consts::PI / NODES as f64)) / 2.0
    })
}

/// The weights with which values at the nodes interpolate the value at `x`.
fn lagrange(nodes: &[f64; NODES], x: f64) -> [f64; NODES] {
    let product = |k: usize, at: f64| {
        (0..NODES).filter(|&other| other != k).map(|other| at - nodes[other]).product::<f64>()
    };
    std::array::from_fn(|k| product(k, x) / product(k, nodes[k]))
}
