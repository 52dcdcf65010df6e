//! Metrics of the order of scores: areas under the ROC and precision-recall curves, and points on
//! them.

use super::ranked::{Pairs, Ranked, Step};
use super::{Pass, ratio};
use crate::draw::stretches;
use crate::lanes::any_lane;
use crate::order::Column;
use crate::sample::{Sample, Sources};
use crate::tile::{Line, Tile};
use crate::weights::{Resamples, Weights, with_weights};
use crate::{Isa, LANES, Lanes};
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

/// A rate such as 1 − 0.9 must reach the vertex at 0.1, which rounding puts a hair beyond it.
const REACH: f64 = 1e-12;

pub struct Auc(Ranked);

impl Auc {
    pub fn new(sample: Sample) -> Self {
        // Only the positives are multiplied, so the rarer class takes that part.
        let positives = sample.outcome.iter().filter(|&&y| y == 1.0).count();
        Self(Ranked::new(sample, 2 * positives > sample.len()))
    }
}

impl Pass for Auc {
    const SCRATCH: usize = Ranked::SCRATCH;

    #[inline(always)]
    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]) {
        let mut pairs = Pairs::NONE;
        self.0.pairs(weights, scratch, &mut pairs);
        out[0] = pairs.area();
    }
}

/// The AUC of rows in falling order of score, a stretch of them at a time.
pub struct AucInStretches(Vec<Ranked>);

impl AucInStretches {
    pub fn new(outcome: &[f64], scores: &[f64], stretches: &[Range<usize>]) -> Self {
        let line = Vec::from_iter(0..stretches::longest(stretches) as u32);
        let ranked = |rows: &Range<usize>| {
            let sources =
                Sources { line: &line[..rows.len()], n_lines: rows.len(), scale: None, slot: None };
            let scores = Column::new(scores[rows.clone()].to_vec());
            Ranked::new(Sample::plain(sources, &outcome[rows.clone()], &[&scores]), false)
        };
        Self(stretches.iter().map(ranked).collect())
    }

    /// `each` gives every stretch's number and lines to its argument.
    pub fn score(&self, isa: Isa, each: impl FnOnce(&mut dyn FnMut(usize, &[Line]))) -> Lanes {
        let (mut pairs, mut scratch) = (Pairs::NONE, vec![Lanes::ZERO; Ranked::SCRATCH]);
        each(&mut |number, lines| {
            let resamples = Resamples::of(Tile::Counts(lines), isa);
            with_weights!(@Counts, resamples, weights => self.0[number].pairs(weights, &mut scratch, &mut pairs));
        });
        pairs.area()
    }
}

pub struct AveragePrecision(Ranked);

impl AveragePrecision {
    pub fn new(sample: Sample) -> Self {
        Self(Ranked::new(sample, false))
    }
}

impl Pass for AveragePrecision {
    const SCRATCH: usize = Ranked::SCRATCH;

    #[inline(always)]
    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]) {
        let (mut area, mut positive, mut called) = (Lanes::ZERO, Lanes::ZERO, Lanes::ZERO);
        self.0.walk(
            weights,
            scratch,
            #[inline(always)]
            |step| {
                for l in 0..LANES {
                    (positive[l], called[l]) =
                        (step.true_after[l], step.true_after[l] + step.false_after[l]);
                    // Until a resample has a row this is 0/0, which must add nothing.
                    let precision = positive[l] / if called[l] == 0.0 { 1.0 } else { called[l] };
                    area[l] += (positive[l] - step.true_before[l]) * precision;
                }
                Continue(())
            },
        );
        // One class alone has no ranking to score.
        let negative = weights.total(&self.0.negatives);
        out[0] = Lanes::from_fn(|l| {
            if negative[l] > 0.0 { (area[l] / positive[l]).clamp(0.0, 1.0) } else { f64::NAN }
        });
    }
}

pub struct PartialAuc {
    ranked: Ranked,
    max_fpr: f64,
    standardized: bool,
}

impl PartialAuc {
    pub fn new(sample: Sample, max_fpr: f64, standardized: bool) -> Self {
        Self { ranked: Ranked::new(sample, false), max_fpr, standardized }
    }
}

impl Pass for PartialAuc {
    const SCRATCH: usize = Ranked::SCRATCH;

    #[inline(always)]
    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]) {
        let (positive, negative) =
            (weights.total(&self.ranked.positives), weights.total(&self.ranked.negatives));
        let edge = Lanes::from_fn(|l| self.max_fpr * negative[l]);
        let mut area = Lanes::ZERO;
        self.ranked.walk(
            weights,
            scratch,
            #[inline(always)]
            |step| {
                // A step's rise adds a triangle over its own ties and a rectangle from there to the edge.
                area.add(|l| {
                    let (start, end) = (step.false_before[l], step.false_after[l]);
                    let sloping = (edge[l].min(end) - start).max(0.0);
                    let triangle =
                        if sloping > 0.0 { sloping * sloping / (2.0 * (end - start)) } else { 0.0 };
                    (step.true_after[l] - step.true_before[l])
                        * (triangle + (edge[l] - end).max(0.0))
                });
                if any_lane(|l| step.false_after[l] < edge[l]) { Continue(()) } else { Break(()) }
            },
        );
        let (most, chance) = (self.max_fpr, self.max_fpr * self.max_fpr / 2.0);
        out[0] = Lanes::from_fn(|l| {
            let raw = ratio(area[l], positive[l] * negative[l]).clamp(0.0, most);
            // McClish's scale, on which chance is one half.
            if self.standardized { (1.0 + (raw - chance) / (most - chance)) / 2.0 } else { raw }
        });
    }
}

/// Sensitivity at rising false positive rates, on the straight-line curve; at a vertical edge, its top.
pub struct Roc {
    ranked: Ranked,
    rates: Vec<f64>,
}

impl Roc {
    pub fn new(sample: Sample, rates: &[f64], mirrored: bool) -> Self {
        Self { ranked: Ranked::new(sample, mirrored), rates: rates.to_vec() }
    }
}

impl Pass for Roc {
    const SCRATCH: usize = Ranked::SCRATCH;

    #[inline(always)]
    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]) {
        let (positive, negative) =
            (weights.total(&self.ranked.positives), weights.total(&self.ranked.negatives));
        out.fill(Lanes::splat(1.0));
        let mut reader = Reader::new(&self.rates, &negative, REACH);
        self.ranked.walk(
            weights,
            scratch,
            #[inline(always)]
            |step: Step| {
                reader.pass(step.false_after, |point, l| {
                    let (start, end) = (step.false_before[l], step.false_after[l]);
                    let into = self.rates[point] * negative[l] - start;
                    let risen = if into > 0.0 {
                        (step.true_after[l] - step.true_before[l]) * into / (end - start)
                    } else {
                        0.0
                    };
                    out[point][l] = ((step.true_before[l] + risen) / positive[l]).min(1.0);
                })
            },
        );
        require_both_classes(&positive, &negative, out);
    }
}

/// Precision at the highest threshold that reaches each of some rising recalls.
pub struct PrecisionRecall {
    ranked: Ranked,
    recalls: Vec<f64>,
}

impl PrecisionRecall {
    pub fn new(sample: Sample, recalls: &[f64]) -> Self {
        Self { ranked: Ranked::new(sample, false), recalls: recalls.to_vec() }
    }
}

impl Pass for PrecisionRecall {
    const SCRATCH: usize = Ranked::SCRATCH;

    #[inline(always)]
    fn run(&self, weights: impl Weights, scratch: &mut [Lanes], out: &mut [Lanes]) {
        let (positive, negative) =
            (weights.total(&self.ranked.positives), weights.total(&self.ranked.negatives));
        let mut reader = Reader::new(&self.recalls, &positive, -REACH);
        self.ranked.walk(
            weights,
            scratch,
            #[inline(always)]
            |step: Step| {
                reader.pass(step.true_after, |point, l| {
                    out[point][l] = step.true_after[l] / (step.true_after[l] + step.false_after[l]);
                })
            },
        );
        require_both_classes(&positive, &negative, out);
    }
}

fn require_both_classes(positive: &Lanes, negative: &Lanes, out: &mut [Lanes]) {
    for l in (0..LANES).filter(|&l| !(positive[l] > 0.0 && negative[l] > 0.0)) {
        out.iter_mut().for_each(|point| point[l] = f64::NAN);
    }
}

/// Follows each lane along a curve, to report the grid points that it passes.
struct Reader<'a> {
    grid: &'a [f64],
    total: &'a Lanes,
    slack: f64,
    point: [usize; LANES],
    /// The weight at which each lane meets its next point.
    target: Lanes,
    lanes_left: usize,
}

impl<'a> Reader<'a> {
    fn new(grid: &'a [f64], total: &'a Lanes, slack: f64) -> Self {
        let target = Lanes::from_fn(|l| ((grid[0] + slack) * total[l]).max(0.0));
        Self { grid, total, slack, point: [0; LANES], target, lanes_left: LANES }
    }

    /// Calls `read(point, lane)` for the points below `reached`, and breaks after the last.
    #[inline(always)]
    fn pass(
        &mut self,
        reached: &Lanes,
        mut read: impl FnMut(usize, usize),
    ) -> std::ops::ControlFlow<()> {
        let mut due = 0u64;
        for l in 0..LANES {
            due |= u64::from(reached[l] > self.target[l]) << l;
        }
        while due != 0 {
            let l = due.trailing_zeros() as usize;
            due &= due - 1;
            while reached[l] > self.target[l] {
                read(self.point[l], l);
                self.point[l] += 1;
                self.target[l] = self
                    .grid
                    .get(self.point[l])
                    .map_or(f64::INFINITY, |x| (x + self.slack) * self.total[l]);
            }
            self.lanes_left -= usize::from(self.point[l] == self.grid.len());
        }
        if self.lanes_left == 0 { Break(()) } else { Continue(()) }
    }
}
