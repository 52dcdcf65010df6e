"""Stage 4: intervals and p-values, on whole arrays of replicates."""
