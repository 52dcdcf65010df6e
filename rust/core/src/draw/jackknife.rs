//! The jackknife: ones, with one unit left out in each lane, or one random set of units.

use crate::LANES;
use crate::design::Design;
use crate::random::{Key, Purpose, Stream};
use crate::tile::Line;

pub struct Jackknife {
    set_of_unit: Vec<u16>,
    /// The stratum within which each set's value is to be centred.
    pub stratum_of_set: Vec<u32>,
}

impl Jackknife {
    pub fn new(design: &Design, seed: u64, most_sets: usize) -> Self {
        let set_size = design.n_units().div_ceil(most_sets);
        // Strata too small for two sets are pooled, or their number would make the work quadratic.
        let (own, pooled): (Vec<_>, Vec<_>) = design
            .strata
            .iter()
            .cloned()
            .partition(|stratum| set_size == 1 || stratum.len() >= 2 * set_size);
        let pools =
            own.into_iter().map(Vec::from_iter).chain([pooled.into_iter().flatten().collect()]);

        let mut stream = Stream::new(&mut Key::new(seed, Purpose::Jackknife, 0));
        let mut jackknife =
            Self { set_of_unit: vec![u16::MAX; design.n_units()], stratum_of_set: Vec::new() };
        for (mut units, stratum) in pools.zip(0..) {
            if set_size > 1 {
                stream.shuffle(&mut units);
            }
            // Sets are of one size, so that their values are alike; the odd units stay in.
            for set in units.chunks_exact(set_size) {
                let number = jackknife.stratum_of_set.len() as u16;
                set.iter().for_each(|&unit| jackknife.set_of_unit[unit] = number);
                jackknife.stratum_of_set.push(stratum);
            }
        }
        jackknife
    }

    pub fn fill(&self, number: usize, tile: &mut [Line]) {
        for (line, &set) in tile.iter_mut().zip(&self.set_of_unit) {
            *line = Line::splat(1);
            if usize::from(set) / LANES == number {
                line[usize::from(set) % LANES] = 0;
            }
        }
    }
}
