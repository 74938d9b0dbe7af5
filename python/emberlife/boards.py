"""Many small worlds at once, as NumPy arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _native, runtime
from .arrays import as_states, frame
from .errors import InputError, TooLargeError, text, whole
from .pattern import Pattern
from .runtime import Progress, Watching

if TYPE_CHECKING:
    import numpy
    from numpy.typing import ArrayLike, NDArray

    from .arrays import States

    Rules = str | Sequence[Any] | NDArray[Any]

# Reading a rule takes longer than a generation of a small board, so the latest are kept.
MOST_KINDS_KEPT = 4096
_kinds: dict[tuple[int, int, str, str], _native.Boards] = {}


def _kind(width: int, height: int, rule: str, edges: str) -> _native.Boards:
    key = (width, height, rule, edges)
    kind = _kinds.get(key)
    if kind is None:
        kind = _native.Boards(*frame(width, height, rule, edges))
        if len(_kinds) >= MOST_KINDS_KEPT:
            _kinds.clear()
        if kind.needs_no_files:
            _kinds[key] = kind
    return kind


def _for_each_board(values: Any, shape: Sequence[int], name: str) -> NDArray[Any]:
    """A flat array with one of `values` for each board, spread as NumPy broadcasts."""
    import numpy

    try:
        return numpy.broadcast_to(values, shape[:-2]).ravel()
    except ValueError:
        raise InputError(f"{name} must be one value, or fit the shape {shape[:-2]}") from None


def _boards(shape: Sequence[int], rule: Rules, edges: str) -> _native.Boards:
    """The boards of an array of this shape, under one rule or a rule for each."""
    height, width = shape[-2:]
    text(edges, "edges")
    if isinstance(rule, str):
        return _kind(width, height, rule, edges)
    numbers: dict[str, int] = {}
    rules = _for_each_board(rule, shape, "rule").tolist()
    choices = [numbers.setdefault(text(each, "a rule"), len(numbers)) for each in rules]
    kinds = [_kind(width, height, each, edges) for each in numbers or ["B3/S23"]]
    return _native.Boards.mixed(kinds, choices)


def _generations(generations: ArrayLike, shape: Sequence[int]) -> list[int]:
    """One number for all the boards, or one for each."""
    if not isinstance(generations, list | tuple | range) and not getattr(generations, "ndim", 0):
        return [whole(generations, "generations")]  # type: ignore[arg-type]
    counts = _for_each_board(generations, shape, "generations")
    if counts.size and (counts.dtype.kind not in "iu" or counts.min() < 0):
        return [whole(count, "generations") for count in counts.tolist()]
    numbers: list[int] = counts.tolist()
    return numbers


def _states(arrays: ArrayLike) -> States:
    """The boards as bytes that lie together. They are the caller's own memory if it is so."""
    states = as_states(arrays)
    if states.ndim < 2:
        raise InputError(f"the shape ends in (height, width), so it cannot be {states.shape}")
    return states if states.flags.c_contiguous else states.copy()


def _room(shape: Sequence[int], dtype: str) -> NDArray[Any]:
    import numpy

    try:
        return numpy.empty(shape, dtype)
    except (MemoryError, ValueError):
        raise TooLargeError(f"an array of shape {tuple(shape)} does not fit in memory") from None


def _check_out(out: object, shape: Sequence[int]) -> None:
    import numpy

    if not isinstance(out, numpy.ndarray) or out.dtype.kind not in "biuf":
        raise InputError(f"out must be a NumPy array of numbers, not {type(out).__name__}")
    if out.shape != shape:
        raise InputError(f"out has the shape {out.shape}, and the result {shape}")
    if not out.flags.writeable:
        raise InputError("out is read-only")


def _bytes_of(out: NDArray[Any], states: States) -> States | None:
    """`out` as bytes that the engine can write to while it reads `states`, if it can be."""
    import numpy

    if out.itemsize != 1 or not out.flags.c_contiguous:
        return None
    is_in_place = out.shape == states.shape and out.ctypes.data == states.ctypes.data
    if is_in_place:
        return states if states.flags.writeable else None
    return None if numpy.may_share_memory(out, states) else out.view(numpy.uint8)


def evolve(
    arrays: ArrayLike,
    generations: ArrayLike,
    rule: Rules = "B3/S23",
    edges: str = "wrap",
    *,
    every: int | None = None,
    out: NDArray[Any] | None = None,
    progress: Progress = False,
) -> States:
    """Advances each board of an array whose shape is (..., height, width).

    Returns an array of the same shape, which is `out` if that is given. `out` may be `arrays`
    itself. `generations` and `rule` are each one value, or an array with one for each board.

    With `every`, the shape is (..., time, height, width). The frames are generations 0, `every`,
    2 * `every` and so on, as far as `generations`, which must then be one number.

    `edges` is "wrap" for a torus, "dead" for a box, or "open" for a window on the unbounded plane.
    A grid in the rule's suffix takes their place. Under B0 the arrays hold the true states, and
    not each cell XOR the background. Beyond dead or open edges lies that background, as in Golly,
    and each call starts it at generation 0. A Wolfram rule such as "W30" draws each generation in
    the next row down.
    """
    given = arrays if isinstance(arrays, list | tuple) else (arrays,)
    for array in given:
        if isinstance(array, Pattern):
            raise InputError(f"evolve takes arrays; advance a Pattern p with p[{generations!s}]")
    states = _states(arrays)
    shape = states.shape
    boards = _boards(shape, rule, edges)
    if every is None:
        counts = _generations(generations, shape)
    else:
        every = whole(every, "every", 1)
        counts = [whole(generations, "with every, generations")]  # type: ignore[arg-type]
        shape = (*shape[:-2], counts[0] // every + 1, *shape[-2:])
    result = None
    if out is not None:
        _check_out(out, shape)
        if out.dtype.kind in "bi" and out.itemsize == 1:
            most = 2 if out.dtype.kind == "b" else 128
            if boards.states > most:
                raise InputError(f"an array of {out.dtype} cannot hold {boards.states} states")
        result = _bytes_of(out, states)
    is_direct = result is not None
    if result is None:
        result = _room(shape, "u1")
    with Watching(progress) as watcher:
        start = None if result is states else states
        runtime.current().evolve(boards, start, counts, every, result, watcher)
    if out is None:
        return result
    if not is_direct:
        out[...] = result
    return out


def populations(
    start: ArrayLike | Pattern,
    generations: int,
    rule: Rules | None = None,
    edges: str | None = None,
    *,
    progress: Progress = False,
) -> NDArray[numpy.int64]:
    """The population in every generation, from the start to the last.

    `start` is a Pattern, or boards with a `rule` and `edges` as `evolve` takes them. The result
    has the shape (generations + 1,) or (..., generations + 1).
    """
    count = whole(generations, "generations")
    if isinstance(start, Pattern):
        if rule is not None or edges is not None:
            raise InputError("a Pattern has its own rule and edges; Pattern(p, rule) changes them")
        counts = _room((count + 1,), "u8")
        with Watching(progress) as watcher:
            runtime.current().populations_of(start._cells, counts, watcher)
        return counts.view("i8")
    if isinstance(start, list | tuple) and any(isinstance(each, Pattern) for each in start):
        raise InputError("populations takes one Pattern at a time")
    states = _states(start)
    boards = _boards(states.shape, "B3/S23" if rule is None else rule, edges or "wrap")
    counts = _room((*states.shape[:-2], count + 1), "u8")
    with Watching(progress) as watcher:
        runtime.current().populations(boards, states, count, counts, watcher)
    return counts.view("i8")
