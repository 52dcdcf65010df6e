"""Summaries, tables, notebook views and plots. Importing this registers them with the results."""

from . import curve_plots, dicts, html, markup, plots, report_outline, report_plots, tables, text

__all__ = [
    "curve_plots", "dicts", "html", "markup", "plots", "report_outline", "report_plots", "tables",
    "text",
]  # fmt: skip
