"""Design: which rows are drawn together, and how their outcome is followed up."""

from .design import Design as Design  # 0.1.0 pickled it under this path
