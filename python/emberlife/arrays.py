"""NumPy arrays as cells. NumPy is slow to import, so that waits until an array is met."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _native
from .errors import InputError, text

if TYPE_CHECKING:
    import numpy
    from numpy.typing import ArrayLike, NDArray

    States = NDArray[numpy.uint8]

SUFFIXES = {"wrap": ":T{},{}", "dead": ":P{},{}", "open": ""}


def as_states(array: ArrayLike) -> States:
    """Refuses an array whose values are not states."""
    import numpy

    try:
        values = numpy.asarray(array)
    except ValueError as error:
        raise InputError(f"this is not an array of states: {error}") from None
    if values.dtype.char in "B?":
        return values if values.dtype.char == "B" else values.view(numpy.uint8)
    if values.dtype.kind not in "iuf":
        raise InputError(f"an array of states holds numbers, not {values.dtype}")
    with numpy.errstate(invalid="ignore"):
        states = values.astype(numpy.uint8, order="C")
    if (states != values).any():
        wrong = values[states != values].flat[0]
        raise InputError(f"a state is a whole number from 0 to 255, not {wrong}")
    return states


def as_array(states: bytearray, shape: Sequence[int]) -> States:
    import numpy

    return numpy.frombuffer(states, numpy.uint8).reshape(shape)


def frame(width: int, height: int, rule: str, edges: str) -> tuple[_native.Pattern, list[int]]:
    """An empty world for an array of this size, and the box that the array fills in it."""
    if edges not in SUFFIXES:
        raise InputError(f'edges are "wrap", "dead" or "open", not {edges!r}')
    if width == 0 or height == 0:
        raise InputError(f"an array of {height} rows and {width} columns has no cells")
    world = _native.Pattern().with_rule(text(rule, "rule"))
    if world.grid_size == (None, None):
        world = world.with_rule(rule + SUFFIXES[edges].format(width, height))
    elif world.grid_size != (width, height):
        raise InputError(f"the grid of {world.rule} is not the array's {width} x {height}")
    is_plane = world.grid_size == (None, None)
    return world, [0, 0, width - 1, height - 1] if is_plane else world.grid_bounds
