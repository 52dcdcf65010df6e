"""The ways to resample. Each has a file here, and its tiles in `rust/core/src/draw/`."""
