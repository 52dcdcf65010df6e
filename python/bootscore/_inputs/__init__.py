"""Stage 1: from what users pass to checked arrays."""
