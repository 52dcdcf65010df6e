"""Derive: from several columns of draws to one. Importing a contrast here makes it a choice."""

from . import difference, ratio

__all__ = ["difference", "ratio"]
