//! Exact binomial and hypergeometric counts for every lane, at a cost that does not grow with them.
//!
//! Large means take Hörmann's transformed rejection (1993), whose first try mostly succeeds and
//! runs in all lanes at once. `libm` gives the same bits on every platform.

use crate::random::{Key, Stream, Streams};
use crate::{LANES, Lanes};
use fearless_simd::Simd;
use libm::{exp, lgamma, log, log1p};

/// From this mean on the rejection method holds.
const LARGE_MEAN: f64 = 10.0;
/// So few items are quicker to move one by one.
const FEW: f64 = 24.0;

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
        let (u, v) = (self.streams.uniforms(), self.streams.uniforms());
        let (mut counts, mut is_settled) = (Lanes::ZERO, [false; LANES]);
        for l in 0..LANES {
            let law = Law::new(trials[l], rarer[l]);
            counts[l] = law.propose(u[l]);
            is_settled[l] = law.is_large() & law.is_surely_accepted(u[l], v[l]);
        }
        let mut unsettled = (0..LANES).fold(0u64, |bits, l| bits | u64::from(!is_settled[l]) << l);
        while unsettled != 0 {
            let l = unsettled.trailing_zeros() as usize;
            unsettled &= unsettled - 1;
            counts[l] = Law::new(trials[l], rarer[l]).draw(u[l], v[l], &mut self.spare);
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

    /// Goes on from a first try.
    #[inline(always)]
    fn draw(&self, mut u: f64, mut v: f64, spare: &mut Stream) -> f64 {
        if !self.is_large() {
            return self.invert(u);
        }
        loop {
            let count = self.propose(u);
            if self.is_surely_accepted(u, v) || self.accepts(count, u.min(1.0 - u), v) {
                return count;
            }
            (u, v) = (spare.uniform(), spare.uniform());
        }
    }

    #[inline(always)]
    fn accepts(&self, count: f64, from_edge: f64, v: f64) -> bool {
        let Self { n, p, sd, a, b } = *self;
        if !(0.0..=n).contains(&count) {
            return false;
        }
        let height = log(v * (2.83 + 5.1 / b) * sd / (a / (from_edge * from_edge) + b));
        let (mode, variance) = (((n + 1.0) * p).floor(), sd * sd);
        let (step, distance) = (count - mode, (count - mode).abs());
        // The normal curve decides, unless the height is within its known error.
        let normal = -distance * distance / (2.0 * variance);
        let cubic = (distance / 3.0 + 0.625) * distance + 1.0 / 6.0;
        let error = distance / variance * (cubic / variance + 0.5);
        if distance < variance / 2.0 - 1.0 && (height - normal).abs() > error {
            return height < normal;
        }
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
