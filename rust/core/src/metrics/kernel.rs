//! The list of passes, with their settings. Python names a variant in snake case.

use super::calibration::Recalibration;
use super::calibration_error::CalibrationError;
use super::concordance::Concordance;
use super::decisions::{Classes, Confusion, Formula, Scoring};
use super::follow_up::{FollowUp, RowWeights, WeightShares, within};
use super::means::{ClassLoss, Loss, Means, MeansOfDefined, Terms, Totals};
use super::moved::{self, AsBothClasses, Carried};
use super::multiclass::{self, Average};
use super::multilabel::{self, LabelSets};
use super::probability::{BinValue, Bins, BrierSkill, NetBenefit, ObservedExpected};
use super::quantile::Quantile;
use super::ranking::{Auc, AveragePrecision, PartialAuc, PrecisionRecall, Roc};
use super::regression::{Pearson, R2, Spearman, Sums};
use super::retrieval::{Measure, Retrieval};
use super::spline::{Spline, SplineValue};
use super::youden::{Youden, YoudenAtQuantiles, YoudenThreshold};
use super::{Pass, Prepared};
use crate::order::Column;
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
        sets: Option<LabelSets>,
    },
    Youden,
    YoudenAtQuantiles {
        count: usize,
    },
    YoudenThreshold,
    Retrieval {
        measure: Measure,
        k: Option<usize>,
    },
    /// Without an average, the score of class 1.
    Decisions {
        formula: Formula,
        average: Option<Average>,
        classes: Classes,
        sets: Option<LabelSets>,
    },

    /// Of each column.
    Mean,
    /// The same, over the rows where it is finite.
    MeanOfDefined,
    /// That of a derived task, which has no pass.
    Nothing,
    /// The mean of the value that each row has in its true class's column.
    MeanOfTrueClass,
    MeanAbsoluteError,
    MeanRelativeError,
    Pinball {
        share: f64,
    },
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
    CalibrationError {
        edges: Vec<f64>,
        by_bin: bool,
    },
    Spline {
        value: SplineValue,
    },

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
    RowWeights,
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

    /// For a mean, the terms of each of its values; otherwise none.
    pub(crate) fn terms(&self, sample: Sample) -> Vec<Terms> {
        let (rows, outcome) = (0..sample.len(), sample.outcome);
        match (self, self.class_loss(sample.predictions.len()), self.loss()) {
            (Self::Mean, ..) => {
                let of_column = |x: &&Column| Terms { values: x.values.clone(), is_root: false };
                sample.predictions.iter().map(of_column).collect()
            }
            (_, Some(loss), _) => {
                let values = rows.map(|row| loss.of_row(sample, row)(outcome[row] as usize));
                vec![Terms { values: values.collect(), is_root: false }]
            }
            (.., Some(loss)) => {
                let values = sample.prediction().iter().zip(outcome).map(|(&x, &y)| loss.of(x, y));
                vec![Terms { values: values.collect(), is_root: loss.is_root() }]
            }
            _ => Vec::new(),
        }
    }

    fn loss(&self) -> Option<Loss> {
        match *self {
            Self::MeanAbsoluteError => Some(Loss::Absolute),
            Self::MeanRelativeError => Some(Loss::Relative),
            Self::Pinball { share } => Some(Loss::Pinball { share }),
            Self::MeanSquaredError { root } => Some(Loss::Squared { root }),
            Self::Brier => Some(Loss::Squared { root: false }),
            Self::LogLoss => Some(Loss::Log),
            _ => None,
        }
    }

    fn class_loss(&self, n_columns: usize) -> Option<ClassLoss> {
        match self {
            Self::MeanOfTrueClass => Some(ClassLoss::Own),
            Self::Brier if n_columns > 1 => Some(ClassLoss::Brier),
            Self::LogLoss if n_columns > 1 => Some(ClassLoss::Log),
            _ => None,
        }
    }

    /// The pass for a tile of donors; None if each shuffle must be prepared on its own.
    pub(crate) fn moved(&self, sample: Sample, carried: Carried) -> Option<Box<dyn Prepared>> {
        if let Some(loss) = self.class_loss(sample.predictions.len()) {
            return Some(moved::by_class(sample, |row| loss.of_row(sample, row), carried));
        }
        let (x, y) = (sample.prediction().to_vec(), sample.outcome.to_vec());
        let is_stratified = sample.censoring.is_some_and(|(censoring, _)| censoring.n_strata > 1);
        Some(match *self {
            Self::MeanAbsoluteError
            | Self::MeanRelativeError
            | Self::Pinball { .. }
            | Self::MeanSquaredError { .. } => moved::sums(self.loss()?, x, y, carried),
            Self::R2 => moved::sums(R2::new(&y), x, y, carried),
            Self::Pearson => moved::sums(Pearson::new(&x, &y), x, y, carried),
            Self::Spearman if carried.is_plain() => {
                let (x, y) = (sample.predictions[0].midranks(), Column::new(y).midranks());
                moved::sums(Pearson::new(&x, &y), x, y, carried)
            }
            Self::Decisions { sets: Some(_), .. }
            | Self::Decisions { average: Some(Average::Each), .. }
            | Self::AgainstRest { sets: Some(_), .. }
            | Self::Retrieval { .. } => return None,
            Self::CalibrationError { .. } if sample.predictions.len() > 1 => return None,
            // Its knots are quantiles of the rows, which stacking would move.
            Self::Spline { .. } => return None,
            Self::Decisions { formula, average, classes, .. } if sample.censoring.is_none() => {
                moved::decisions(
                    sample,
                    Confusion::new(sample, formula, average, classes).scoring,
                    carried,
                )
            }
            Self::AgainstRest { ref kernel, average, .. } => {
                let is_mean = matches!(average, Average::Macro | Average::Weighted);
                if matches!(**kernel, Self::Auc) && is_mean && carried.is_plain() {
                    return Some(moved::rank_sums(sample, average));
                }
                Box::new(moved::AgainstRest::new(sample, kernel, average, &carried)?)
            }
            // Its marginal risk has a censoring curve of its own.
            Self::BrierSkill if is_stratified => return None,
            Self::Spearman
            | Self::Concordance { .. }
            | Self::Mean
            | Self::Totals
            | Self::Quantile { .. } => return None,
            _ => Box::new(AsBothClasses::new(sample, self, &carried)),
        })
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
            Self::AgainstRest { ref kernel, average, ref sets } => {
                multiclass::against_rest(sample, kernel, average, sets.as_ref())
            }
            Self::Youden => Youden::new(sample).on(sample),
            Self::YoudenAtQuantiles { count } => YoudenAtQuantiles::new(sample, count).on(sample),
            Self::YoudenThreshold => YoudenThreshold::new(sample).on(sample),
            Self::Retrieval { measure, k } => Retrieval::new(sample, measure, k).on(sample),
            Self::Decisions { formula, average, classes, sets: Some(ref sets) } => {
                multilabel::decisions(
                    sample,
                    Scoring::new(std::iter::empty(), formula, average, classes),
                    sets,
                )
            }
            Self::Decisions { formula, average, classes, sets: None } => {
                Confusion::new(sample, formula, average, classes).on(sample)
            }
            Self::Mean
            | Self::MeanOfTrueClass
            | Self::MeanAbsoluteError
            | Self::MeanRelativeError
            | Self::Pinball { .. }
            | Self::MeanSquaredError { .. }
            | Self::Brier
            | Self::LogLoss => Means::new(sample, &self.terms(sample)).on(sample),
            Self::MeanOfDefined => MeansOfDefined::new(sample).on(sample),
            Self::Totals | Self::Nothing => Totals::new(sample).on(sample),
            Self::Quantile { share } => Quantile::new(sample, share).on(sample),
            Self::BrierSkill => BrierSkill::new(sample).on(sample),
            Self::ObservedExpected => ObservedExpected::new(sample).on(sample),
            Self::NetBenefit { ref thresholds } => NetBenefit::new(sample, thresholds).on(sample),
            Self::Bins { count, value } => Bins::new(sample, count, value).on(sample),
            Self::CalibrationSlope => Recalibration::new(sample, true).on(sample),
            Self::CalibrationIntercept => Recalibration::new(sample, false).on(sample),
            Self::CalibrationError { ref edges, by_bin } => {
                CalibrationError::new(sample, edges, by_bin).on(sample)
            }
            Self::Spline { ref value } => Spline::new(sample, value).on(sample),
            Self::RowWeights => RowWeights::new(sample).on(sample),
            Self::R2 => Sums::new(sample, R2::new(sample.outcome)).on(sample),
            Self::Pearson => {
                Sums::new(sample, Pearson::new(sample.prediction(), sample.outcome)).on(sample)
            }
            Self::Spearman => Spearman::new(sample).on(sample),
            Self::Concordance { corrected } => Concordance::prepare(sample, corrected),
            Self::FollowUp { to_last_case } => FollowUp::new(sample, to_last_case).on(sample),
            Self::WeightShares => WeightShares::new(sample).on(sample),
        }
    }
}
