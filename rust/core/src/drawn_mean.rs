//! The mean over things that are drawn whole, such as folds or training runs.

/// One mean in each of several resamples.
pub struct DrawnMean {
    sums: Vec<f64>,
    counts: Vec<f64>,
}

impl DrawnMean {
    pub fn new(n_resamples: usize) -> Self {
        Self { sums: vec![0.0; n_resamples], counts: vec![0.0; n_resamples] }
    }

    /// Adds one thing's values, each as often as it was drawn. Undrawn, it may be undefined.
    #[inline]
    pub fn add(&mut self, values: &[f64], times: &[f64]) {
        let totals = self.sums.iter_mut().zip(&mut self.counts);
        for ((sum, count), (&value, &times)) in totals.zip(values.iter().zip(times)) {
            *sum += if times > 0.0 { times * value } else { 0.0 };
            *count += times;
        }
    }

    pub fn means(&self) -> impl Iterator<Item = f64> {
        self.sums.iter().zip(&self.counts).map(|(sum, count)| sum / count)
    }
}
