//! The list of passes, with their settings. Python names a variant in snake case.

use super::calibration::Recalibration;
use super::concordance::Concordance;
use super::decisions::{Classes, Confusion, Formula};
use super::follow_up::{FollowUp, WeightShares, within};
use super::means::{self, Totals};
use super::multiclass::{self, Average};
use super::probability::{BinValue, Bins, BrierSkill, NetBenefit, ObservedExpected};
use super::quantile::Quantile;
use super::ranking::{Auc, AveragePrecision, PartialAuc, PrecisionRecall, Roc};
use super::regression::{Pearson, R2, Spearman};
use super::{Pass, Prepared};
use crate::sample::Sample;
use serde::Deserialize;

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Kernel {
    Auc,
    AveragePrecision,
    PartialAuc {
        max_fpr: f64,
        standardized: bool,
    },
    /// Sensitivity at rising false positive rates; `mirrored`, specificity at rates of misses.
    Roc {
        rates: Vec<f64>,
        mirrored: bool,
    },
    PrecisionRecall {
        recalls: Vec<f64>,
    },
    /// A kernel for two classes, on a column of scores for each of several.
    AgainstRest {
        kernel: Box<Kernel>,
        average: Average,
    },
    /// Without an average, the score of class 1.
    Decisions {
        formula: Formula,
        average: Option<Average>,
        classes: Classes,
    },

    Mean,
    /// The mean of the value that each row has in its true class's column.
    MeanOfTrueClass,
    MeanAbsoluteError,
    MeanSquaredError {
        root: bool,
    },
    Brier,
    LogLoss,
    Totals,
    Quantile {
        share: f64,
    },

    BrierSkill,
    ObservedExpected,
    NetBenefit {
        thresholds: Vec<f64>,
    },
    Bins {
        count: usize,
        value: BinValue,
    },
    CalibrationSlope,
    CalibrationIntercept,

    R2,
    Pearson,
    Spearman,

    /// Uno's if `corrected` for censoring, and otherwise Harrell's.
    Concordance {
        corrected: bool,
    },
    /// The cases drawn, and the smallest censoring survival by the horizon or by the last case.
    FollowUp {
        to_last_case: bool,
    },
    WeightShares,
}

impl Kernel {
    /// Does all the work that the resamples share.
    pub(crate) fn prepare(&self, sample: Sample) -> Box<dyn Prepared> {
        let pass = self.pass(sample);
        let needs_no_one_at_horizon =
            matches!(self, Self::Concordance { .. } | Self::FollowUp { .. });
        if sample.censoring.is_none() || needs_no_one_at_horizon {
            pass
        } else {
            within(pass, sample)
        }
    }

    fn pass(&self, sample: Sample) -> Box<dyn Prepared> {
        match *self {
            Self::Auc => Auc::new(sample).on(sample),
            Self::AveragePrecision => AveragePrecision::new(sample).on(sample),
            Self::PartialAuc { max_fpr, standardized } => {
                PartialAuc::new(sample, max_fpr, standardized).on(sample)
            }
            Self::Roc { ref rates, mirrored } => Roc::new(sample, rates, mirrored).on(sample),
            Self::PrecisionRecall { ref recalls } => {
                PrecisionRecall::new(sample, recalls).on(sample)
            }
            Self::AgainstRest { ref kernel, average } => {
                multiclass::against_rest(sample, kernel, average)
            }
            Self::Decisions { formula, average, classes } => {
                Confusion::new(sample, formula, average, classes).on(sample)
            }
            Self::Mean => means::of_values(sample).on(sample),
            Self::MeanOfTrueClass => means::of_true_class(sample).on(sample),
            Self::MeanAbsoluteError => means::absolute_error(sample).on(sample),
            Self::MeanSquaredError { root } => means::squared_error(sample, root).on(sample),
            Self::Brier => means::brier(sample).on(sample),
            Self::LogLoss => means::log_loss(sample).on(sample),
            Self::Totals => Totals::new(sample).on(sample),
            Self::Quantile { share } => Quantile::new(sample, share).on(sample),
            Self::BrierSkill => BrierSkill::new(sample).on(sample),
            Self::ObservedExpected => ObservedExpected::new(sample).on(sample),
            Self::NetBenefit { ref thresholds } => NetBenefit::new(sample, thresholds).on(sample),
            Self::Bins { count, value } => Bins::new(sample, count, value).on(sample),
            Self::CalibrationSlope => Recalibration::new(sample, true).on(sample),
            Self::CalibrationIntercept => Recalibration::new(sample, false).on(sample),
            Self::R2 => R2::new(sample).on(sample),
            Self::Pearson => Pearson::new(sample).on(sample),
            Self::Spearman => Spearman::new(sample).on(sample),
            Self::Concordance { corrected } => Concordance::prepare(sample, corrected),
            Self::FollowUp { to_last_case } => FollowUp::new(sample, to_last_case).on(sample),
            Self::WeightShares => WeightShares::new(sample).on(sample),
        }
    }
}
