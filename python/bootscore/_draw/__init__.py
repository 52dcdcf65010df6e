"""Draw: each score on the data and under each disturbance, from Rust or a Python function."""
