"""Where work runs, in what pieces, and its progress."""
