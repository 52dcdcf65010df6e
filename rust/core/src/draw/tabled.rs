//! Multinomial counts for many lines of middling frequency, at a few table lookups each.
//!
//! As for units, Poisson counts are multinomial given their total, and stay so while uniform draws
//! are added, or drawn items removed, until that total is right. A Poisson count of any mean is the
//! sum of two with tabled means.

use super::poisson::probabilities;
use crate::random::{Key, Stream, Streams, Uniform};
use crate::{LANES, Lanes};
use fearless_simd::Simd;
use std::sync::OnceLock;

/// The tabled means are those below this, and its multiples.
const BASE: usize = 64;
const N_MULTIPLES: usize = 128;
/// The most copies that a line may have. It must have at least `BASE`.
pub const MOST_COPIES: f64 = (BASE * N_MULTIPLES - 1) as f64;

static LAWS: [OnceLock<Law>; BASE + N_MULTIPLES] = [const { OnceLock::new() }; BASE + N_MULTIPLES];

pub struct Tabled {
    /// By line, its copies, and where those end among all.
    copies: Vec<f64>,
    ends: Vec<u32>,
    /// For each run of `BASE` copies, the line of its first.
    guide: Vec<u16>,
}

/// Random streams, and the counts, which in 16 bits stay in a near cache.
pub struct Dealer<S: Simd> {
    streams: Streams<S>,
    spare: Stream,
    counts: Vec<Lanes<u16>>,
}

impl Tabled {
    /// None if mending the total would take longer than a binomial count for each line.
    pub fn new(copies: Vec<f64>) -> Option<Self> {
        let (mut ends, mut guide, mut end) = (Vec::new(), Vec::new(), 0);
        for (line, &own) in copies.iter().enumerate() {
            end += own as u32;
            ends.push(end);
            guide.resize((end as usize).div_ceil(BASE), line.try_into().ok()?);
        }
        (f64::from(end).sqrt() <= 4.0 * copies.len() as f64).then_some(Self { copies, ends, guide })
    }
}

impl<S: Simd> Dealer<S> {
    #[inline(always)]
    pub fn new(simd: S, key: &mut Key) -> Self {
        let (streams, spare) = (Streams::new(simd, key), Stream::new(key));
        Self { streams, spare, counts: Vec::new() }
    }

    /// By line, with these totals.
    #[inline(always)]
    pub fn counts(&mut self, lines: &Tabled, wanted: &Lanes) -> &[Lanes<u16>] {
        let (mut totals, mut most_per_copy) = (Lanes::<u32>::zero(), Lanes::ZERO);
        self.counts.clear();
        for &copies in &lines.copies {
            let [many, few] = Law::parts_of(copies as usize);
            let first = self.streams.wide_words::<LANES>();
            let second = self.streams.wide_words::<LANES>();
            let counts = Lanes::from_fn(|l| many.count(first[l]) + few.count(second[l]));
            // Rounded up, so that the largest is a bound.
            let per_copy = (1.0 / copies).next_up().next_up();
            for l in 0..LANES {
                let own = f64::from(counts[l]) * per_copy;
                most_per_copy[l] = if own > most_per_copy[l] { own } else { most_per_copy[l] };
            }
            totals.add(|l| counts[l].into());
            self.counts.push(counts);
        }
        for l in 0..LANES {
            self.add(lines, l, (wanted[l] as u32).saturating_sub(totals[l]) as usize);
            self.remove(lines, l, totals[l].saturating_sub(wanted[l] as u32), most_per_copy[l]);
        }
        &self.counts
    }

    #[inline(always)]
    fn add(&mut self, lines: &Tabled, lane: usize, lacking: usize) {
        for done in (0..lacking).step_by(LANES) {
            let (drawn, counts) = (self.any_lines(lines), &mut self.counts[..]);
            for &line in drawn.iter().take(lacking - done) {
                counts[line as usize][lane] += 1;
            }
        }
    }

    /// Tries lines by their copies, and keeps those tries by the line's draws per copy.
    #[inline(always)]
    fn remove(&mut self, lines: &Tabled, lane: usize, mut excess: u32, most_per_copy: f64) {
        while excess > 0 {
            let (tried, levels) = (self.any_lines(lines), self.streams.uniforms::<LANES>());
            let counts = &mut self.counts[..];
            for (&line, level) in tried.iter().zip(levels) {
                let count = &mut counts[line as usize][lane];
                let bar = level * most_per_copy * lines.copies[line as usize];
                let is_hit = (bar < f64::from(*count)) & (excess > 0);
                *count -= u16::from(is_hit);
                excess -= u32::from(is_hit);
            }
        }
    }

    /// Each with a chance in proportion to its copies.
    #[inline(always)]
    fn any_lines(&mut self, lines: &Tabled) -> Lanes<u32> {
        let all = Uniform(lines.ends[lines.ends.len() - 1]);
        let copies = self.streams.below(all, &mut self.spare);
        let first = Lanes::from_fn(|l| u32::from(lines.guide[copies[l] as usize / BASE]));
        Lanes::from_fn(|l| first[l] + u32::from(copies[l] >= lines.ends[first[l] as usize]))
    }
}

/// A Poisson law as Walker's alias table. What it leaves out has a chance below 10⁻¹⁸.
struct Law {
    lowest: u16,
    /// The chance of a slot's own count as a fraction, with the other count in its last 16 bits.
    slots: Vec<u64>,
}

impl Law {
    #[inline(always)]
    fn parts_of(mean: usize) -> [&'static Self; 2] {
        let of = |at: usize, mean: usize| LAWS[at].get_or_init(|| Self::new(mean as f64));
        [of(BASE + mean / BASE, mean / BASE * BASE), of(mean % BASE, mean % BASE)]
    }

    fn new(mean: f64) -> Self {
        let reach = 9.0 * mean.sqrt();
        let (lowest, highest) = ((mean - reach) as usize, (mean + reach) as usize + 16);
        let mut shares = probabilities(mean, highest).split_off(lowest);
        let even = shares.iter().sum::<f64>() / shares.len() as f64;
        shares.iter_mut().for_each(|share| *share /= even);

        let mut slots = Vec::from_iter(0..shares.len() as u64);
        let (mut under, mut over): (Vec<_>, Vec<_>) =
            (0..shares.len()).partition(|&at| shares[at] < 1.0);
        while let Some((short, &donor)) = under.pop().zip(over.last()) {
            slots[short] = ((shares[short] * 2f64.powi(48)) as u64) << 16 | donor as u64;
            shares[donor] -= 1.0 - shares[short];
            under.extend(over.pop_if(|_| shares[donor] < 1.0));
        }
        Self { lowest: lowest as u16, slots }
    }

    #[inline(always)]
    fn count(&self, word: u64) -> u16 {
        let product = u128::from(word) * self.slots.len() as u128;
        let (at, fraction) = ((product >> 64) as usize, product as u64);
        let slot = self.slots[at];
        self.lowest + std::hint::select_unpredictable(fraction < slot, at as u16, slot as u16)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_table_holds_poissons_law() {
        for mean in (1..BASE).chain((1..N_MULTIPLES).map(|multiple| multiple * BASE)) {
            let (Law { lowest, slots }, mean) = (Law::new(mean as f64), mean as f64);
            let mut chances = vec![0.0; slots.len()];
            for (at, &slot) in slots.iter().enumerate() {
                let own = slot as f64 / 2f64.powi(64);
                chances[at] += own / slots.len() as f64;
                chances[slot as u16 as usize] += (1.0 - own) / slots.len() as f64;
            }
            for (chance, count) in chances.into_iter().zip((lowest..).map(f64::from)) {
                let exact = libm::exp(count * libm::log(mean) - mean - libm::lgamma(count + 1.0));
                assert!((chance - exact).abs() < 1e-10 * exact + 1e-15, "{count} of {mean}");
            }
        }
    }
}
