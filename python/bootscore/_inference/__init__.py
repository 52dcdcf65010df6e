"""Infer: from draws to intervals and p-values, on whole arrays by group and column."""
