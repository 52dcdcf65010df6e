//! Two classes in order of score, cut into blocks that a pass crosses without a branch per row.
//!
//! Within a block, the negatives' running weight is written down once, and each positive looks up
//! the places before and after its ties.

use crate::lanes::{Number, any_lane};
use crate::sample::Sample;
use crate::weights::{Floats, Rows, SHORT_RUN, Weighting, Weights};
use crate::{LANES, Lanes};
use bytemuck::cast_slice_mut;
use std::ops::{ControlFlow, Range};

/// A score shared by more rows than this has a block to itself, which is just two sums.
const CROWDED: usize = 24;
/// Fewer negatives to a block of float weights keep their running sums in the first cache.
const FLOAT_RUN: usize = 32;
/// Running sums of up to this many bytes stay in registers; longer ones are best read back.
const IN_REGISTERS: usize = 128;

pub struct Ranked {
    pub positives: Rows,
    pub negatives: Rows,
    places: Vec<Place>,
    blocks: Vec<Block>,
}

/// Where a positive stands among its block's negatives.
#[derive(Clone, Copy, Default)]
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

/// The weight of each class, and twice that of their pairs in the wrong order.
pub struct Pairs {
    positive: Lanes,
    negative: Lanes,
    twice_lost: Lanes,
}

impl Pairs {
    pub const NONE: Self =
        Self { positive: Lanes::ZERO, negative: Lanes::ZERO, twice_lost: Lanes::ZERO };

    /// The share that are in the right order, with ties as halves.
    #[inline(always)]
    pub fn area(&self) -> Lanes {
        Lanes::from_fn(|l| {
            let twice_all = 2.0 * self.positive[l] * self.negative[l];
            ((twice_all - self.twice_lost[l]) / twice_all).clamp(0.0, 1.0)
        })
    }
}

/// The weight above one score, and at or above it.
pub struct Step<'a> {
    pub true_before: &'a Lanes,
    pub true_after: &'a Lanes,
    pub false_before: &'a Lanes,
    pub false_after: &'a Lanes,
}

impl Ranked {
    /// The scratch space that a pass needs, for the running weight.
    pub const SCRATCH: usize = SHORT_RUN + 1;

    /// Highest scores first. `mirrored` exchanges the classes and the direction, which reflects
    /// the ROC curve and leaves its area as it is.
    pub fn new(sample: Sample, mirrored: bool) -> Self {
        let levels = sample.predictions[0].levels();
        if mirrored { Self::of(sample, levels, 0.0) } else { Self::of(sample, levels.rev(), 1.0) }
    }

    fn of<'a>(sample: Sample, levels: impl Iterator<Item = &'a [u32]>, positive: f64) -> Self {
        let room =
            if sample.sources.weighting() == Weighting::Counts { SHORT_RUN } else { FLOAT_RUN };
        // Bytes stay in the cache when read in order of score. Index 2 takes the unknown outcomes.
        let side = |&class: &f64| u8::from(class == positive) + 2 * u8::from(class.is_nan());
        let sides: Vec<u8> = sample.outcome.iter().map(side).collect();
        let mut sorted = [0, 1, 2]
            .map(|side| Vec::with_capacity(sides.iter().filter(|&&other| other == side).count()));
        // A slot to spare, since each level writes one place whether or not it has a positive.
        let mut places = vec![Place::default(); sorted[1].capacity() + 1];
        let (mut blocks, mut open) =
            (Vec::new(), Block { positives: 0..0, negatives: 0..0, all_tied: false });
        for level in levels {
            let (first_negative, first_positive) = (open.negatives.end, open.positives.end);
            level.iter().for_each(|&row| sorted[usize::from(sides[row as usize])].push(row));
            let (negatives, positives, all_tied) =
                (sorted[0].len(), sorted[1].len(), level.len() > CROWDED);
            let is_full = positives - open.positives.start > SHORT_RUN
                || negatives - open.negatives.start > room;
            if is_full || all_tied || open.all_tied {
                let next = Block {
                    positives: first_positive..positives,
                    negatives: first_negative..negatives,
                    all_tied,
                };
                blocks.push(std::mem::replace(&mut open, next));
            }
            (open.positives.end, open.negatives.end) = (positives, negatives);
            let [above, above_or_tied] =
                [first_negative, negatives].map(|at| (at - open.negatives.start) as u8);
            let last = positives.max(first_positive + 1) - 1;
            places[first_positive..last].fill(Place {
                above,
                above_or_tied,
                last_of_its_score: false,
            });
            places[last] = Place { above, above_or_tied, last_of_its_score: true };
        }
        blocks.push(open);
        Self {
            positives: sample.rows(&sorted[1]),
            negatives: sample.rows(&sorted[0]),
            places,
            blocks,
        }
    }

    /// Writes the negatives' running weight, from 0 on, and returns their total.
    #[inline(always)]
    fn accumulate<W: Weights>(
        &self,
        weights: W,
        block: &Block,
        running: &mut [Lanes<W::Short>],
    ) -> Lanes {
        let mut sum = Lanes::<W::Short>::zero();
        running[0] = sum;
        if const { size_of::<Lanes<W::Short>>() <= IN_REGISTERS } {
            for (at, running) in block.negatives.clone().zip(&mut running[1..]) {
                sum.add(weights.row(&self.negatives, at));
                *running = sum;
            }
        } else {
            for (place, at) in block.negatives.clone().enumerate() {
                let (weight, (done, rest)) =
                    (weights.row(&self.negatives, at), running.split_at_mut(place + 1));
                let (before, after) = (&done[place], &mut rest[0]);
                for l in 0..LANES {
                    after[l] = before[l] + weight(l);
                }
            }
            sum = running[block.negatives.len()];
        }
        Lanes::from_fn(|l| sum[l].float())
    }

    /// A block's positive and negative weight, and twice that of its pairs in the wrong order.
    #[inline(always)]
    fn block_sums<W: Weights>(
        &self,
        weights: W,
        block: &Block,
        scratch: &mut [Lanes],
    ) -> [Lanes; 3] {
        if block.all_tied {
            let positive = weights.sum(&self.positives, block.positives.clone());
            let negative = weights.sum(&self.negatives, block.negatives.clone());
            return [positive, negative, Lanes::from_fn(|l| positive[l] * negative[l])];
        }
        let running = cast_slice_mut(scratch);
        let negative = self.accumulate(weights, block, running);
        let [mut sum, mut products] = [Lanes::<W::Short>::zero(); 2];
        for (at, place) in block.positives.clone().zip(&self.places[block.positives.clone()]) {
            let weight = weights.row(&self.positives, at);
            let (before, after) =
                (&running[usize::from(place.above)], &running[usize::from(place.above_or_tied)]);
            for l in 0..LANES {
                sum[l] += weight(l);
                products[l] = products[l].plus_product(weight(l), before[l] + after[l]);
            }
        }
        [Lanes::from_fn(|l| sum[l].float()), negative, Lanes::from_fn(|l| products[l].float())]
    }

    /// Adds these rows to the pairs of any that rank above them.
    #[inline(always)]
    pub fn pairs<W: Weights>(&self, weights: W, scratch: &mut [Lanes], pairs: &mut Pairs) {
        let Pairs { positive, negative, twice_lost } = pairs;
        for block in &self.blocks {
            let [new_positive, new_negative, mut within] = self.block_sums(weights, block, scratch);
            // Ordinary counts stay far below the limit; a block of one heavy cluster may not.
            if !block.all_tied
                && any_lane(|l| 2.0 * new_positive[l] * new_negative[l] > W::Short::LIMIT)
            {
                within = self.block_sums(Floats(weights), block, scratch)[2];
            }
            for l in 0..LANES {
                twice_lost[l] += 2.0 * new_positive[l] * negative[l] + within[l];
                positive[l] += new_positive[l];
                negative[l] += new_negative[l];
            }
        }
    }

    /// Visits each score that a positive has, from the top, until `visit` breaks.
    #[inline(always)]
    pub fn walk<W: Weights>(
        &self,
        weights: W,
        scratch: &mut [Lanes],
        mut visit: impl FnMut(Step) -> ControlFlow<()>,
    ) {
        let running = cast_slice_mut(scratch);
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
                new_negative = self.accumulate(weights, block, running);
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
