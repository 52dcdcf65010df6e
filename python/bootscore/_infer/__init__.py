"""Infer: from calibrated distributions to limits, p-values, ranks and sample sizes."""
