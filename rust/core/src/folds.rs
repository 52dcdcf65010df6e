//! A part's score is the mean over its folds, each of which is scored alone.

use crate::order::Column;
use crate::sample::{Population, Sample, Sources};
use crate::scorer::{Scorer, Scratch, Seating};
use crate::tile::Tile;
use crate::weights::Resamples;
use crate::{Error, Job, Lanes};

/// The rows of one part and fold.
pub struct Fold {
    pub part: usize,
    scorer: Scorer,
    /// Its weight in the mean, unless all folds count equally.
    weight: Option<Population>,
    /// The line that says how often it is drawn, if it is drawn apart from its rows.
    pub times: Option<usize>,
    /// The job's rows and their sorted predictions, kept while only outcomes are to move.
    pub kept: Option<(Vec<u32>, Vec<Column>)>,
}

impl Fold {
    pub fn new(job: &Job, seating: Seating) -> Self {
        let Seating { rows, line, n_lines, counts_copies, .. } = seating;
        let frequency = job.table.frequency.as_ref().filter(|_| !counts_copies);
        let weight = job.table.fold_weight.as_ref().map(|weight| {
            let of_row =
                |&row: &u32| weight[row as usize] * frequency.map_or(1.0, |x| x[row as usize]);
            let scale = Vec::from_iter(rows.iter().cycle().take(line.len()).map(of_row));
            let scale = seating.weighted(Some(scale));
            Sample::plain(Sources { line, n_lines, scale: scale.as_deref(), slot: None }, &[], &[])
                .population()
        });
        Self { part: part_of(job, rows[0]), weight, ..Self::whole(Scorer::new(job, seating)) }
    }

    /// The only fold of the only part.
    pub fn whole(scorer: Scorer) -> Self {
        Self { part: 0, scorer, weight: None, times: None, kept: None }
    }

    fn share(&self, resamples: Resamples) -> Lanes {
        let weight = self.weight.as_ref().map_or(Lanes::splat(1.0), |rows| rows.size(resamples));
        let Some(line) = self.times else { return weight };
        Lanes::from_fn(|l| weight[l] * f64::from(resamples.tile[line][l]))
    }
}

fn part_of(job: &Job, row: u32) -> usize {
    job.table.part.as_ref().map_or(0, |part| part[row as usize] as usize)
}

/// Rows by part and fold.
pub fn split(job: &Job, mut rows: Vec<u32>) -> Vec<Vec<u32>> {
    if job.table.part.is_none() && job.table.fold.is_none() && !rows.is_empty() {
        return vec![rows];
    }
    let key =
        |row: &u32| (part_of(job, *row), job.table.fold.as_ref().map(|fold| fold[*row as usize]));
    rows.sort_by_key(key);
    rows.chunk_by(|a, b| key(a) == key(b)).map(Vec::from).collect()
}

/// Each part's mean over its folds; NaN for a part without rows.
pub fn average(
    job: &Job,
    folds: &[Fold],
    tile: Tile,
    number: Option<usize>,
    scratch: &mut Scratch,
) -> Result<Vec<Lanes>, Error> {
    let (width, skips) = (job.width(), job.table.skips_undefined);
    let mut all = vec![Lanes::splat(f64::NAN); job.table.n_parts * width];
    for folds in folds.chunk_by(|a, b| a.part == b.part) {
        let means = &mut all[folds[0].part * width..][..width];
        if let [only] = folds {
            only.scorer.score(job, tile, number, scratch, means)?;
            continue;
        }
        let mut totals = vec![[Lanes::ZERO; 2]; width];
        for fold in folds {
            fold.scorer.score(job, tile, number, scratch, means)?;
            let share = fold.share(Resamples::of(tile, job.isa));
            for ([sum, total], value) in totals.iter_mut().zip(&*means) {
                let counts = |l: usize| (share[l] > 0.0) & (!skips | value[l].is_finite());
                sum.add(|l| if counts(l) { share[l] * value[l] } else { 0.0 });
                total.add(|l| if counts(l) { share[l] } else { 0.0 });
            }
        }
        for (mean, [sum, total]) in means.iter_mut().zip(totals) {
            *mean = Lanes::from_fn(|l| sum[l] / total[l]);
        }
    }
    Ok(all)
}
