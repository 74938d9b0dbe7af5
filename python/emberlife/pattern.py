"""Patterns, which never change."""

from __future__ import annotations

import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import replace
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

from . import _native, arrays, runtime
from .errors import FAR, Error, InputError, coordinate, text, whole, whole_or_none
from .exports import SHOWN_SIDE, Animation, Bounds, Export, Image, Palette, View, checked_bounds
from .results import Census, Identity
from .runtime import Progress, Watching

if TYPE_CHECKING:
    import numpy
    from numpy.typing import ArrayLike, NDArray

# The matrices (a, b, c, d) take a cell to (a x + b y, c x + d y). The names are those of glife.
TRANSFORMS = {
    "identity": (1, 0, 0, 1),
    "flip": (-1, 0, 0, -1),
    "flip_x": (-1, 0, 0, 1),
    "flip_y": (1, 0, 0, -1),
    "swap_xy": (0, 1, 1, 0),
    "swap_xy_flip": (0, -1, -1, 0),
    "rcw": (0, -1, 1, 0),
    "rccw": (0, 1, -1, 0),
}


def _span(part: slice | SupportsIndex) -> tuple[int, int]:
    """The first and last coordinate of a slice."""
    if not isinstance(part, slice):
        return coordinate(part), coordinate(part)
    if part.step not in (None, 1):
        raise InputError("a slice of a pattern has no step")
    first = -FAR if part.start is None else coordinate(part.start)
    return first, FAR if part.stop is None else coordinate(part.stop) - 1


def _is_text(source: str) -> bool:
    """Whether a string is a pattern's text, and not a name."""
    return ("\n" in source or source.rstrip().endswith("!")) and not os.path.exists(source)


def _cells_of(value: object, name: str) -> _native.Pattern:
    """The native half of an argument that must be a pattern."""
    if not isinstance(value, Pattern):
        raise InputError(f"{name} is a Pattern, not {type(value).__name__}")
    return value._cells


def _halo(halo: SupportsIndex) -> int:
    return whole(halo, "halo", 0, 2**32 - 1)


def _sought(part: Pattern, phases: bool) -> list[_native.Pattern]:
    """What a search looks for: the part, or each of its phases."""
    cells = _cells_of(part, "the part to find")
    return runtime.current().phases(cells) if phases and part else [cells]


class Pattern:
    """Cells under a rule, on a grid, at a generation. x counts to the right and y downwards.

    `source` is a file, a library name such as "glider", an apgcode, one of Catagolue's addresses,
    or the text of a pattern in any format. `rule` replaces its rule, and may end in a grid such
    as ":T64,64".

    `pattern[100]` is the pattern 100 generations on, `pattern[x, y]` is a cell's state, and
    `pattern[x0:x1, y0:y1]` has the cells of that box. `+ - & ^` combine under the left one's rule.
    Two patterns are equal if they have the same cells, rule and grid.
    """

    __slots__ = ("_cells",)
    _cells: _native.Pattern

    def __new__(
        cls, source: str | bytes | os.PathLike[str] | Pattern = "", rule: str | None = None
    ) -> Pattern:
        notes: list[str] = []
        rule = None if rule is None else text(rule, "rule")
        if isinstance(source, Pattern) or (isinstance(source, str) and not source):
            cells = source._cells if isinstance(source, Pattern) else _native.Pattern()
            cells = cells if rule is None else cells.with_rule(rule)
        elif isinstance(source, bytes):
            cells, notes = _native.Pattern.read(source, rule)
        elif isinstance(source, str) and _is_text(source):
            cells, notes = _native.Pattern.read(source.encode(errors="replace"), rule)
        elif isinstance(source, str | os.PathLike):
            cells, notes = _native.Pattern.named(source, rule)
        else:
            kind = type(source).__name__
            raise InputError(f"a pattern is not made from {kind}; try from_array or from_cells")
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return _wrap(cells)

    @staticmethod
    def from_array(array: ArrayLike, rule: str = "B3/S23", edges: str = "open") -> Pattern:
        """The pattern whose states are `array[y, x]`.

        With "open" edges it lies on the plane, from (0, 0). With "wrap" or "dead" it fills a torus
        or a box of its own size. Such a grid is centred on (0, 0), so there `array[y, x]` is
        `pattern[x - width // 2, y - height // 2]`. `to_array()` gives the array back.
        """
        states = arrays.as_states(array)
        if states.ndim != 2:
            raise InputError(f"the shape is (height, width), not {states.shape}")
        world, bounds = arrays.frame(states.shape[1], states.shape[0], rule, edges)
        return _wrap(world.with_states(bounds, states.tobytes()))

    @staticmethod
    def from_cells(cells: Iterable[Sequence[int]], rule: str = "B3/S23") -> Pattern:
        """The pattern with a cell for each (x, y) or (x, y, state)."""
        listed = []
        for cell in cells:
            if not isinstance(cell, Sized) or len(cell) not in (2, 3):
                raise InputError(f"a cell is (x, y) or (x, y, state), not {cell!r}")
            state = whole(cell[2], "a state", 0, 255) if len(cell) == 3 else 1
            listed.append((coordinate(cell[0]), coordinate(cell[1]), state))
        return _wrap(_native.Pattern().with_rule(rule).with_cells(listed))

    @staticmethod
    def soup(size: int, seed: int, density: float = 0.5, rule: str = "B3/S23") -> Pattern:
        """The random square that `search` and `--random` make from a seed."""
        first = -(whole(size, "size", 1, FAR) // 2)
        bounds = [first, first, first + size - 1, first + size - 1]
        world = _native.Pattern().with_rule(rule)
        return _wrap(world.filled(bounds, density, whole(seed, "seed")))

    @property
    def population(self) -> int:
        """The number of cells in any state but dead."""
        return self._cells.population

    @property
    def bounds(self) -> Bounds | None:
        """The inclusive box (x0, y0, x1, y1) round the cells, or None if there are none."""
        box = self._cells.bounds
        return None if box is None else (box[0], box[1], box[2], box[3])

    @property
    def rule(self) -> str:
        """The rule, with its grid's suffix if the grid is bounded."""
        return self._cells.rule

    @property
    def generation(self) -> int:
        """The generation that the cells belong to."""
        return self._cells.generation

    @property
    def name(self) -> str | None:
        """The name that its file gave it."""
        return self._cells.name

    def cells(self) -> list[tuple[int, int, int]]:
        """(x, y, state) for each cell that is not dead, in reading order."""
        return self._cells.cells()

    def coords(self) -> NDArray[numpy.int64]:
        """An array of shape (n, 2): x and y of each cell that is not dead, in reading order."""
        return self._cells.coords()

    def to_array(self, bounds: Sequence[int] | None = None) -> arrays.States:
        """The states of an inclusive box, indexed [y, x].

        The box is the whole of a finite grid, or else the one round the cells.
        """
        if bounds is None:
            is_finite = None not in self._cells.grid_size
            bounds = self._cells.grid_bounds if is_finite else self._cells.bounds
        if bounds is None:
            return arrays.as_array(bytearray(), (0, 0))
        left, top, right, bottom = box = checked_bounds(bounds)
        return arrays.as_array(self._cells.to_states(box), (bottom - top + 1, right - left + 1))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> arrays.States:
        return self.to_array() if dtype is None else self.to_array().astype(dtype)

    def advance(self, generations: int, *, progress: Progress = False) -> Pattern:
        """The pattern so many generations on.

        `progress=True` prints how far a long call has come, and a function is told that share.
        """
        count = whole(generations, "generations")
        with Watching(progress) as watcher:
            return _wrap(runtime.current().advance(self._cells, count, watcher))

    @overload
    def __getitem__(self, key: int) -> Pattern: ...
    @overload
    def __getitem__(self, key: tuple[int, int]) -> int: ...
    @overload
    def __getitem__(self, key: tuple[slice, slice | int] | tuple[int, slice]) -> Pattern: ...
    def __getitem__(self, key: Any) -> Pattern | int:
        if isinstance(key, slice):
            raise InputError("a slice of a pattern is [x0:x1, y0:y1]")
        if not isinstance(key, tuple):
            return _wrap(runtime.current().advance(self._cells, whole(key, "generations"), None))
        if len(key) != 2:
            raise InputError(f"a place is [x, y], not {key!r}")
        (left, right), (top, bottom) = map(_span, key)
        if not any(isinstance(part, slice) for part in key):
            return self._cells.cell(left, top)
        if left > right or top > bottom:
            return _wrap(self._cells.cleared())
        return _wrap(self._cells.cropped((left, top, right, bottom)))

    # Without this, Python would iterate through the generations for ever.
    __iter__ = None

    def shift(self, dx: int, dy: int) -> Pattern:
        """The pattern moved right and down. Cells wrap round a torus."""
        return _wrap(self._cells.shifted(coordinate(dx, "dx"), coordinate(dy, "dy")))

    def transform(self, name: str) -> Pattern:
        """The pattern turned or mirrored about the cell (0, 0). Cells wrap round a torus.

        `name` is "rcw", "rccw", "flip", "flip_x", "flip_y", "swap_xy", "swap_xy_flip" or
        "identity".
        """
        if name not in TRANSFORMS:
            raise InputError(f"{name!r} is not a transform; they are {', '.join(TRANSFORMS)}")
        return _wrap(self._cells.transformed(TRANSFORMS[name]))

    def __add__(self, other: Pattern) -> Pattern:
        if not isinstance(other, Pattern):
            return NotImplemented
        return _wrap(self._cells.union(other._cells))

    __or__ = __add__

    def __sub__(self, other: Pattern) -> Pattern:
        if not isinstance(other, Pattern):
            return NotImplemented
        return _wrap(self._cells.difference(other._cells))

    def __and__(self, other: Pattern) -> Pattern:
        if not isinstance(other, Pattern):
            return NotImplemented
        return _wrap(self._cells.intersection(other._cells))

    def __xor__(self, other: Pattern) -> Pattern:
        if not isinstance(other, Pattern):
            return NotImplemented
        return _wrap(self._cells.symmetric_difference(other._cells))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pattern) and self._cells.equals(other._cells)

    def __hash__(self) -> int:
        return hash(self._cells.digest())

    def __bool__(self) -> bool:
        return self.population > 0

    # This has no `self`, so that `Pattern.union(parts)` and `p.union(parts)` both do as they say.
    def union(*parts: Pattern | Iterable[Pattern]) -> Pattern:
        """`Pattern.union(parts)` is the sum of many patterns, made in one pass.

        It has the first one's rule and generation.
        """
        listed: list[_native.Pattern] = []
        for some in parts:
            if isinstance(some, Pattern) or not isinstance(some, Iterable):
                listed.append(_cells_of(some, "a part"))
            else:
                listed.extend(_cells_of(part, "a part") for part in some)
        return _wrap(_native.Pattern.union_of(listed))

    def digest(self) -> int:
        """A key of 61 bits from the place and state of every cell. Every release gives the same.

        `canonical().digest()` is a key for all positions and orientations.
        """
        return self._cells.digest()

    def canonical(self) -> Pattern:
        """The same pattern for every position and orientation of these cells.

        It is one of those orientations, on the unbounded plane, and its box starts at (0, 0).
        """
        return _wrap(self._cells.canonical())

    def layer(self, *states: int) -> Pattern:
        """The cells that are in any of these states, as a pattern of two states.

        Its rule is this one's if that has two states, the base rule of History or Super, and
        otherwise Life.
        """
        if not states:
            raise InputError("name the states of the layer, as in layer(1, 3, 5)")
        return _wrap(self._cells.layer([whole(state, "a state", 1, 255) for state in states]))

    def convolve(self, stamp: Pattern) -> Pattern:
        """The sum of `stamp.shift(x, y)` for each cell (x, y) of this pattern, under this rule.

        Where copies overlap, the higher state wins.
        """
        return _wrap(self._cells.convolve(_cells_of(stamp, "the stamp")))

    def components(self, halo: int = 1) -> list[Pattern]:
        """The sets of cells that are linked by steps of at most `halo` along each axis.

        Each is in its place, and they are followed across joined edges. With a halo of 1, linked
        cells touch at a side or a corner. With 2 they share a neighbour.
        """
        return [_wrap(part) for part in self._cells.components(_halo(halo))]

    def matches(
        self, part: Pattern, halo: int = 1, turned: bool = False, phases: bool = False
    ) -> list[Pattern]:
        """Each copy of `part` in this pattern, once and in its place, in reading order.

        A copy has the part's cells in their states, and every other cell within `halo` of those is
        dead. With `turned` it may be turned or mirrored, and with `phases` it may be in any phase
        of an oscillator or a spaceship. On a torus it may cross the seams.
        """
        found = self._cells.matches(_sought(part, phases), _halo(halo), bool(turned))
        return [_wrap(copy) for copy in found]

    def count_matches(
        self, part: Pattern, halo: int = 1, turned: bool = False, phases: bool = False
    ) -> int:
        """How many `matches` there are, even if they are too many to list."""
        return self._cells.count_matches(_sought(part, phases), _halo(halo), bool(turned))

    def replace(self, old: Pattern, new: Pattern, halo: int = 1, turned: bool = False) -> Pattern:
        """This pattern with each of the `matches` of `old` taken out, and `new` put in.

        `new` is moved and turned as `old` was, so draw the two in their places relative to each
        other. Every match is found before any is changed.
        """
        parts = _cells_of(old, "the old part"), _cells_of(new, "the new part")
        return _wrap(self._cells.replace(*parts, _halo(halo), bool(turned)))

    def find(self, part: Pattern) -> list[tuple[int, int]]:
        """Each (dx, dy) for which `part.shift(dx, dy)` is in this pattern.

        The dead cells in the part's box must match as well as the live ones. On a torus the box may
        cross the seams.
        """
        return self._cells.find(_cells_of(part, "the part to find"))

    def identify(self, max: int | None = None, *, progress: Progress = False) -> Identity:
        """What kind of pattern this is, as far as `max` generations show.

        Here and in `census`, the default is that of the command's `--max`.
        """
        with Watching(progress) as watcher:
            answer = runtime.current().identify(self._cells, whole_or_none(max, "max"), watcher)
        return Identity(**json.loads(answer))

    def census(self, max: int | None = None, *, progress: Progress = False) -> Census:
        """Runs the pattern until it settles, or for `max` generations, and counts its objects."""
        with Watching(progress) as watcher:
            answer = runtime.current().census(self._cells, whole_or_none(max, "max"), watcher)
        return replace(Census.from_json(answer), _rule=self.rule)

    def objects(self, max: int | None = None, *, progress: Progress = False) -> list[Pattern]:
        """The objects that `census` counts, each in its place at the generation when it does."""
        with Watching(progress) as watcher:
            found = runtime.current().objects(self._cells, whole_or_none(max, "max"), watcher)
        return [_wrap(part) for part in found]

    def rle(self) -> str:
        """The pattern as RLE, with its place, generation, rule and comments."""
        return self._cells.rle()

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        view: View | None = None,
        scale: float | None = None,
        palette: Palette | None = None,
        generations: int | None = None,
        every: int | None = None,
        fps: float | None = None,
    ) -> None:
        """Writes any format that `emberlife run -o` writes, by the path's ending.

        The other arguments are for pictures and animations, and are those of `animate`.
        """
        export = Export(generations, every, fps, view, scale, palette)
        for note in runtime.current().save(self._cells, path, export):
            warnings.warn(note, stacklevel=2)

    def image(
        self, view: View | None = None, scale: float | None = None, palette: Palette | None = None
    ) -> Image:
        """A PNG of the pattern, which shows in a notebook. The arguments are those of `animate`."""
        png = runtime.current().png(self._cells, Export(view=view, scale=scale, palette=palette))
        return Image(png, SHOWN_SIDE if scale is None else None)

    def animate(
        self,
        generations: int | None = None,
        *,
        every: int | None = None,
        fps: float | None = None,
        view: View | None = None,
        scale: float | None = None,
        palette: Palette | None = None,
    ) -> Animation:
        """The next generations as a GIF, which plays in a notebook.

        It goes on for `generations`, with a frame for `every` so many, at `fps` frames a second.
        Without `generations` it is one period long if what it shows repeats, and otherwise has 120
        frames.

        It shows the box `view`, or with "body" the pattern without its escaped ships, at `scale`
        pixels a cell. `palette` is "ember", "clear", "paper", "plain" or a palette file. The
        defaults are those of `emberlife run`.
        """
        export = Export(generations, every, fps, view, scale, palette)
        return Animation(runtime.current().gif(self._cells, export))

    def show(self) -> None:
        """Opens the pattern in the window, and waits until that is closed."""
        import subprocess

        command = [sys.executable, "-m", "emberlife", "-"]
        ended = subprocess.run(command, input=self._cells.text().encode(), stderr=subprocess.PIPE)
        if ended.returncode != 0:
            raise Error(ended.stderr.decode(errors="replace").strip())

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.image()._repr_png_()

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        figures = f"population {self.population:,}, {self.rule}, generation {self.generation:,}"
        return f"<Pattern{name}: {figures}>"

    def __reduce__(self) -> tuple[Callable[[str], Pattern], tuple[str]]:
        return _unpickle, (self._cells.text(),)


def _wrap(cells: _native.Pattern) -> Pattern:
    pattern = object.__new__(Pattern)
    pattern._cells = cells
    return pattern


def _unpickle(stored: str) -> Pattern:
    """Stored pickles name this function, so it must stay here."""
    return _wrap(_native.Pattern.read(stored.encode(), None)[0])
