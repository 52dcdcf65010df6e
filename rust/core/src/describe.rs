//! Summaries of sorted replicates. The undefined ones come last, and are left out.

use crate::lanes::Lanes;
use crate::{Isa, LANES};

/// The count; and of the finite values the mean, standard deviation (with n − 1) and skewness, in a
/// fixed order of summation.
pub fn moments(sorted: &[f64]) -> [f64; 4] {
    let all = defined(sorted);
    let values = &all[all.partition_point(|&x| x == f64::NEG_INFINITY)..];
    let values = &values[..values.partition_point(|x| x.is_finite())];
    let (Some(first), Some(last)) = (values.first(), values.last()) else {
        return [all.len() as f64, f64::NAN, f64::NAN, f64::NAN];
    };
    // About the median and in units of the range, powers neither cancel nor overflow.
    let (n, centre, unit) =
        (values.len() as f64, values[values.len() / 2], (last - first).max(f64::MIN_POSITIVE));
    let mut sums = [[0.0; 4]; 3];
    let mut add = |values: &[f64]| {
        for (k, x) in values.iter().enumerate() {
            let d = (x - centre) * (1.0 / unit);
            sums[0][k] += d;
            sums[1][k] += d * d;
            sums[2][k] += d * d * d;
        }
    };
    let (quartets, rest) = values.as_chunks::<4>();
    quartets.iter().for_each(|quartet| add(quartet));
    add(rest);
    let [mean, square, cube] = sums.map(|sum| sum.iter().sum::<f64>() / n);
    let variance = square - mean * mean;
    let third = cube - 3.0 * mean * variance - mean * mean * mean;
    let skewness = if variance > 0.0 { third / (variance * variance.sqrt()) } else { 0.0 };
    [all.len() as f64, centre + unit * mean, unit * (variance * n / (n - 1.0)).sqrt(), skewness]
}

/// The Monte Carlo errors of the quantiles at two shares, the share of values at either bound, and
/// how many are far out.
pub fn shape(sorted: &[f64], shares: [f64; 2], [lowest, highest]: [f64; 2]) -> [f64; 4] {
    /// Tukey's "far out", in interquartile ranges beyond a quartile.
    const FAR_OUT: f64 = 3.0;
    let count = defined(sorted).len() as f64;
    // Half the gap between a quantile's neighbours at one binomial SD on each side.
    let [low_error, high_error] = shares.map(|share| {
        let jitter = (share * (1.0 - share) / count).sqrt();
        (quantile(sorted, share + jitter) - quantile(sorted, share - jitter)) / 2.0
    });
    let [below_top, above_bottom] = outside(sorted, highest, lowest);
    let [first, third] = [0.25, 0.75].map(|share| quantile(sorted, share));
    let reach = FAR_OUT * (third - first);
    let [below, above] = outside(sorted, first - reach, third + reach);
    [low_error, high_error, 2.0 - (below_top + above_bottom) / count, below + above]
}

/// Pearson's correlation of two unsorted rows, over the places at which both are finite.
pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let mut sums = products(a, b);
    if !sums.iter().all(|sum| sum.is_finite()) {
        let finite = a.iter().zip(b).filter(|(x, y)| x.is_finite() && y.is_finite());
        let (a, b): (Vec<f64>, Vec<f64>) = finite.unzip();
        sums = products(&a, &b);
    }
    let [n, x, y, xx, yy, xy] = sums;
    ((xy - x * y / n) / (xx - x * x / n).sqrt() / (yy - y * y / n).sqrt()).clamp(-1.0, 1.0)
}

/// The sums of 1, x, y, x², y² and xy, about the first pair so that squares do not cancel.
fn products(a: &[f64], b: &[f64]) -> [f64; 6] {
    let Some((&from_a, &from_b)) = a.first().zip(b.first()) else { return [0.0; 6] };
    let [mut x, mut y, mut xx, mut yy, mut xy] = [Lanes::ZERO; 5];
    Isa::best().vectorize(
        #[inline(always)]
        || {
            for (a, b) in a.chunks(LANES).zip(b.chunks(LANES)) {
                for l in 0..LANES.min(a.len()).min(b.len()) {
                    let (a, b) = (a[l] - from_a, b[l] - from_b);
                    x[l] += a;
                    y[l] += b;
                    xx[l] += a * a;
                    yy[l] += b * b;
                    xy[l] += a * b;
                }
            }
        },
    );
    let [x, y, xx, yy, xy] = [x, y, xx, yy, xy].map(|sums| sums.iter().sum());
    [a.len() as f64, x, y, xx, yy, xy]
}

/// Lowers each replicate's `depths` to its midrank among these values, from the nearer end and as
/// a share. Depths of `most` or more are of no interest.
pub fn lower_depths(values: &[f64], sorted: &[f64], most: f64, depths: &mut [f64]) {
    let [low, high] = [most, 1.0 - most].map(|share| quantile(sorted, share));
    let count = defined(sorted).len() as f64;
    for (&x, depth) in values.iter().zip(depths).filter(|&(&x, _)| x <= low || x >= high) {
        let [below, above] = outside(sorted, x, x);
        *depth = depth.min((count - (below - above).abs()) / (2.0 * count));
    }
}

/// NumPy's linear quantile, to the bit. Any share of an infinite value is that value.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let values = defined(sorted);
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let place = share.clamp(0.0, 1.0) * last as f64;
    let (below, above) = (values[place as usize], values[last.min(place as usize + 1)]);
    let (into, gap) = (place - place.floor(), above - below);
    if !gap.is_finite() {
        return if into == 0.0 || below.is_infinite() { below } else { above };
    }
    if into < 0.5 { below + gap * into } else { above - gap * (1.0 - into) }
}

/// How many values lie below `low`, and how many above `high`.
pub fn outside(sorted: &[f64], low: f64, high: f64) -> [f64; 2] {
    let values = defined(sorted);
    let above = values.len() - values.partition_point(|&x| x <= high);
    [values.partition_point(|&x| x < low) as f64, above as f64]
}

pub(crate) fn defined(sorted: &[f64]) -> &[f64] {
    &sorted[..sorted.partition_point(|x| !x.is_nan())]
}
