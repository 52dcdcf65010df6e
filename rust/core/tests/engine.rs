//! The promises of the engine, through its public interface.

use bootscore_core::{
    Error, Group, Isa, Job, Kernel, Schedule, Scheme, Table, Task, arrangements, run,
};

const ISAS: [&str; 4] = ["best", "narrow", "baseline", "portable"];

/// AUC on `n` rows with tied scores, in strata of `stratum_size`.
fn job(n: usize, stratum_size: usize, n_resamples: usize, seed: u64) -> Job {
    let column = |value: fn(usize) -> usize| (0..n).map(|row| value(row) as f64).collect();
    let table = Table {
        outcomes: vec![column(|row| usize::from(row * 7 % 10 < 3))],
        predictions: vec![column(|row| row * row % 1009)],
        stratum: Some((0..n).map(|row| (row / stratum_size) as u32).collect()),
        n_parts: 1,
        ..Table::default()
    };
    let schedule = Schedule::ALWAYS;
    let auc = Task {
        kernel: Kernel::Auc,
        width: 1,
        outcome: Some(0),
        predictions: vec![0],
        horizon: None,
        schedule,
        drawn_as: None,
        derived: None,
    };
    let groups = vec![Group { rows: 0..n, seed, block_length: 1 }];
    Job {
        table,
        groups,
        tasks: vec![auc],
        scheme: Scheme::Bootstrap,
        n_resamples,
        replicates: 0..n_resamples,
        probing: None,
        isa: Isa::best(),
    }
}

fn replicates(job: Job, threads: usize) -> Vec<f64> {
    run(job, threads, |_| true).unwrap().replicates
}

#[test]
fn auc_is_the_weighted_share_of_ordered_pairs() {
    let n = 700;
    let job = job(n, n, 70, 1);
    let (y, s) = (job.table.outcomes[0].clone(), job.table.predictions[0].clone());
    let counts = arrangements(&job).unwrap();
    for (counts, replicate) in counts.chunks(n).zip(replicates(job, 1)) {
        let (mut right, mut all) = (0.0, 0.0);
        for (i, j) in (0..n).flat_map(|i| (0..n).map(move |j| (i, j))).filter(|&(i, j)| y[i] > y[j])
        {
            let weight = counts[i] * counts[j];
            right += weight * if s[i] == s[j] { 0.5 } else { f64::from(s[i] > s[j]) };
            all += weight;
        }
        assert_eq!(replicate, right / all);
    }
}

#[test]
fn every_stratum_gets_exactly_its_size() {
    for size in (1..70).chain([255, 256, 257, 4095, 4096, 5001]) {
        let counts = arrangements(&job(2 * size, size, 130, size as u64)).unwrap();
        assert!(
            counts.chunks(size).all(|stratum| stratum.iter().sum::<f64>() == size as f64),
            "{size}"
        );
    }
}

#[test]
fn threads_and_instruction_sets_give_the_same_bits() {
    for (n, stratum_size) in [(500, 7), (500, 100), (9000, 9000)] {
        let expected = replicates(job(n, stratum_size, 700, 3), 1);
        for (isa, threads) in ISAS.into_iter().zip([5, 3, 2, 1]) {
            let job = Job { isa: Isa::named(isa).unwrap(), ..job(n, stratum_size, 700, 3) };
            assert_eq!(replicates(job, threads), expected, "{isa}");
        }
    }
}

#[test]
fn work_splits_anywhere() {
    let whole = replicates(job(300, 300, 500, 4), 1);
    assert_eq!(replicates(job(300, 300, 99, 4), 1), whole[..99]);
    assert_eq!(
        replicates(Job { replicates: 128..300, ..job(300, 300, 500, 4) }, 1),
        whole[128..300]
    );
}

#[test]
fn a_job_can_be_interrupted() {
    let endless = job(100_000, 100_000, 5_000_000, 0);
    assert_eq!(run(endless, 2, |_| false).err(), Some(Error::Interrupted));
}

#[test]
fn seeded_replicates_are_the_same_on_every_platform() {
    let digest = |n, stratum_size| {
        let bits = replicates(job(n, stratum_size, 200, 0), 1).into_iter().map(f64::to_bits);
        bits.fold(0u64, |digest, bits| digest.rotate_left(7).wrapping_add(bits))
    };
    assert_eq!(
        [digest(500, 7), digest(500, 100), digest(9000, 9000)],
        [11531466707850929831, 8835733411166141208, 3429073517312472137]
    );
}
