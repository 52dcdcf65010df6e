//! Which line of a tile each row reads: units in order of stratum.

use crate::Table;
use std::ops::Range;

pub struct Design {
    /// The unit of each of the group's rows.
    pub unit: Vec<u32>,
    pub strata: Vec<Range<usize>>,
    /// Whether each stratum's units are in order of time.
    pub is_in_time: bool,
}

impl Design {
    pub fn new(table: &Table, rows: Range<usize>) -> Self {
        let from_zero = |codes: &Vec<u32>| -> Vec<u32> {
            codes[rows.clone()].iter().map(|code| code - codes[rows.start]).collect()
        };
        let mut unit = match (&table.cluster, &table.time) {
            (None, _) => (0..rows.len() as u32).collect(),
            (Some(_), Some(time)) => time[rows.clone()].to_vec(),
            (Some(cluster), None) => from_zero(cluster),
        };
        let n_units = unit.iter().max().map_or(0, |&last| last as usize + 1);
        let mut stratum_of_unit = vec![0; n_units];
        for (&unit, stratum) in
            unit.iter().zip(table.stratum.as_ref().map(from_zero).unwrap_or_default())
        {
            stratum_of_unit[unit as usize] = stratum;
        }
        let strata = Buckets::new(&stratum_of_unit);
        if strata.len() > 1 {
            let mut place = stratum_of_unit;
            for (&unit, at) in strata.items.iter().zip(0..) {
                place[unit as usize] = at;
            }
            unit.iter_mut().for_each(|unit| *unit = place[*unit as usize]);
        }
        let strata = (0..strata.len()).map(|stratum| strata.range(stratum)).collect();
        Self { unit, strata, is_in_time: table.time.is_some() }
    }

    /// For a draw that lays out the tile itself.
    pub fn of_lines(unit: Vec<u32>, n_lines: usize) -> Self {
        Self { unit, strata: std::iter::once(0..n_lines).collect(), is_in_time: false }
    }

    /// For rows that are units: their values in order of line.
    pub fn by_unit(&self, by_row: &[f64]) -> Vec<f64> {
        let mut by_unit = vec![0.0; by_row.len()];
        self.unit.iter().zip(by_row).for_each(|(&unit, &value)| by_unit[unit as usize] = value);
        by_unit
    }

    pub fn n_units(&self) -> usize {
        self.strata.last().map_or(0, |last| last.end)
    }
}

/// The positions that hold each code, in order: a counting sort.
pub struct Buckets {
    items: Vec<u32>,
    starts: Vec<usize>,
}

impl Buckets {
    pub fn new(codes: &[u32]) -> Self {
        let n_codes = codes.iter().max().map_or(0, |&last| last as usize + 1);
        if n_codes == 1 {
            return Self { items: (0..codes.len() as u32).collect(), starts: vec![0, codes.len()] };
        }
        let mut starts = vec![0; n_codes + 2];
        codes.iter().for_each(|&code| starts[code as usize + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut items = vec![0; codes.len()];
        for (&code, item) in codes.iter().zip(0..) {
            items[starts[code as usize + 1]] = item;
            starts[code as usize + 1] += 1;
        }
        starts.pop();
        Self { items, starts }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn range(&self, code: usize) -> Range<usize> {
        self.starts[code]..self.starts[code + 1]
    }

    pub fn get(&self, code: usize) -> &[u32] {
        &self.items[self.range(code)]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.len()).map(|code| self.get(code))
    }
}
