"""Plan: what is to be scored, on which resamples, and what each column of values will be."""
