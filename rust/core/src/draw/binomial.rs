//! Exact binomial and hypergeometric counts for every lane, at a cost that does not grow with them.
//!
//! Large means take Hörmann's transformed rejection (1993), whose first try mostly succeeds and
//! runs in all lanes at once. `libm` gives the same bits on every platform.

use crate::random::{Key, Stream, Streams};
use crate::{LANES, Lanes};
use fearless_simd::Simd;
use libm::{exp, lgamma, log, log1p};
use std::array::from_fn;
use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

/// From this mean on the rejection method holds.
const LARGE_MEAN: f64 = 10.0;
/// So few items are quicker to move one by one.
const FEW: f64 = 24.0;
/// About so many lanes need a second look.
const BATCH: usize = 16;
/// A bound on the error of `rough_log`.
const ROUGHNESS: f64 = 1e-7;

pub struct Counter<S: Simd> {
    streams: Streams<S>,
    spare: Stream,
}

impl<S: Simd> Counter<S> {
    #[inline(always)]
    pub fn new(simd: S, key: &mut Key) -> Self {
        Self { streams: Streams::new(simd, key), spare: Stream::new(key) }
    }

    /// The successes in `trials`, each with that `chance`.
    #[inline(always)]
    pub fn binomial(&mut self, trials: &Lanes, chance: &Lanes) -> Lanes {
        let rarer = Lanes::from_fn(|l| chance[l].min(1.0 - chance[l]));
        let (mut u, mut v) = (self.streams.uniforms::<LANES>(), self.streams.uniforms::<LANES>());
        let (mut counts, mut small, mut open) = (Lanes::ZERO, 0u64, 0u64);
        for l in 0..LANES {
            let law = Law::new(trials[l], rarer[l]);
            counts[l] = law.propose(u[l]);
            small |= u64::from(!law.is_large()) << l;
            open |= u64::from(law.is_large() & !law.is_surely_accepted(u[l], v[l])) << l;
        }
        while small != 0 {
            let l = take_lane(&mut small);
            counts[l] = Law::new(trials[l], rarer[l]).invert(u[l]);
        }
        while open != 0 {
            // The lanes that are still open, side by side.
            let len = BATCH.min(open.count_ones() as usize);
            let lanes: [usize; BATCH] = from_fn(|_| take_lane(&mut open));
            let [n, p, own_u, own_v] =
                [&trials.0, &rarer.0, &u, &v].map(|all| lanes.map(|l| all[l]));
            let (mut proposed, mut verdicts) = ([0.0; BATCH], [0.0; BATCH]);
            for k in 0..BATCH {
                let law = Law::new(n[k], p[k]);
                proposed[k] = law.propose(own_u[k]);
                verdicts[k] = law.verdict(proposed[k], own_u[k], own_v[k]);
            }
            let next = [self.streams.uniforms::<BATCH>(), self.streams.uniforms::<BATCH>()];
            for (k, &l) in lanes[..len].iter().enumerate() {
                let mut is_accepted = verdicts[k] > 0.0;
                if verdicts[k] == 0.0 {
                    is_accepted = Law::new(n[k], p[k]).accepts(proposed[k], own_u[k], own_v[k]);
                }
                (counts[l], u[l], v[l]) = (proposed[k], next[0][k], next[1][k]);
                open |= u64::from(!is_accepted) << l;
            }
        }
        Lanes::from_fn(|l| if rarer[l] < chance[l] { trials[l] - counts[l] } else { counts[l] })
    }

    /// The marked items among `wanted` that are taken without replacement.
    ///
    /// Each round takes, or puts back, every item with the chance that would make the total right
    /// on average. All items are treated alike, so all sets of the final size are as likely.
    #[inline(always)]
    pub fn hypergeometric(&mut self, marked: &Lanes, unmarked: &Lanes, wanted: &Lanes) -> Lanes {
        let (all, mut taken) = ([marked, unmarked], [Lanes::ZERO; 2]);
        loop {
            let lacking = Lanes::from_fn(|l| wanted[l] - taken[0][l] - taken[1][l]);
            let movable = [0, 1].map(|side| {
                let left = |l: usize| all[side][l] - taken[side][l];
                Lanes::from_fn(|l| if lacking[l] > 0.0 { left(l) } else { taken[side][l] })
            });
            if lacking.iter().all(|lacking| lacking.abs() <= FEW) {
                for l in 0..LANES {
                    let moved = self.one_by_one([movable[0][l], movable[1][l]], lacking[l].abs());
                    taken[0][l] += moved.copysign(lacking[l]);
                }
                return taken[0];
            }
            let size = |l: usize| (movable[0][l] + movable[1][l]).max(1.0);
            let chance = Lanes::from_fn(|l| lacking[l].abs() / size(l));
            for side in 0..2 {
                let moved = self.binomial(&movable[side], &chance);
                taken[side].add(|l| moved[l].copysign(lacking[l]));
            }
        }
    }

    fn one_by_one(&mut self, [marked, unmarked]: [f64; 2], wanted: f64) -> f64 {
        (0..wanted as u32).fold(0.0, |found, done| {
            let left = marked + unmarked - f64::from(done);
            found + f64::from(self.spare.uniform() * left < marked - found)
        })
    }
}

/// A binomial law with a chance of at most one half, in Hörmann's notation.
struct Law {
    n: f64,
    p: f64,
    sd: f64,
    a: f64,
    b: f64,
}

impl Law {
    #[inline(always)]
    fn new(n: f64, p: f64) -> Self {
        let sd = (n * p * (1.0 - p)).sqrt();
        let b = 1.15 + 2.53 * sd;
        Self { n, p, sd, a: -0.0873 + 0.0248 * b + 0.01 * p, b }
    }

    #[inline(always)]
    fn is_large(&self) -> bool {
        self.n * self.p >= LARGE_MEAN
    }

    #[inline(always)]
    fn propose(&self, u: f64) -> f64 {
        let from_edge = u.min(1.0 - u);
        ((2.0 * self.a / from_edge + self.b) * (u - 0.5) + self.n * self.p + 0.5).floor()
    }

    #[inline(always)]
    fn is_surely_accepted(&self, u: f64, v: f64) -> bool {
        (u.min(1.0 - u) >= 0.07) & (v * self.b <= 0.92 * self.b - 4.2)
    }

    /// The hat's height at a try, as a share of the law's at its mode.
    #[inline(always)]
    fn height(&self, u: f64, v: f64) -> f64 {
        let squared = u.min(1.0 - u) * u.min(1.0 - u);
        v * (2.83 * self.b + 5.1) * self.sd * squared / (self.b * (self.a + self.b * squared))
    }

    #[inline(always)]
    fn mode(&self) -> f64 {
        ((self.n + 1.0) * self.p).floor()
    }

    /// 1 to accept and −1 to reject, by the normal curve; 0 within that curve's known error.
    #[inline(always)]
    fn verdict(&self, count: f64, u: f64, v: f64) -> f64 {
        let (variance, distance) = (self.sd * self.sd, (count - self.mode()).abs());
        let (precision, cubic) =
            (1.0 / variance, (distance * (1.0 / 3.0) + 0.625) * distance + 1.0 / 6.0);
        let error = distance * precision * (cubic * precision + 0.5) + ROUGHNESS;
        let room = -0.5 * distance * distance * precision - rough_log(self.height(u, v));
        let is_clear = (distance < variance / 2.0 - 1.0) & (room.abs() > error);
        let by_curve = if is_clear { 1f64.copysign(room) } else { 0.0 };
        let if_possible = if self.is_surely_accepted(u, v) { 1.0 } else { by_curve };
        if (0.0 <= count) & (count <= self.n) { if_possible } else { -1.0 }
    }

    #[inline(never)]
    fn accepts(&self, count: f64, u: f64, v: f64) -> bool {
        let (n, p, mode) = (self.n, self.p, self.mode());
        let (step, height) = (count - mode, log(self.height(u, v)));
        let odds = log(p * (n - mode + 1.0) / ((1.0 - p) * (mode + 1.0)));
        height <= step * odds - curvature(mode, step) - curvature(n - mode, -step)
    }

    fn invert(&self, mut u: f64) -> f64 {
        let (mut count, mut chance) = (0.0, exp(self.n * log1p(-self.p)));
        while u > chance && count < self.n && chance > 0.0 {
            u -= chance;
            count += 1.0;
            chance *= (self.n - count + 1.0) / count * self.p / (1.0 - self.p);
        }
        count
    }
}

/// Removes the first lane from a set. An empty one gives lane 0.
#[inline(always)]
fn take_lane(set: &mut u64) -> usize {
    let lane = set.trailing_zeros() as usize % LANES;
    *set &= set.wrapping_sub(1);
    lane
}

/// A logarithm that vectorises, from the series of artanh about the nearest power of two.
#[inline(always)]
fn rough_log(x: f64) -> f64 {
    let power = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i64 >> 52;
    let rest = f64::from_bits(x.to_bits().wrapping_sub((power << 52) as u64));
    let s = (rest - 1.0) / (rest + 1.0);
    let series = 2.0 + s * s * (2.0 / 3.0 + s * s * (0.4 + s * s * (2.0 / 7.0)));
    f64::from(power as i32) * LN_2 + s * series
}

/// ln (from + step)! − ln from! − step · (ln(from + 1) − 1), without cancellation.
fn curvature(from: f64, step: f64) -> f64 {
    let to = from + step;
    (to + 0.5) * log1p(step / (from + 1.0)) + stirling_error(to) - stirling_error(from)
}

fn stirling_error(count: f64) -> f64 {
    let x = count + 1.0;
    if x < 64.0 {
        return lgamma(x) - (x - 0.5) * log(x) + x - 0.5 * log(std::f64::consts::TAU);
    }
    (1.0 / 12.0 - (1.0 / 360.0 - 1.0 / 1260.0 / (x * x)) / (x * x)) / x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rough_logarithm_is_within_its_bound() {
        for x in (-40_000..2_000).map(|step| exp(f64::from(step) / 317.0)) {
            assert!((rough_log(x) - log(x)).abs() < ROUGHNESS / 2.0, "{x}");
        }
    }
}
