//! An AUC and DeLong's terms for its variance, from one sort.

use crate::order::Column;

pub struct Placements {
    pub auc: f64,
    /// The copies of the rarer class.
    pub rarer_class: f64,
    /// By row. The products of two scores' terms sum to their AUCs' covariance.
    pub terms: Vec<f64>,
}

pub fn placements(outcome: &[f64], scores: Vec<f64>, frequency: Option<&[f64]>) -> Placements {
    let copies = |row: usize| frequency.map_or(1.0, |frequency| frequency[row]);
    // Bytes stay in the cache when read in order of score.
    let class = Vec::from_iter(outcome.iter().map(|&y| u8::from(y == 1.0)));
    let (mut rivals_below, mut sizes, mut wins) = (vec![0.0; class.len()], [0.0; 2], 0.0);
    for rows in Column::new(scores).levels() {
        let mut tied = [0.0; 2];
        for row in rows.iter().map(|&row| row as usize) {
            let positives = copies(row) * f64::from(class[row]);
            tied = [tied[0] + (copies(row) - positives), tied[1] + positives];
        }
        let midranks = [0, 1].map(|class| sizes[class] + tied[class] / 2.0);
        for &row in rows {
            rivals_below[row as usize] = midranks[usize::from(class[row as usize] == 0)];
        }
        wins += tied[1] * midranks[0];
        sizes = [sizes[0] + tied[0], sizes[1] + tied[1]];
    }
    let auc = wins / (sizes[0] * sizes[1]);
    let means = [sizes[1] - wins / sizes[0], wins / sizes[1]];
    let scales = [(-1.0, 0), (1.0, 1)]
        .map(|(sign, own)| sign / (sizes[1 - own] * (sizes[own] * (sizes[own] - 1.0)).sqrt()));
    let mut terms = rivals_below;
    for (row, (term, &class)) in terms.iter_mut().zip(&class).enumerate() {
        let class = usize::from(class);
        let own =
            if sizes[class] > 1.0 { (*term - means[class]) * scales[class] } else { f64::NAN };
        *term = own * copies(row).sqrt();
    }
    Placements { auc, rarer_class: sizes[0].min(sizes[1]), terms }
}
