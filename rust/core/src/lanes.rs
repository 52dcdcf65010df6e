//! One number for each of the 64 resamples of a tile.

use bytemuck::{Pod, Zeroable};
use std::ops::{Add, AddAssign, Deref, DerefMut};

pub const LANES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
pub struct Lanes<T = f64>(pub [T; LANES]);

/// What a pass adds up: narrow integers for plain counts, or floats for any weights.
pub trait Number: Pod + Add<Output = Self> + AddAssign {
    /// Sums below this are exact; past it, integers wrap around.
    const LIMIT: f64;

    fn float(self) -> f64;

    /// `self + a * b`, not fused.
    fn plus_product(self, a: Self, b: Self) -> Self;
}

macro_rules! integer_number {
    ($($integer:ty),*) => {$(
        impl Number for $integer {
            const LIMIT: f64 = <$integer>::MAX as f64;

            #[inline(always)]
            fn float(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn plus_product(self, a: Self, b: Self) -> Self {
                self.wrapping_add(a.wrapping_mul(b))
            }
        }
    )*};
}
integer_number!(u16, u32);

impl Number for f64 {
    const LIMIT: f64 = f64::INFINITY;

    #[inline(always)]
    fn float(self) -> f64 {
        self
    }

    #[inline(always)]
    fn plus_product(self, a: Self, b: Self) -> Self {
        self + a * b
    }
}

impl Lanes {
    pub const ZERO: Self = Self([0.0; LANES]);
}

impl<T: Pod> Lanes<T> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self::zeroed()
    }

    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> T) -> Self {
        let mut lanes = Self::zeroed();
        for l in 0..LANES {
            lanes[l] = value(l);
        }
        lanes
    }

    #[inline(always)]
    pub fn add(&mut self, term: impl Fn(usize) -> T)
    where
        T: AddAssign,
    {
        for l in 0..LANES {
            self[l] += term(l);
        }
    }
}

/// Whether `test` holds in some lane. It does not stop early, so that it vectorises.
#[inline(always)]
pub fn any_lane(test: impl Fn(usize) -> bool) -> bool {
    let mut found = false;
    for l in 0..LANES {
        found |= test(l);
    }
    found
}

impl<T> Deref for Lanes<T> {
    type Target = [T; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Lanes<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
