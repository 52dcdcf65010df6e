//! What one part of one group holds: its classes, and the ends of its predictions.

use super::Probing;
use crate::Table;
use crate::censoring::CASE;
use crate::design::Buckets;
use crate::sample::pick;

/// Its multiples spread evenly, so they pick rows fairly in whatever order those stand.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

pub struct Cell {
    pub rows: Vec<u32>,
    /// Those of each class; without classes, none.
    pub classes: Vec<Vec<u32>>,
    /// With their copies.
    pub size: f64,
    /// The rarest classes, the commonest, and as far as there is room, those known but absent.
    pub kinds: Vec<Kind>,
    /// With the rarest classes as many as the commonest, as far as they reach.
    pub relabelled: Vec<u32>,
}

/// A class that one more unit may have.
#[derive(Clone)]
pub struct Kind {
    /// The row whose place the unit takes.
    pub host: u32,
    /// Its value of each outcome.
    pub labels: Vec<f64>,
    pub weight: f64,
}

impl Cell {
    pub fn new(table: &Table, probing: &Probing, rows: Vec<u32>, n_relabelled: usize) -> Self {
        let size_of = |rows: &[u32]| rows.iter().map(|&row| copies(table, row)).sum::<f64>();
        let size = size_of(&rows);
        let outcomes =
            Vec::from_iter(probing.labelled_by.iter().map(|&at| &table.outcomes[at][..]));
        let kind = |rows: &Vec<u32>| Kind::of(table, &outcomes, rows);
        let Some(column) = probing.classes else {
            let kinds = vec![kind(&rows); probing.n_kinds];
            return Self { rows, classes: Vec::new(), size, kinds, relabelled: Vec::new() };
        };
        let mut classes = by_class(table, &table.outcomes[column], &rows);
        classes.sort_by_cached_key(|class| (size_of(class) as u64, class[0]));
        let relabelled = match n_relabelled {
            0 => Vec::new(),
            wanted => spread_rows(table, classes.clone(), wanted),
        };
        let n_known = probing.n_known.iter().copied().max().unwrap_or(0).max(2);
        let n_absent = n_known.saturating_sub(classes.len());
        let held = Vec::from_iter(classes.iter().map(|class| class[0]));
        let n_rare = (probing.n_kinds - 1).min(probing.most_rare).min(classes.len() - 1);
        let tried = classes[..n_rare].iter().chain(classes.last());
        let mut kinds = Vec::from_iter(tried.map(kind));
        for number in (0..n_absent).take(probing.n_kinds - kinds.len()) {
            let absent = |(outcome, &n_known): (&&[f64], &usize)| {
                let held = Vec::from_iter(held.iter().map(|&row| label(table, outcome, row)));
                let known = (0..n_known.max(2)).map(|class| class as f64);
                let absent = known.filter(|class| !held.contains(class)).nth(number);
                absent.filter(|_| held.len() < n_known.max(2))
            };
            let labels = outcomes.iter().zip(&probing.n_known).map(absent);
            let labels = labels.zip(&kinds[0].labels).map(|(new, &old)| new.unwrap_or(old));
            kinds.push(Kind { labels: labels.collect(), ..kinds[0] });
        }
        Self { rows, classes, size, kinds, relabelled }
    }

    /// The `N` rows with the lowest values, and those with the highest, from the outside in. Of
    /// equal values the earlier row comes first. If there are fewer, the innermost repeats.
    pub fn extreme_rows<const N: usize>(&self, column: &[f64]) -> [[u32; N]; 2] {
        [1.0, -1.0].map(|sign| {
            let (mut found, mut bar) = (Vec::with_capacity(N + 1), f64::NAN);
            for &row in &self.rows {
                let value = sign * column[row as usize];
                if value < bar || found.len() < N {
                    found.insert(found.partition_point(|&(other, _)| other <= value), (value, row));
                    found.truncate(N);
                    bar = found[found.len() - 1].0;
                }
            }
            std::array::from_fn(|rank| found[rank.min(found.len() - 1)].1)
        })
    }

    pub fn values(&self, column: &[f64]) -> impl Iterator<Item = f64> {
        self.rows.iter().map(|&row| column[row as usize])
    }
}

impl Kind {
    fn of(table: &Table, outcomes: &[&[f64]], rows: &[u32]) -> Self {
        // A row counts most in the fold that has fewest like it.
        let host = table.fold.as_ref().map_or(rows[0], |fold| {
            let mut rows = rows.to_vec();
            rows.sort_by_key(|&row| fold[row as usize]);
            let folds = rows.chunk_by(|&a, &b| fold[a as usize] == fold[b as usize]);
            folds
                .min_by_key(|rows| rows.iter().map(|&row| copies(table, row) as u64).sum::<u64>())
                .map_or(0, |rows| rows[0])
        });
        // The mean by weight, since an unseen failure matters as far as it is heavy.
        let weight = table.weight.as_ref().map_or(1.0, |weight| {
            let total = |power| -> f64 {
                rows.iter().map(|&row| copies(table, row) * weight[row as usize].powi(power)).sum()
            };
            total(2) / total(1).max(f64::MIN_POSITIVE)
        });
        let labels = outcomes.iter().map(|outcome| label(table, outcome, host)).collect();
        Self { host, labels, weight }
    }
}

pub fn copies(table: &Table, row: u32) -> f64 {
    table.frequency.as_ref().map_or(1.0, |frequency| frequency[row as usize])
}

/// A censored outcome's is 1 for a case at any time, and otherwise 0.
pub fn label(table: &Table, outcome: &[f64], row: u32) -> f64 {
    match &table.follow_up {
        Some(follow_up) => f64::from(follow_up.status[row as usize] == CASE),
        None => outcome[row as usize],
    }
}

fn by_class(table: &Table, outcome: &[f64], rows: &[u32]) -> Vec<Vec<u32>> {
    let mut labels = Vec::from_iter(rows.iter().map(|&row| label(table, outcome, row)));
    let mut distinct = Vec::new();
    for label in labels.iter().copied() {
        if let Err(at) = distinct.binary_search_by(|other: &f64| other.total_cmp(&label)) {
            distinct.insert(at, label);
        }
    }
    let code = |label: f64| distinct.partition_point(|&other| other < label) as u32;
    let buckets = Buckets::new(&Vec::from_iter(labels.drain(..).map(code)));
    buckets.iter().filter(|places| !places.is_empty()).map(|places| pick(rows, places)).collect()
}

/// `classes` are in order of size.
fn spread_rows(table: &Table, mut classes: Vec<Vec<u32>>, wanted: usize) -> Vec<u32> {
    if let Some((is_landmark, commonest)) = table.is_landmark.as_ref().zip(classes.last_mut()) {
        commonest.retain(|&row| is_landmark[row as usize]);
    }
    let (mut spread, fits) = (Vec::new(), classes.iter().map(Vec::len).sum::<usize>() <= wanted);
    for (done, class) in classes.iter().enumerate() {
        let share = (wanted - spread.len()) / (classes.len() - done);
        if fits || class.len() <= share {
            spread.extend(class);
            continue;
        }
        let running = |total: &mut f64, &row: &u32| {
            *total += copies(table, row);
            Some(*total)
        };
        let ends = Vec::from_iter(class.iter().scan(0.0, running));
        let copy = |number| number as f64 * GOLDEN_RATIO % 1.0 * ends[ends.len() - 1];
        spread.extend((0..share).map(|at| class[ends.partition_point(|&end| end <= copy(at))]));
    }
    spread.sort_unstable();
    spread
}
