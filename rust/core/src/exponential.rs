//! Exponentials from arithmetic alone, so that they vectorise and have the same bits everywhere.

#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let (above, below) = as_ratio(x);
    above / below
}

/// 1/(1 + e⁻ˣ).
#[inline(always)]
pub fn logistic(x: f64) -> f64 {
    let (above, below) = as_ratio(-x);
    below / (below + above)
}

#[inline(always)]
fn as_ratio(x: f64) -> (f64, f64) {
    // Adding this rounds to an integer and leaves it in the low bits, biased as an exponent.
    const ROUND: f64 = 1.5 * (1u64 << 52) as f64 + 1023.0;
    let x = x.clamp(-690.0, 690.0);
    let shifted = x * std::f64::consts::LOG2_E + ROUND;
    let power_of_two = f64::from_bits(shifted.to_bits() << 52);
    let r = x - (shifted - ROUND) * std::f64::consts::LN_2;
    // The Padé approximant of degree 5: e^r is (even + odd)/(even − odd), to 1e-15.
    let square = r * r;
    let even = 30240.0 + square * (3360.0 + square * 30.0);
    let odd = r * (15120.0 + square * (420.0 + square));
    (power_of_two * (even + odd), even - odd)
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_are_accurate_in_both_tails() {
        for step in -4000..4000 {
            let x = f64::from(step) * 0.0173;
            assert!((super::logistic(x) * (1.0 + (-x).exp()) - 1.0).abs() < 2e-14, "{x}");
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 2e-14, "{x}");
        }
    }
}
