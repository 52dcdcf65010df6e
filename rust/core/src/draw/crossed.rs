//! Two crossed factors, each drawn with replacement: the clusters, and the *levels* of another.
//!
//! The levels' lines come last in the tile. Before them each row has the product of its two counts.

use super::{Context, blocks, bootstrap};
use crate::design::Design;
use crate::tile::Line;
use std::ops::Range;

/// Gives the levels a stream of their own.
const OF_LEVELS: u64 = 0x6c65_7665_6c73_0000;

pub struct Crossing {
    clusters: Design,
    level: Vec<u32>,
    n_levels: usize,
    draws_clusters: bool,
    /// Rows then count as their cluster does, and each fold as its level does.
    are_folds: bool,
    /// That of the clusters, if they are times.
    block_length: usize,
}

impl Crossing {
    /// The design then gives the line of each row.
    pub fn new(
        design: &mut Design,
        level: &[u32],
        draws_clusters: bool,
        are_folds: bool,
        block_length: usize,
    ) -> Self {
        let level = Vec::from_iter(level.iter().map(|code| code - level[0]));
        let n_levels = level.iter().max().map_or(0, |&last| last as usize + 1);
        let (unit, n_lines) = match are_folds {
            true => (design.unit.clone(), design.n_units()),
            false => ((0..level.len() as u32).collect(), level.len()),
        };
        let clusters = std::mem::replace(design, Design::of_lines(unit, n_lines + n_levels));
        Self { clusters, level, n_levels, draws_clusters, are_folds, block_length }
    }

    /// The line that says how often the fold of this row is drawn, if folds are.
    pub fn line_of_fold(&self, row: usize) -> Option<usize> {
        self.are_folds.then(|| self.clusters.n_units() + self.level[row] as usize)
    }

    pub fn fill(&self, context: Context, tile: &mut [Line]) {
        let (lines, levels) = tile.split_at_mut(tile.len() - self.n_levels);
        let all: Range<usize> = 0..self.n_levels;
        bootstrap::fill(Context { seed: context.seed ^ OF_LEVELS, ..context }, &[all], levels);
        let mut clusters = vec![Line::splat(1); self.clusters.n_units()];
        if self.draws_clusters {
            blocks::fill(context, &self.clusters.strata, self.block_length, &mut clusters);
        }
        if self.are_folds {
            return lines.copy_from_slice(&clusters);
        }
        context.isa.vectorize(
            #[inline(always)]
            || {
                for (line, (&unit, &level)) in
                    lines.iter_mut().zip(self.clusters.unit.iter().zip(&self.level))
                {
                    let (first, second) = (&clusters[unit as usize], &levels[level as usize]);
                    // Both counts would have to be about 16, which has a chance under 10⁻²⁴.
                    *line = Line::from_fn(|l| first[l].wrapping_mul(second[l]));
                }
            },
        );
    }
}
