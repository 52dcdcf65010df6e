"""Summaries, notebook views and plots. Importing this registers them with the results."""

from . import html, plots, report_plots, text

__all__ = ["html", "plots", "report_plots", "text"]
