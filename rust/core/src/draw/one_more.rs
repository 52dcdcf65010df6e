//! The data and one more unit: ones, and after them extra rows that each count in one trial.

use crate::LANES;
use crate::tile::Line;

pub fn fill(trial: &[u32], copies: &[u8], number: usize, tile: &mut [Line]) {
    let (observed, extra) = tile.split_at_mut(tile.len() - trial.len());
    observed.fill(Line::splat(1));
    for ((line, &trial), &copies) in extra.iter_mut().zip(trial).zip(copies) {
        *line = Line::zero();
        if trial as usize / LANES == number {
            line[trial as usize % LANES] = copies;
        }
    }
}
