//! Passes for a shuffle, which read each row's outcome, and the weight that goes with it, from its
//! donor. All that does not depend on the pairing is done once.

use super::decisions::Scoring;
use super::means::Loss;
use super::multiclass::{Average, is_class};
use super::regression::OfSums;
use super::{Kernel, Prepared, ratio};
use crate::order::Column;
use crate::sample::{Sample, Sources};
use crate::tile::Tile;
use crate::weights::Resamples;
use crate::{LANES, Lanes};

/// By row. Without weights both are empty.
#[derive(Clone, Default)]
pub struct Carried {
    /// What moves with the outcome, censoring weights included.
    pub moving: Vec<f64>,
    pub staying: Vec<f64>,
}

impl Carried {
    pub fn is_plain(&self) -> bool {
        self.moving.is_empty()
    }

    #[inline(always)]
    fn weight(&self, row: usize, donor: usize) -> f64 {
        if self.is_plain() { 1.0 } else { self.staying[row] * self.moving[donor] }
    }
}

/// A pass that takes one lane's donors at a time.
struct ByLane<F>(F);

impl<F: Fn(&[u32]) -> f64 + Send + Sync> Prepared for ByLane<F> {
    fn evaluate(&self, resamples: Resamples, _: &mut [Lanes], out: &mut [Lanes]) {
        let lanes = resamples.donors.chunks(resamples.donors.len() / LANES);
        out[0].iter_mut().zip(lanes).for_each(|(value, donors)| *value = self.0(donors));
    }

    fn scratch(&self) -> usize {
        0
    }
}

pub fn sums<const K: usize>(
    formula: impl OfSums<K>,
    prediction: Vec<f64>,
    outcome: Vec<f64>,
    carried: Carried,
) -> Box<dyn Prepared> {
    Box::new(ByLane(move |donors: &[u32]| {
        let (mut sums, mut size) = ([0.0; K], 0.0);
        for (row, (&prediction, &donor)) in prediction.iter().zip(donors).enumerate() {
            let terms = formula.terms(prediction, outcome[donor as usize]);
            let weight = carried.weight(row, donor as usize);
            sums = std::array::from_fn(|k| sums[k] + weight * terms[k]);
            size += weight;
        }
        formula.finish(sums, size)
    }))
}

impl OfSums<1> for Loss {
    #[inline(always)]
    fn terms(&self, prediction: f64, outcome: f64) -> [f64; 1] {
        [self.of(prediction, outcome)]
    }

    fn finish(&self, [sum]: [f64; 1], size: f64) -> f64 {
        if self.is_root() { ratio(sum, size).sqrt() } else { ratio(sum, size) }
    }
}

/// The mean of a term that each row has for each class.
pub fn by_class<F: Fn(usize) -> f64>(
    sample: Sample,
    of_row: impl Fn(usize) -> F,
    carried: Carried,
) -> Box<dyn Prepared> {
    let n_classes = sample.predictions.len();
    let table = Vec::from_iter((0..sample.len()).flat_map(|row| (0..n_classes).map(of_row(row))));
    let classes = Vec::from_iter(sample.outcome.iter().map(|&class| class as u32));
    Box::new(ByLane(move |donors: &[u32]| {
        let (mut sum, mut size) = (0.0, 0.0);
        for (row, (terms, &donor)) in table.chunks_exact(n_classes).zip(donors).enumerate() {
            let weight = carried.weight(row, donor as usize);
            sum += weight * terms[classes[donor as usize] as usize];
            size += weight;
        }
        ratio(sum, size)
    }))
}

/// Unweighted AUCs against the rest, each of which is a sum of its class's ranks.
pub fn rank_sums(sample: Sample, average: Average) -> Box<dyn Prepared> {
    let (n, mut sizes) = (sample.len() as f64, vec![0.0; sample.predictions.len()]);
    sample.outcome.iter().for_each(|&class| sizes[class as usize] += 1.0);
    let n_held = sizes.iter().filter(|&&size| size > 0.0).count() as f64;
    let ranks = Vec::from_iter(sample.predictions.iter().map(|column| column.midranks()));
    let term = |row: usize, class: usize| {
        let size = sizes[class];
        let share = if average == Average::Weighted { size / n } else { 1.0 / n_held };
        n * share * (ranks[class][row] - size / 2.0) / (size * (n - size))
    };
    by_class(sample, |row| move |class| term(row, class), Carried::default())
}

pub fn decisions(sample: Sample, scoring: Scoring, carried: Carried) -> Box<dyn Prepared> {
    let places = |labels: &[f64]| Vec::from_iter(labels.iter().map(|&x| scoring.place(x as u32)));
    let (truths, calls) = (places(sample.outcome), places(sample.prediction()));
    Box::new(ByLane(move |donors: &[u32]| {
        let (mut classes, mut total, mut cost) = (vec![[0.0; 3]; scoring.n_classes()], 0.0, 0.0);
        for (row, (&call, &donor)) in calls.iter().zip(donors).enumerate() {
            let (truth, weight) = (truths[donor as usize], carried.weight(row, donor as usize));
            classes[truth][usize::from(truth != call)] += weight;
            classes[call][2] += weight * f64::from(truth != call);
            total += weight;
            cost += weight * scoring.cost(truth, call);
        }
        scoring.score(classes.iter().copied(), total, cost)
    }))
}

/// Any pass for two classes. Each row is stacked as both, and has its donor's weight as one.
pub struct AsBothClasses {
    pass: Box<dyn Prepared>,
    /// By donor, its weight as a negative and as a positive.
    given: Vec<[f64; 2]>,
    staying: Vec<f64>,
}

impl AsBothClasses {
    pub fn new(sample: Sample, kernel: &Kernel, carried: &Carried) -> Self {
        let (n, ones) = (sample.len(), vec![1.0; 2 * sample.len()]);
        let twice = Column::new(sample.prediction().iter().flat_map(|&x| [x, x]).collect());
        let (line, outcome) = (Vec::from_iter(0..2 * n as u32), [0.0, 1.0].repeat(n));
        let sources = Sources { line: &line, n_lines: 2 * n, scale: Some(&ones), slot: None };
        let pass = kernel.prepare(Sample::plain(sources, &outcome, &[&twice]));
        let [moving, staying] =
            [&carried.moving, &carried.staying].map(|x| if x.is_empty() { &ones[..n] } else { x });
        let given =
            |(&y, weight): (&f64, &f64)| [0.0, 1.0].map(|class| weight * f64::from(y == class));
        let given = sample.outcome.iter().zip(moving).map(given).collect();
        Self { pass, given, staying: staying.to_vec() }
    }
}

impl Prepared for AsBothClasses {
    fn evaluate(&self, resamples: Resamples, scratch: &mut [Lanes], out: &mut [Lanes]) {
        let n = self.given.len();
        let (lines, scratch) = scratch.split_at_mut(2 * n);
        for (row, [negative, positive]) in lines.as_chunks_mut().0.iter_mut().enumerate() {
            for l in 0..LANES {
                let given = self.given[resamples.donors[l * n + row] as usize];
                [negative[l], positive[l]] = given.map(|weight| weight * self.staying[row]);
            }
        }
        self.pass.evaluate(Resamples::of(Tile::Wide(lines), resamples.isa), scratch, out);
    }

    fn scratch(&self) -> usize {
        2 * self.given.len() + self.pass.scratch()
    }
}

/// The mean of such passes over the classes, with shares that a shuffle leaves as they are.
pub struct AgainstRest(Vec<(f64, AsBothClasses)>);

impl AgainstRest {
    pub fn new(
        sample: Sample,
        kernel: &Kernel,
        average: Average,
        carried: &Carried,
    ) -> Option<Self> {
        let is_by_weight = average == Average::Weighted;
        if !matches!(average, Average::Macro | Average::Weighted)
            || (is_by_weight && carried.staying.iter().any(|&x| x != 1.0))
        {
            return None;
        }
        let of_class = |class: usize| {
            let (outcome, predictions) =
                (Vec::from_iter(is_class(sample, None, class)), &sample.predictions[class..=class]);
            let pass = AsBothClasses::new(
                Sample { outcome: &outcome, predictions, ..sample },
                kernel,
                carried,
            );
            let size: f64 = pass.given.iter().map(|[_, positive]| positive).sum();
            (size > 0.0).then_some((if is_by_weight { size } else { 1.0 }, pass))
        };
        Some(Self((0..sample.predictions.len()).filter_map(of_class).collect()))
    }
}

impl Prepared for AgainstRest {
    fn evaluate(&self, resamples: Resamples, scratch: &mut [Lanes], out: &mut [Lanes]) {
        let (mut sum, total) = (Lanes::ZERO, self.0.iter().map(|(share, _)| share).sum::<f64>());
        for (share, pass) in &self.0 {
            pass.evaluate(resamples, scratch, out);
            sum.add(|l| share * out[0][l]);
        }
        out[0] = Lanes::from_fn(|l| sum[l] / total);
    }

    fn scratch(&self) -> usize {
        self.0.iter().map(|(_, pass)| pass.scratch()).max().unwrap_or(0)
    }
}
