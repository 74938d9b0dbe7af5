"""What a running script works on: its layers, its clipboard and its user."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from .. import _native
from ..errors import Error, InputError, coordinate

Cell = tuple[int, int, int]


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


class Layer:
    """One world. Scripts set cells one at a time, so those wait here and are set together."""

    def __init__(self, pattern: _native.Pattern, name: str = "untitled") -> None:
        self.name = name
        self.path = ""
        self.selection: list[int] = []
        self.algorithm = "QuickLife"
        self.base = 10
        self.exponent = 0
        self.position = (0, 0)
        self.magnification = 0
        # What Reset goes back to, once the world has run.
        self.start: _native.Pattern | None = None
        self.pattern = pattern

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
    cursor: str = "Draw"

    @property
    def layer(self) -> Layer:
        return self.layers[self.index]


session = Session()
