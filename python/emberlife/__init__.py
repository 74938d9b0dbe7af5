"""A fast, exact Game of Life.

>>> import emberlife as el
>>> el.Pattern("r-pentomino")[1103].population
116
"""

from ._native import VERSION as __version__
from .boards import evolve, populations
from .errors import Error, InputError, TooLargeError, WriteError
from .exploring import ExploredRule, Ship, explore
from .exports import Animation, Image
from .galleries import Gallery, gallery
from .pattern import Pattern
from .results import Census, Find, Haul, Identity, Object, Record, UnsettledSeed
from .runtime import configure
from .soups import search

__all__ = [
    "Animation",
    "Census",
    "Error",
    "ExploredRule",
    "Find",
    "Gallery",
    "Haul",
    "Identity",
    "Image",
    "InputError",
    "Object",
    "Pattern",
    "Record",
    "Ship",
    "TooLargeError",
    "UnsettledSeed",
    "WriteError",
    "__version__",
    "configure",
    "evolve",
    "explore",
    "gallery",
    "populations",
    "search",
]
