"""What a running script works on: its layers, its clipboard and its user."""

from __future__ import annotations

import copy
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from .. import _native
from ..errors import Error, InputError, coordinate

Cell = tuple[int, int, int]
Colour = tuple[int, int, int]

# The engine is chosen by measurement, so an algorithm only limits the rule and sets the first base
# of the step. Each is listed with that base and with the rule that it falls back on.
ALGORITHMS = {
    "QuickLife": (10, "B3/S23"),
    "HashLife": (8, "B3/S23"),
    "Generations": (8, "12/34/3"),
    "Larger than Life": (10, "R1,C0,M0,S2..3,B3..3,NM"),
    "JvN": (8, "JvN29"),
    "Super": (8, "LifeSuper"),
    "RuleLoader": (8, "B3/S23"),
}
# At this magnification a cell is 2^5 pixels wide.
MOST_MAGNIFICATION = 5


class Stop(BaseException):
    """The script has called `exit`."""


class Cancelled(BaseException):
    """The user has refused a prompt."""


class User(Protocol):
    """Whoever sees a script's messages and answers its prompts."""

    def show(self, message: str) -> None: ...
    def note(self, message: str) -> None: ...
    def ask(self, prompt: str, initial: str) -> str: ...


@dataclass
class Console:
    """A user at the command line, who may have given the answers beforehand."""

    answers: list[str] = field(default_factory=list)

    def show(self, message: str) -> None:
        """Only the last message is printed, as only that stays in Golly's status bar."""

    def note(self, message: str) -> None:
        print(message, file=sys.stderr)

    def ask(self, prompt: str, initial: str) -> str:
        if self.answers:
            return self.answers.pop(0)
        if not sys.stdin.isatty():
            raise InputError(f"the script asks {prompt!r}; give it --answer, such as {initial!r}")
        return input(f"{prompt} [{initial}] ") or initial


def corners(rect: Sequence[int]) -> list[int]:
    """The inclusive box of Golly's [x, y, width, height]."""
    if len(rect) != 4 or rect[2] <= 0 or rect[3] <= 0:
        raise InputError(f"a rectangle is [x, y, width, height] with sides above 0, not {rect}")
    x, y, width, height = (coordinate(int(number)) for number in rect)
    return [x, y, x + width - 1, y + height - 1]


def rectangle(box: Sequence[int] | None) -> list[int]:
    """Golly's [x, y, width, height] for an inclusive box, or [] for none."""
    return [] if box is None else [box[0], box[1], box[2] - box[0] + 1, box[3] - box[1] + 1]


def comment_lines(pattern: _native.Pattern) -> list[str]:
    """A pattern's name and comments, as RLE has them."""
    name = [] if pattern.name is None else [f"#N {pattern.name}"]
    return name + [f"#C {line}" for line in pattern.comments]


class Layer:
    """One world. Scripts set cells one at a time, so those wait here and are set together."""

    def __init__(
        self, pattern: _native.Pattern, name: str = "untitled", algorithm: str = "QuickLife"
    ) -> None:
        """The layer has `algorithm` if that can run the pattern's rule."""
        self.name = name
        self.path = ""
        self.comments = comment_lines(pattern)
        self.selection: list[int] = []
        algorithms = pattern.golly_algorithms
        self.use_algorithm(algorithm if algorithm in algorithms else algorithms[0])
        self.position = (0, 0)
        self.magnification = MOST_MAGNIFICATION
        # The colours that the script has given to states.
        self.colours: dict[int, Colour] = {}
        # Reset goes back to this generation, and to the layer as it was when it ran from there.
        self.start_generation = pattern.generation
        self.start: Layer | None = None
        self.pattern = pattern

    def copy(self) -> Layer:
        twin = copy.copy(self)
        twin.drawn = dict(self.drawn)
        twin.colours = dict(self.colours)
        return twin

    def use_algorithm(self, name: str) -> None:
        self.algorithm = name
        self.base, _ = ALGORITHMS[name]
        self.exponent = 0

    @property
    def pattern(self) -> _native.Pattern:
        if self.drawn:
            cells = [(x, y, state) for (x, y), state in self.drawn.items()]
            self.pattern = self._pattern.with_cells(cells)
        return self._pattern

    @pattern.setter
    def pattern(self, pattern: _native.Pattern) -> None:
        self._pattern = pattern
        self.drawn: dict[tuple[int, int], int] = {}
        self.states = pattern.states
        self.grid = pattern.grid_bounds

    def check_place(self, x: int, y: int) -> None:
        left, top, right, bottom = self.grid
        if not (left <= x <= right and top <= y <= bottom):
            raise InputError(f"the cell ({x}, {y}) is outside the grid")

    def box_of(self, rect: Sequence[int]) -> list[int]:
        """The inclusive box of a rectangle, which must lie within the grid."""
        left, top, right, bottom = box = corners(rect)
        self.check_place(left, top)
        self.check_place(right, bottom)
        return box

    def within_grid(self, rect: Sequence[int]) -> list[int]:
        """The part of a rectangle that lies within the grid, or [] if none does."""
        left, top, right, bottom = corners(rect)
        grid_left, grid_top, grid_right, grid_bottom = self.grid
        left, top = max(left, grid_left), max(top, grid_top)
        right, bottom = min(right, grid_right), min(bottom, grid_bottom)
        return rectangle([left, top, right, bottom]) if left <= right and top <= bottom else []

    def get(self, x: int, y: int) -> int:
        self.check_place(x, y)
        state = self.drawn.get((x, y))
        return self._pattern.cell(x, y) if state is None else state

    def put(self, x: int, y: int, state: int) -> None:
        self.check_place(x, y)
        if not 0 <= state < self.states:
            raise InputError(f"{self._pattern.rule} has no state {state}")
        self.drawn[x, y] = state

    def selected_box(self) -> list[int]:
        if not self.selection:
            raise Error("there is no selection")
        return corners(self.selection)


@dataclass
class Session:
    user: User = field(default_factory=Console)
    layers: list[Layer] = field(default_factory=lambda: [Layer(_native.Pattern())])
    index: int = 0
    clipboard: str = ""
    message: str = ""
    # Whether the script has asked for the view to be fitted.
    has_fitted: bool = False
    options: dict[str, int] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    colours: dict[str, Colour] = field(default_factory=dict)
    cursor: str = "Draw"
    view: tuple[int, int] = (1280, 720)

    @property
    def layer(self) -> Layer:
        return self.layers[self.index]

    @layer.setter
    def layer(self, layer: Layer) -> None:
        self.layers[self.index] = layer


session = Session()
