"""Variation from training: everything that fits an estimator again."""
