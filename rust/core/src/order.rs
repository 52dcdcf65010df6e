//! Sorting scores, once for all the metrics that need it.

use std::sync::OnceLock;

/// One column of numbers, with its sort order made on first use.
pub struct Column {
    pub values: Vec<f64>,
    order: OnceLock<Vec<u32>>,
}

impl Column {
    pub fn new(values: Vec<f64>) -> Self {
        Self { values, order: OnceLock::new() }
    }

    /// Rows from the lowest value to the highest; ties stay in row order.
    pub fn order(&self) -> &[u32] {
        self.order.get_or_init(|| {
            let mut keyed: Vec<(u64, u32)> = self.values.iter().map(|&x| key(x)).zip(0..).collect();
            keyed.sort_unstable_by_key(|&(key, _)| key);
            let mut order = Vec::with_capacity(keyed.len());
            for tied in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
                tied.sort_unstable_by_key(|&(_, row)| row);
                order.extend(tied.iter().map(|&(_, row)| row));
            }
            order
        })
    }

    /// The rows of each distinct value, lowest first. Only equal values tie: there is no tolerance.
    pub fn levels(&self) -> impl DoubleEndedIterator<Item = &[u32]> {
        self.order().chunk_by(|&a, &b| self.values[a as usize] == self.values[b as usize])
    }
}

/// An integer that sorts as `x` does, with −0 equal to 0.
fn key(x: f64) -> u64 {
    let bits = (x + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

/// For each row, the rows of its group that lie below it plus half of those tied with it (itself
/// included); and the same count over `marked` rows alone. Group `g` is rows `ends[g-1]..ends[g]`.
pub fn midranks(values: &[f64], marked: &[bool], ends: &[usize]) -> [Vec<f64>; 2] {
    let (mut all, mut among_marked) = (vec![0.0; values.len()], vec![0.0; values.len()]);
    let mut start = 0;
    for &end in ends {
        let (mut below, mut marked_below) = (0.0, 0.0);
        for level in Column::new(values[start..end].to_vec()).levels() {
            let rows = level.iter().map(|&row| start + row as usize);
            let (tied, marked_tied) =
                (level.len() as f64, rows.clone().filter(|&row| marked[row]).count() as f64);
            for row in rows {
                all[row] = below + tied / 2.0;
                among_marked[row] = marked_below + marked_tied / 2.0;
            }
            below += tied;
            marked_below += marked_tied;
        }
        start = end;
    }
    [all, among_marked]
}
