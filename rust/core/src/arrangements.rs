//! A job's resamples, for scoring elsewhere.

use crate::draw::{Draw, Extent, PoissonTables, Source};
use crate::tile::{Buffer, Tile};
use crate::{Error, Job, LANES};

pub fn extents(job: &Job) -> Vec<Extent> {
    job.groups.iter().map(|group| Draw::new(job, group).extent()).collect()
}

/// The job's replicates of its first group, a value for each row: how many of its copies are
/// drawn or what it weighs, whether it is swapped, or which row donates its outcome.
pub fn arrangements(job: &Job) -> Result<Vec<f64>, Error> {
    let mut all = Vec::with_capacity(job.replicates.len() * job.groups[0].rows.len());
    each_replicate(job, |values| all.extend(values))?;
    Ok(all)
}

/// For a scheme that draws rows: each replicate's rows in order, each as often as it is drawn.
pub fn row_lists(job: &Job) -> Result<Vec<Vec<isize>>, Error> {
    /// Few rows are drawn more often, so that many are always written and need no branch.
    const USUAL: usize = 4;
    let mut lists = Vec::new();
    each_replicate(job, |counts| {
        let len = counts.iter().map(|&count| count as u32 as usize).sum::<usize>();
        let (mut rows, mut end) = (vec![0; len + USUAL], 0);
        for (row, count) in counts.iter().map(|&count| count as u32 as usize).enumerate() {
            rows[end..end + USUAL].fill(row as isize);
            if count > USUAL {
                rows[end..end + count].fill(row as isize);
            }
            end += count;
        }
        rows.truncate(len);
        lists.push(rows);
    })?;
    Ok(lists)
}

fn each_replicate(job: &Job, mut visit: impl FnMut(&[f64])) -> Result<(), Error> {
    let draw = Draw::new(job, &job.groups[0]);
    let (tables, mut buffer, unit) =
        (PoissonTables::default(), Buffer::default(), &draw.design.unit);
    let is_count = !(draw.is_two_sided() || matches!(draw.source, Source::Shuffle(_)));
    let frequency = job.table.frequency.as_ref().filter(|_| is_count && !draw.counts_copies());
    let (mut values, wanted) = (Vec::with_capacity(unit.len()), &job.replicates);
    for number in wanted.start / LANES..wanted.end.div_ceil(LANES) {
        let tile = draw.tile(job, draw.context(job, &tables, number), &mut buffer)?;
        for lane in (0..LANES).filter(|lane| wanted.contains(&(number * LANES + lane))) {
            let lines = unit.iter().map(|&unit| unit as usize);
            values.clear();
            match (tile, &draw.source) {
                (Some(Tile::Counts(tile)), Source::TwoKinds(kinds)) => {
                    let kind = lines.map(|unit| usize::from(tile[2 * unit + 1][lane]));
                    values.extend(kind.map(|kind| f64::from(kinds.examples[kind])));
                }
                (Some(Tile::Counts(tile)), Source::Swap(_)) => {
                    values.extend(lines.map(|unit| f64::from(tile[2 * unit + 1][lane])));
                }
                (Some(Tile::Counts(tile)), _) => {
                    values.extend(lines.map(|unit| f64::from(tile[unit][lane])))
                }
                (Some(Tile::Wide(tile)), _) => values.extend(lines.map(|unit| tile[unit][lane])),
                (Some(Tile::Donors(donors)), _) => {
                    values.extend(
                        donors[lane * unit.len()..][..unit.len()].iter().map(|&x| f64::from(x)),
                    );
                }
                (None, _) => unreachable!("whoever gave the resamples has them"),
            }
            for (count, &copies) in values.iter_mut().zip(frequency.into_iter().flatten()) {
                *count *= copies;
            }
            if let Some(factor) = draw.factor() {
                values.iter_mut().zip(unit).for_each(|(x, &unit)| *x *= factor[unit as usize]);
            }
            visit(&values);
        }
    }
    Ok(())
}
