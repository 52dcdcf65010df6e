//! The paired swap: a unit has two lines, for its predictions as they are and exchanged.

use super::{Context, set_sides};
use crate::LANES;
use crate::design::Design;
use crate::random::{Key, Purpose, Streams};
use crate::tile::Line;
use bytemuck::cast;
use fearless_simd::{dispatch, prelude::*};

pub struct Swap {
    /// The units that a swap changes, if they are few enough to try every arrangement.
    enumerated: Option<Vec<u32>>,
}

impl Swap {
    pub fn new(design: &Design, differs: &[bool], n_resamples: usize) -> Self {
        let mut changes = vec![false; design.n_units()];
        for (&unit, &differs) in design.unit.iter().zip(differs) {
            changes[unit as usize] |= differs;
        }
        let most = n_resamples.max(1).ilog2() as usize;
        let units: Vec<u32> = (0..)
            .zip(changes)
            .filter_map(|(unit, changes)| changes.then_some(unit))
            .take(most + 1)
            .collect();
        Self { enumerated: (units.len() <= most).then_some(units) }
    }

    pub fn n_arrangements(&self) -> Option<usize> {
        self.enumerated.as_ref().map(|units| 1 << units.len())
    }

    pub fn fill(&self, context: Context, sides: &mut [[Line; 2]]) {
        let Context { isa, seed, number, .. } = context;
        let Some(units) = &self.enumerated else {
            let mut key = Key::new(seed, Purpose::Swap, number);
            return dispatch!(isa.0, simd => toss(simd, &mut key, sides));
        };
        sides.fill(set_sides(Line::zero()));
        for (bit, &unit) in units.iter().enumerate() {
            sides[unit as usize] =
                set_sides(Line::from_fn(|l| ((number * LANES + l) >> bit & 1) as u8));
        }
    }
}

#[inline(always)]
fn toss<S: Simd>(simd: S, key: &mut Key, sides: &mut [[Line; 2]]) {
    let mut streams = Streams::new(simd, key);
    for units in sides.chunks_mut(8) {
        let mut bits = streams.bytes();
        for unit in units {
            *unit = set_sides(cast((bits & 1).to_array()));
            bits >>= 1;
        }
    }
}
