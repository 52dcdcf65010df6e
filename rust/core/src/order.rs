//! Sorting scores, once for all the metrics that need it.

use std::sync::OnceLock;

/// One column of numbers, sorted on first use.
pub struct Column {
    pub values: Vec<f64>,
    sorted: OnceLock<Sorted>,
}

struct Sorted {
    rows: Vec<u32>,
    /// Where each distinct value starts among `rows`, and then their end.
    starts: Vec<u32>,
}

impl Column {
    pub fn new(values: Vec<f64>) -> Self {
        Self { values, sorted: OnceLock::new() }
    }

    /// Rows from the lowest value to the highest; ties stay in row order.
    pub fn order(&self) -> &[u32] {
        &self.sorted().rows
    }

    /// The rows of each distinct value, lowest first. Only equal values tie: there is no tolerance.
    pub fn levels(&self) -> impl DoubleEndedIterator<Item = &[u32]> {
        let Sorted { rows, starts } = self.sorted();
        starts.windows(2).map(|ends| &rows[ends[0] as usize..ends[1] as usize])
    }

    /// For each row, the rows that lie below it plus half of those tied with it, itself included.
    pub fn midranks(&self) -> Vec<f64> {
        self.midranks_by(|_| 1.0)
    }

    /// The same, with each row counted by a weight.
    pub fn midranks_by(&self, weight: impl Fn(usize) -> f64) -> Vec<f64> {
        let (mut ranks, mut below) = (vec![0.0; self.values.len()], 0.0);
        for rows in self.levels() {
            let tied: f64 = rows.iter().map(|&row| weight(row as usize)).sum();
            rows.iter().for_each(|&row| ranks[row as usize] = below + tied / 2.0);
            below += tied;
        }
        ranks
    }

    /// Sorts single words, each a key whose low bits give way to the row number. Only the rows that
    /// those leave tied need a second look.
    fn sorted(&self) -> &Sorted {
        self.sorted.get_or_init(|| {
            let low = self.values.len().next_power_of_two() as u64 - 1;
            let mut words: Vec<u64> =
                self.values.iter().zip(0..).map(|(&x, row)| key(x) & !low | row).collect();
            words.sort_unstable();
            let mut starts = Vec::with_capacity(words.len() + 1);
            let mut start = 0;
            for close in words.chunk_by_mut(|a, b| a & !low == b & !low) {
                starts.push(start);
                if close.len() > 1 {
                    let shift = low.count_ones();
                    close.iter_mut().for_each(|word| {
                        *word =
                            (key(self.values[(*word & low) as usize]) & low) << shift | *word & low
                    });
                    close.sort_unstable();
                    let differs = |&at: &usize| close[at] >> shift != close[at - 1] >> shift;
                    starts.extend((1..close.len()).filter(differs).map(|at| start + at as u32));
                }
                start += close.len() as u32;
            }
            starts.push(start);
            Sorted { rows: words.iter().map(|word| (word & low) as u32).collect(), starts }
        })
    }
}

/// An integer that sorts as `x` does, with −0 equal to 0.
pub fn key(x: f64) -> u64 {
    let bits = (x + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}
