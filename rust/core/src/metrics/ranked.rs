//! Two classes in order of score, cut into blocks that a pass crosses without a branch per row.
//!
//! Within a block, the negatives' running weight is written down once, and each positive looks up
//! the places before and after its ties.

use crate::lanes::Number;
use crate::sample::Sample;
use crate::weights::{Rows, SHORT_RUN, Weighting, Weights};
use crate::{LANES, Lanes};
use std::ops::{ControlFlow, Range};

/// A score shared by more rows than this has a block to itself, which is just two sums.
const CROWDED: usize = 24;
/// Fewer negatives to a block of float weights keep their running sums in the first cache.
const FLOAT_RUN: usize = 32;

pub struct Ranked {
    pub positives: Rows,
    pub negatives: Rows,
    places: Vec<Place>,
    blocks: Vec<Block>,
}

/// Where a positive stands among its block's negatives.
#[derive(Clone, Copy)]
struct Place {
    above: u8,
    above_or_tied: u8,
    last_of_its_score: bool,
}

struct Block {
    positives: Range<usize>,
    negatives: Range<usize>,
    all_tied: bool,
}

/// The weight above one score, and at or above it.
pub struct Step<'a> {
    pub true_before: &'a Lanes,
    pub true_after: &'a Lanes,
    pub false_before: &'a Lanes,
    pub false_after: &'a Lanes,
}

type Running<W> = [Lanes<<W as Weights>::Short>; SHORT_RUN + 1];

impl Ranked {
    /// Highest scores first. `mirrored` exchanges the classes and the direction, which reflects
    /// the ROC curve and leaves its area as it is.
    pub fn new(sample: Sample, mirrored: bool) -> Self {
        let levels = sample.predictions[0].levels();
        if mirrored { Self::of(sample, levels, 0.0) } else { Self::of(sample, levels.rev(), 1.0) }
    }

    fn of<'a>(sample: Sample, levels: impl Iterator<Item = &'a [u32]>, positive: f64) -> Self {
        let room =
            if sample.sources.weighting() == Weighting::Counts { SHORT_RUN } else { FLOAT_RUN };
        let (mut positives, mut negatives, mut places) = (Vec::new(), Vec::new(), Vec::new());
        let mut blocks: Vec<Block> = Vec::new();
        for level in levels {
            let (first_positive, first_negative) = (positives.len(), negatives.len());
            for &row in level {
                match sample.outcome[row as usize] {
                    class if class == positive => positives.push(row),
                    class if !class.is_nan() => negatives.push(row),
                    _ => {}
                }
            }
            let all_tied = level.len() > CROWDED;
            let fits = |block: &mut Block| {
                let spacious = positives.len() - block.positives.start <= SHORT_RUN
                    && negatives.len() - block.negatives.start <= room;
                spacious && !all_tied && !block.all_tied
            };
            let starts = blocks.pop_if(fits).map_or((first_positive, first_negative), |open| {
                (open.positives.start, open.negatives.start)
            });
            blocks.push(Block {
                positives: starts.0..positives.len(),
                negatives: starts.1..negatives.len(),
                all_tied,
            });
            places.extend((first_positive..positives.len()).map(|at| Place {
                above: (first_negative - starts.1) as u8,
                above_or_tied: (negatives.len() - starts.1) as u8,
                last_of_its_score: at + 1 == positives.len(),
            }));
        }
        Self {
            positives: sample.rows(&positives),
            negatives: sample.rows(&negatives),
            places,
            blocks,
        }
    }

    /// Writes the negatives' running weight from `running[1]` on, and returns their total.
    #[inline(always)]
    fn accumulate<W: Weights>(&self, weights: W, block: &Block, running: &mut Running<W>) -> Lanes {
        let mut sum = Lanes::<W::Short>::zero();
        for (at, running) in block.negatives.clone().zip(&mut running[1..]) {
            sum.add(weights.row(&self.negatives, at));
            *running = sum;
        }
        Lanes::from_fn(|l| sum[l].float())
    }

    /// The share of (positive, negative) pairs that are in the right order, with ties as halves.
    #[inline(always)]
    pub fn area<W: Weights>(&self, weights: W) -> Lanes {
        let mut running: Running<W> = [Lanes::zero(); SHORT_RUN + 1];
        let (mut positive, mut negative, mut twice_lost) = (Lanes::ZERO, Lanes::ZERO, Lanes::ZERO);
        for block in &self.blocks {
            let (new_positive, new_negative, within);
            if block.all_tied {
                new_positive = weights.sum(&self.positives, block.positives.clone());
                new_negative = weights.sum(&self.negatives, block.negatives.clone());
                within = Lanes::from_fn(|l| new_positive[l] * new_negative[l]);
            } else {
                new_negative = self.accumulate(weights, block, &mut running);
                let (mut sum, mut products) = (Lanes::<W::Short>::zero(), Lanes::<W::Long>::zero());
                for (at, place) in
                    block.positives.clone().zip(&self.places[block.positives.clone()])
                {
                    let weight = weights.row(&self.positives, at);
                    let (before, after) = (
                        &running[usize::from(place.above)],
                        &running[usize::from(place.above_or_tied)],
                    );
                    for l in 0..LANES {
                        sum[l] += weight(l);
                        products[l] +=
                            W::Long::from(weight(l)) * W::Long::from(before[l] + after[l]);
                    }
                }
                new_positive = Lanes::from_fn(|l| sum[l].float());
                within = Lanes::from_fn(|l| products[l].float());
            }
            twice_lost.add(|l| 2.0 * new_positive[l] * negative[l] + within[l]);
            positive.add(|l| new_positive[l]);
            negative.add(|l| new_negative[l]);
        }
        Lanes::from_fn(|l| {
            let twice_all = 2.0 * positive[l] * negative[l];
            ((twice_all - twice_lost[l]) / twice_all).clamp(0.0, 1.0)
        })
    }

    /// Visits each score that a positive has, from the top, until `visit` breaks.
    #[inline(always)]
    pub fn walk<W: Weights>(&self, weights: W, mut visit: impl FnMut(Step) -> ControlFlow<()>) {
        let mut running: Running<W> = [Lanes::zero(); SHORT_RUN + 1];
        let (mut true_before, mut true_after, mut negative) =
            (Lanes::ZERO, Lanes::ZERO, Lanes::ZERO);
        for block in &self.blocks {
            let new_negative;
            if block.all_tied {
                let new_positive = weights.sum(&self.positives, block.positives.clone());
                new_negative = weights.sum(&self.negatives, block.negatives.clone());
                true_after.add(|l| new_positive[l]);
                let false_after = &Lanes::from_fn(|l| negative[l] + new_negative[l]);
                if visit(Step {
                    true_before: &true_before,
                    true_after: &true_after,
                    false_before: &negative,
                    false_after,
                })
                .is_break()
                {
                    return;
                }
                true_before = true_after;
            } else {
                new_negative = self.accumulate(weights, block, &mut running);
                for (at, place) in
                    block.positives.clone().zip(&self.places[block.positives.clone()])
                {
                    let weight = weights.row(&self.positives, at);
                    true_after.add(|l| weight(l).float());
                    if place.last_of_its_score {
                        let (before, after) = (
                            &running[usize::from(place.above)],
                            &running[usize::from(place.above_or_tied)],
                        );
                        let false_before = &Lanes::from_fn(|l| negative[l] + before[l].float());
                        let false_after = &Lanes::from_fn(|l| negative[l] + after[l].float());
                        if visit(Step {
                            true_before: &true_before,
                            true_after: &true_after,
                            false_before,
                            false_after,
                        })
                        .is_break()
                        {
                            return;
                        }
                        true_before = true_after;
                    }
                }
            }
            negative.add(|l| new_negative[l]);
        }
    }
}
