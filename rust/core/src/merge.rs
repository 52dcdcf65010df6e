//! Finds the rows that no task can tell apart. The bootstrap of their number is one count.

use crate::Kernel;
use crate::order;
use crate::random::{self, Purpose, Stream, Uniform};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hint::select_unpredictable;

/// A replicate's quantile lies more standard errors away than this with a chance of 10⁻¹⁰.
const FAR: f64 = 6.5;
/// So many evenly spaced rows keep their exact ranks, for one more unit to copy.
pub const LANDMARKS: usize = 48;
/// Up to so many codes are looked up in a table.
const DENSE: usize = 1 << 20;

/// What tells rows apart.
#[derive(Clone, Copy)]
pub enum Key<'a> {
    Codes(&'a [u32]),
    Values(&'a [f64]),
    /// Only the positives that a score lies between, or with `either` the rarer class.
    Rank {
        scores: &'a [f64],
        outcome: &'a [f64],
        either: bool,
    },
    /// Only the values near a quantile.
    Near {
        values: &'a [f64],
        share: f64,
    },
    Bands {
        values: &'a [f64],
        thresholds: &'a [f64],
    },
}

/// Cells count up in order of first appearance.
pub struct Cells {
    pub of_row: Vec<u32>,
    pub first_row: Vec<u32>,
    pub size: Vec<u32>,
}

impl Kernel {
    /// What it needs of a column. `are_alike` if the rows are drawn alike, weigh alike and are
    /// all scored together.
    pub fn key<'a>(&'a self, values: &'a [f64], outcome: &'a [f64], are_alike: bool) -> Key<'a> {
        let rank = |either| Key::Rank { scores: values, outcome, either };
        match self {
            Self::Auc
            | Self::PartialAuc { .. }
            | Self::Roc { .. }
            | Self::Youden
            | Self::YoudenAtQuantiles { .. } => rank(true),
            Self::AveragePrecision | Self::PrecisionRecall { .. } => rank(false),
            Self::NetBenefit { thresholds } => Key::Bands { values, thresholds },
            &Self::Quantile { share } if are_alike => Key::Near { values, share },
            _ => Key::Values(values),
        }
    }
}

impl Cells {
    /// None if there would be more than `most`.
    pub fn of(keys: &[Key], most: usize) -> Option<Self> {
        let mut codes = Codes { of_row: Vec::new(), count: 1, most };
        for key in keys {
            codes.refine(*key)?;
        }
        let (mut number, mut first_row) = (vec![u32::MAX; codes.count], Vec::new());
        // Neighbours count apart, since a count must wait for its last change.
        let mut sizes: Vec<[u32; 4]> = Vec::new();
        for (row, code) in codes.of_row.iter_mut().enumerate() {
            let number = &mut number[*code as usize];
            if *number == u32::MAX {
                *number = first_row.len() as u32;
                first_row.push(row as u32);
                sizes.push([0; 4]);
            }
            *code = *number;
            sizes[*number as usize][row % 4] += 1;
        }
        let size = Vec::from_iter(sizes.iter().map(|sizes| sizes.iter().sum::<u32>()));
        (size.len() <= most).then_some(Self { of_row: codes.of_row, first_row, size })
    }
}

struct Codes {
    of_row: Vec<u32>,
    /// Not all need occur.
    count: usize,
    most: usize,
}

impl Codes {
    fn refine(&mut self, key: Key) -> Option<()> {
        match key {
            Key::Codes(codes) => {
                let (low, high) = (*codes.iter().min()?, *codes.iter().max()?);
                self.split((high - low) as usize + 1, codes.iter().map(|code| code - low))
            }
            Key::Values(values) => {
                let is_binary = |chunk: &[f64]| {
                    chunk.iter().fold(true, |all, &x| all & ((x == 0.0) | (x == 1.0)))
                };
                if values.chunks(1024).all(is_binary) {
                    return self.split(2, values.iter().map(|&x| u32::from(x == 1.0)));
                }
                if has_too_many(values, self.most) {
                    return None;
                }
                self.split_by_value(values.iter().copied())
            }
            Key::Rank { scores, outcome, either } => self.by_rank(scores, outcome, either),
            Key::Near { values, share } => {
                let [low, high] = window(values, share);
                let mut numbers = Numbers::new(self.most);
                let mut codes =
                    Vec::from_iter(values.iter().map(|&x| u32::from(order::key(x) > high)));
                for (code, &x) in codes.iter_mut().zip(values) {
                    if order::key(x).wrapping_sub(low) <= high - low {
                        *code = 2 + numbers.of(bits(x))?;
                    }
                }
                self.split(2 + numbers.known.len(), codes.into_iter())
            }
            Key::Bands { values, thresholds } => {
                let band =
                    |&x: &f64| thresholds.partition_point(|&threshold| threshold <= x) as u32;
                self.split(thresholds.len() + 1, values.iter().map(band))
            }
        }
    }

    fn by_rank(&mut self, scores: &[f64], outcome: &[f64], either: bool) -> Option<()> {
        let n_positives = outcome.iter().filter(|&&y| y == 1.0).count();
        let marked = f64::from(!(either && 2 * n_positives > outcome.len()));
        let of_class = scores.iter().zip(outcome).filter(|&(_, &y)| y == marked);
        let mut numbers = Numbers::new(self.most / 2);
        of_class.map(|(&score, _)| numbers.of(bits(score)).map(drop)).collect::<Option<()>>()?;
        let mut marks = Vec::from_iter(numbers.known.keys().map(|&bits| f64::from_bits(bits)));
        // One more unit takes a cell's score, so the ends stand alone, and no cell is very large.
        let ends = scores.iter().fold([scores[0]; 2], |[low, high], &x| {
            [if x < low { x } else { low }, if x > high { x } else { high }]
        });
        marks.extend(scores.iter().step_by(scores.len().div_ceil(LANDMARKS)).chain(&ends));
        marks.sort_unstable_by(f64::total_cmp);
        marks.dedup();
        self.split(2 * marks.len() + 1, places(&marks, scores).into_iter())
    }

    fn split_by_value(&mut self, values: impl Iterator<Item = f64>) -> Option<()> {
        let mut numbers = Numbers::new(self.most);
        let codes: Vec<u32> = values.map(|x| numbers.of(bits(x))).collect::<Option<_>>()?;
        self.split(numbers.known.len(), codes.into_iter())
    }

    fn split(&mut self, count: usize, codes: impl Iterator<Item = u32>) -> Option<()> {
        if self.of_row.is_empty() {
            (self.of_row, self.count) = (codes.collect(), count);
            return Some(());
        }
        if self.count * count <= DENSE {
            self.of_row
                .iter_mut()
                .zip(codes)
                .for_each(|(old, new)| *old = *old * count as u32 + new);
            self.count *= count;
            return Some(());
        }
        let mut numbers = Numbers::new(self.most);
        for (old, new) in self.of_row.iter_mut().zip(codes) {
            *old = numbers.of(u64::from(*old) << 32 | u64::from(new))?;
        }
        self.count = numbers.known.len();
        Some(())
    }
}

/// Numbers words in order of first appearance, up to a limit.
struct Numbers {
    known: FxHashMap<u64, u32>,
    most: usize,
}

impl Numbers {
    fn new(most: usize) -> Self {
        Self { known: FxHashMap::default(), most }
    }

    #[inline(always)]
    fn of(&mut self, word: u64) -> Option<u32> {
        if let Some(&number) = self.known.get(&word) {
            return Some(number);
        }
        let number = self.known.len() as u32;
        self.known.insert(word, number);
        (self.known.len() <= self.most).then_some(number)
    }
}

/// Whether all but surely more than `most` differ: else these rows would hold 32 equal pairs.
fn has_too_many(values: &[f64], most: usize) -> bool {
    if most >= values.len() / 2 {
        return false;
    }
    let n_rows = 8 * most.isqrt();
    let mut stream = Stream::new(&mut random::Key::new(0, Purpose::Repeated, 0));
    let rows =
        FxHashSet::from_iter((0..n_rows).map(|_| stream.below(Uniform(values.len() as u32))));
    let distinct = FxHashSet::from_iter(rows.iter().map(|&row| bits(values[row])));
    distinct.len() == rows.len()
}

/// With −0 equal to 0.
fn bits(value: f64) -> u64 {
    (value + 0.0).to_bits()
}

/// The keys between which every replicate's quantile lies.
fn window(values: &[f64], share: f64) -> [u64; 2] {
    let n = values.len() as f64;
    // The constant is for a quantile so extreme that its rank is Poisson.
    let reach = FAR * (n * share * (1.0 - share)).sqrt() + 4.0 * FAR;
    let [low, high] = [-reach, reach].map(|by| ((share * n + by) as usize).min(values.len() - 1));
    let mut keys = Vec::from_iter(values.iter().map(|&x| order::key(x)));
    let high_key = *keys.select_nth_unstable(high).1;
    [*keys[..=high].select_nth_unstable(low).1, high_key]
}

/// Twice the number of sorted `marks` below each score, plus 1 if it is one of them. The last
/// mark is the highest score. Searches run side by side, so that none waits for its next mark.
fn places(marks: &[f64], scores: &[f64]) -> Vec<u32> {
    const SIDE_BY_SIDE: usize = 8;
    let mut places = Vec::with_capacity(scores.len() + SIDE_BY_SIDE);
    for some in scores.chunks(SIDE_BY_SIDE) {
        let some: [f64; SIDE_BY_SIDE] = std::array::from_fn(|k| some[k.min(some.len() - 1)]);
        let (mut below, mut left) = ([0; SIDE_BY_SIDE], marks.len());
        while left > 1 {
            let half = left / 2;
            for (below, &score) in below.iter_mut().zip(&some) {
                *below =
                    select_unpredictable(marks[*below + half - 1] < score, *below + half, *below);
            }
            left -= half;
        }
        let place = |(at, score): (usize, f64)| 2 * at as u32 + u32::from(marks[at] == score);
        places.extend(below.into_iter().zip(some).map(place));
    }
    places.truncate(scores.len());
    places
}
