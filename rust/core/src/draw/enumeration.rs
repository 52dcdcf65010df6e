//! Every distinct order of items within pools, where items of one kind count as the same.

use std::ops::Range;

pub struct Enumeration {
    /// For each pool with more than one order: its places, its items by kind, and its orders.
    pools: Vec<(Range<usize>, Vec<Vec<u32>>, usize)>,
    pub count: usize,
}

impl Enumeration {
    /// None if there are more orders than `limit`.
    pub fn new(
        items: &[u32],
        pools: &[Range<usize>],
        kind_of_item: &[u32],
        limit: usize,
    ) -> Option<Self> {
        let mut all = Self { pools: Vec::new(), count: 1 };
        for pool in pools {
            let kind = |item: &u32| kind_of_item[*item as usize];
            let mut sorted = items[pool.clone()].to_vec();
            sorted.sort_by_key(kind);
            let kinds = sorted.chunk_by(|a, b| kind(a) == kind(b));
            let count = orders(kinds.clone().map(<[u32]>::len), limit);
            all.count = all.count.saturating_mul(count);
            if all.count > limit {
                return None;
            }
            if count > 1 {
                all.pools.push((pool.clone(), kinds.map(Vec::from).collect(), count));
            }
        }
        Some(all)
    }

    /// Puts the items in order `number`, which is below `count`.
    pub fn arrange(&self, mut number: usize, items: &mut [u32]) {
        for (pool, kinds, count) in &self.pools {
            unrank(kinds, *count, number % count, &mut items[pool.clone()]);
            number /= count;
        }
    }
}

/// The distinct orders of a multiset with these counts, or some number past `limit`.
fn orders(counts: impl Iterator<Item = usize>, limit: usize) -> usize {
    let (mut orders, mut placed) = (1, 0);
    for alike in counts.flat_map(|count| 1..=count) {
        placed += 1;
        orders = orders * placed / alike;
        if orders > limit {
            break;
        }
    }
    orders
}

/// Writes order number `rank` of the `count` distinct ones.
fn unrank(kinds: &[Vec<u32>], mut count: usize, mut rank: usize, out: &mut [u32]) {
    let mut left: Vec<usize> = kinds.iter().map(Vec::len).collect();
    for (place, places_left) in out.iter_mut().zip((1..=left.iter().sum()).rev()) {
        for (units, left) in kinds.iter().zip(&mut left) {
            let starting_so = count * *left / places_left;
            if rank < starting_so {
                *left -= 1;
                (*place, count) = (units[*left], starting_so);
                break;
            }
            rank -= starting_so;
        }
    }
}
