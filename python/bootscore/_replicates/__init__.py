"""Stage 3: the metric on every resample, from Rust or from a Python function."""
