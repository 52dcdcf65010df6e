"""The sources of variation, a file each. Importing one here makes every answer honour it."""

from . import cross_fits, imputations, refits, second_factor, survey, time, units

__all__ = ["cross_fits", "imputations", "refits", "second_factor", "survey", "time", "units"]
