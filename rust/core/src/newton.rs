//! Newton's step for a fit in every lane.

use crate::Lanes;

/// From the information's lower triangle, by an LDLᵀ factorisation in place. A covariate that the others determine in some
/// lane does not move there.
#[inline(always)]
pub fn solve(matrix: &mut [Lanes], score: &[Lanes]) -> Vec<Lanes> {
    let (p, at) = (score.len(), |j: usize, k: usize| j * (j + 1) / 2 + k);
    let (mut step, mut per_pivot) = (score.to_vec(), vec![Lanes::ZERO; p]);
    let trace = Lanes::from_fn(|l| (0..p).map(|j| matrix[at(j, j)][l]).sum::<f64>());
    for k in 0..p {
        let (pivot, lead) = (matrix[at(k, k)], step[k]);
        per_pivot[k] = Lanes::from_fn(|l| {
            if pivot[l] > 1e-12 * trace[l].max(1e-3) { 1.0 / pivot[l] } else { 0.0 }
        });
        for j in k + 1..p {
            let factor = Lanes::from_fn(|l| matrix[at(j, k)][l] * per_pivot[k][l]);
            step[j].add(|l| -factor[l] * lead[l]);
            for m in k + 1..=j {
                let above = matrix[at(m, k)];
                matrix[at(j, m)].add(|l| -factor[l] * above[l]);
            }
        }
    }
    for k in (0..p).rev() {
        let mut rest = step[k];
        for j in k + 1..p {
            rest.add(|l| -matrix[at(j, k)][l] * step[j][l]);
        }
        step[k] = Lanes::from_fn(|l| rest[l] * per_pivot[k][l]);
    }
    step
}
