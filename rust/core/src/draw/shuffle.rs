//! Shuffles of the outcome within strata, as the row that donates each row's outcome.

use super::Context;
use super::enumeration::Enumeration;
use crate::LANES;
use crate::design::{Buckets, Design};
use crate::random::{Key, Purpose, Stream};
use crate::sample::pick;
use std::collections::HashMap;
use std::ops::Range;

pub struct Shuffle {
    /// By unit, block and kind.
    rows: Vec<u32>,
    /// Where each unit's are among `rows`.
    places: Vec<Range<usize>>,
    /// The same for each block of a cluster in which the order matters.
    runs: Vec<Range<usize>>,
    /// The orders of the units and of their rows, if they are few enough to try them all.
    enumerated: Option<[Enumeration; 2]>,
}

impl Shuffle {
    pub fn new(design: &Design, kind: &[u32], block: Option<&[u32]>, n_resamples: usize) -> Self {
        let block_of = |row: &u32| block.map(|block| block[*row as usize]);
        let (mut rows, mut places, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        for own in Buckets::new(&design.unit).iter() {
            let mut start = rows.len();
            rows.extend(own);
            places.push(start..rows.len());
            rows[start..].sort_by_key(|row| (block_of(row), kind[*row as usize]));
            for run in rows[start..].chunk_by(|a, b| block_of(a) == block_of(b)) {
                if kind[run[0] as usize] != kind[run[run.len() - 1] as usize] {
                    runs.push(start..start + run.len());
                }
                start += run.len();
            }
        }
        let are_rows = places.len() == kind.len();
        let kind_of_unit: Vec<u32> = if are_rows {
            rows.iter().map(|&row| kind[row as usize] - kind[0]).collect()
        } else {
            numbered(places.iter().map(|places| pick(kind, &rows[places.clone()])))
        };
        let units = Vec::from_iter(0..places.len() as u32);
        let enumerated = Enumeration::new(&units, &design.strata, &kind_of_unit, n_resamples)
            .and_then(|of_units| {
                let of_rows = Enumeration::new(&rows, &runs, kind, n_resamples / of_units.count)?;
                Some([of_units, of_rows])
            });
        Self { rows, places, runs, enumerated }
    }

    pub fn n_arrangements(&self) -> Option<usize> {
        self.enumerated.as_ref().map(|[of_units, of_rows]| of_units.count * of_rows.count)
    }

    /// Each lane's donors, one lane after another.
    pub fn fill(&self, design: &Design, context: Context, donors: &mut [u32]) {
        let (mut units, mut given) = (vec![0; design.n_units()], Vec::new());
        for (donors, number) in donors.chunks_mut(design.unit.len()).zip(context.number * LANES..) {
            units.iter_mut().zip(0..).for_each(|(unit, number)| *unit = number);
            if !self.runs.is_empty() {
                given.clone_from(&self.rows);
            }
            if let Some([of_units, of_rows]) = &self.enumerated {
                of_units.arrange(number % of_units.count, &mut units);
                of_rows.arrange(number / of_units.count % of_rows.count, &mut given);
            } else {
                let mut stream = Stream::new(&mut Key::new(context.seed, Purpose::Shuffle, number));
                design
                    .strata
                    .iter()
                    .for_each(|stratum| stream.shuffle(&mut units[stratum.clone()]));
                self.runs.iter().for_each(|run| stream.shuffle(&mut given[run.clone()]));
            }
            if design.strata.len() == 1 && units.len() == donors.len() {
                donors.copy_from_slice(&units);
                continue;
            }
            let given = if self.runs.is_empty() { &self.rows } else { &given };
            for (places, &donor) in self.places.iter().zip(&units) {
                let from = &given[self.places[donor as usize].clone()];
                for (&row, &from) in self.rows[places.clone()].iter().zip(from) {
                    donors[row as usize] = from;
                }
            }
        }
    }
}

/// Numbers the distinct lists in order of first appearance.
fn numbered(lists: impl Iterator<Item = Vec<u32>>) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let number = |list| {
        let next = numbers.len() as u32;
        *numbers.entry(list).or_insert(next)
    };
    lists.map(number).collect()
}
