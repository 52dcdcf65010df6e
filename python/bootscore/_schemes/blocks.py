"""The circular block bootstrap, of clusters in time."""

from dataclasses import dataclass

from .base import Scheme


@dataclass(frozen=True, eq=False)
class CircularBlocks(Scheme):
    kind = "blocks"
    unit_noun = "values"
