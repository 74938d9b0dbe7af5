"""NumPy arrays as cells. NumPy is slow to import, so that waits until an array is met."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _native, runtime
from .errors import InputError, text, whole
from .runtime import Progress, Watching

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
    if values.dtype.kind not in "biuf":
        raise InputError(f"an array of states holds numbers, not {values.dtype}")
    with numpy.errstate(invalid="ignore"):
        states = values.astype(numpy.uint8, copy=False)
    if values.dtype.kind != "b" and states is not values and (states != values).any():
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


def evolve(
    arrays: ArrayLike,
    generations: int,
    rule: str = "B3/S23",
    edges: str = "wrap",
    *,
    progress: Progress = False,
) -> States:
    """Advances an array of shape (height, width), or each of (n, height, width).

    Returns a new array of the same shape. `edges` is "wrap" for a torus, "dead" for a box, or
    "open" for a window on the unbounded plane. A grid in the rule's suffix takes their place.
    Under B0 the arrays hold the true states, and not each cell XOR the background. A Wolfram
    rule such as "W30" draws each generation in the next row down.
    """
    # That module imports this one.
    from .pattern import Pattern

    given = arrays if isinstance(arrays, list | tuple) else [arrays]
    if any(isinstance(array, Pattern) for array in given):
        raise InputError(f"evolve takes arrays; advance a Pattern p with p[{generations}]")
    states = as_states(arrays)
    if states.ndim not in (2, 3):
        raise InputError(f"the shape is (height, width) or (n, height, width), not {states.shape}")
    world, bounds = frame(states.shape[-1], states.shape[-2], rule, edges)
    count = whole(generations, "generations")
    with Watching(progress) as watcher:
        later = runtime.current().evolve(world, bounds, states.tobytes(), count, watcher)
    return as_array(later, states.shape)
