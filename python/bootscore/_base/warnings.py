"""The warnings that bootscore gives."""

import inspect
import os
import warnings


class ResamplingWarning(UserWarning):
    """A result was computed, but could mislead. The base of all of bootscore's warnings."""


class UndefinedWarning(ResamplingWarning):
    """The metric is undefined on some resamples or groups, or some fits failed."""


class SmallSampleWarning(ResamplingWarning):
    """Few independent units stand behind an estimate, or some strata hold only one."""


class ZeroWidthWarning(ResamplingWarning):
    """Every resample gave the same value."""


class TooFewResamplesWarning(ResamplingWarning):
    """More resamples would visibly move a limit, or are needed for any significant result."""


class DominantWeightsWarning(ResamplingWarning):
    """A few rows carry much of the sample or censoring weight."""


class ReversedScoreWarning(ResamplingWarning):
    """A score ranks rows surely worse than chance does."""


class MissingPredictionsWarning(ResamplingWarning):
    """`nan_policy="omit"` passed over rows that only some models lack."""


class DesignWarning(ResamplingWarning):
    """An option of the design has no effect, or the chosen method does not allow for it."""


def warn(message: str, category: type[ResamplingWarning]) -> None:
    """Warn at the first line outside the package."""
    package = os.path.dirname(os.path.dirname(__file__)) + os.sep
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
