//! The user's own resamples, of a job's one group.

use crate::tile::Line;
use crate::{Job, LANES, Scheme};

pub fn resamples(job: &Job) -> impl Iterator<Item = &[u32]> {
    let rows = if let Scheme::Given(rows) = &job.scheme { &rows[..] } else { &[] };
    rows.chunks(job.groups[0].rows.len())
}

/// False if some row is drawn more often than a byte can say.
pub fn fill(job: &Job, number: usize, tile: &mut [Line]) -> bool {
    let mut counts = vec![0u32; tile.len()];
    let resamples = resamples(job).skip(number * LANES - job.replicates.start);
    tile.fill(Line::splat(1));
    for (lane, rows) in (0..LANES).zip(resamples) {
        rows.iter().for_each(|&row| counts[row as usize] += 1);
        for (line, count) in tile.iter_mut().zip(&mut counts) {
            let Ok(count) = u8::try_from(std::mem::take(count)) else { return false };
            line[lane] = count;
        }
    }
    true
}
