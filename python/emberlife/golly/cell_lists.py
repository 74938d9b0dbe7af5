"""Golly's cell lists. One of two states is [x, y, ...], and has an even length. One of more states
is [x, y, state, ...], with a 0 at its end if that is needed to make its length odd."""

import re
from collections.abc import Iterable, Sequence

from .. import runtime
from ..errors import InputError, whole
from .session import Cell, session

__all__ = ["evolve", "join", "parse", "transform"]

RUN = re.compile(r"(\d*)([p-y]?[A-X]|[bo.$])")


def has_states(cell_list: Sequence[int]) -> bool:
    return len(cell_list) % 2 == 1


def unpack(cell_list: Sequence[int]) -> list[Cell]:
    # Scripts subclass list and give [] another meaning, so this works on a plain copy.
    numbers = list(map(int, cell_list))
    if has_states(numbers):
        return list(zip(numbers[::3], numbers[1::3], numbers[2::3], strict=False))
    return [(x, y, 1) for x, y in zip(numbers[::2], numbers[1::2], strict=True)]


def pack(cells: Iterable[Cell], with_states: bool) -> list[int]:
    if not with_states:
        return [number for x, y, _ in cells for number in (x, y)]
    numbers = [number for cell in cells for number in cell]
    return [*numbers, 0] if numbers and not has_states(numbers) else numbers


def moved(
    cells: Iterable[Cell], x0: int, y0: int, axx: int, axy: int, ayx: int, ayy: int
) -> list[Cell]:
    x0, y0 = int(x0), int(y0)
    return [(x0 + x * axx + y * axy, y0 + x * ayx + y * ayy, state) for x, y, state in cells]


def transform(
    cell_list: Sequence[int],
    x0: int,
    y0: int,
    axx: int = 1,
    axy: int = 0,
    ayx: int = 0,
    ayy: int = 1,
) -> list[int]:
    """Multiplies each cell's place by a matrix, and then moves it."""
    return pack(moved(unpack(cell_list), x0, y0, axx, axy, ayx, ayy), has_states(cell_list))


def join(cell_list1: Sequence[int], cell_list2: Sequence[int]) -> list[int]:
    """The cells of both lists."""
    with_states = has_states(cell_list1) or has_states(cell_list2)
    return pack(unpack(cell_list1) + unpack(cell_list2), with_states)


def evolve(cell_list: Sequence[int], numgens: int) -> list[int]:
    """The cells so many generations on, under the present rule."""
    start = session.layer.pattern.cleared().with_generation(0).with_cells(unpack(cell_list))
    later = runtime.current().advance(start, whole(numgens, "numgens"), None)
    return pack(later.cells(), later.states > 2)


def state_of(symbol: str) -> int:
    if symbol in "bo.":
        return int(symbol == "o")
    prefix = 24 * (ord(symbol[0]) - ord("o")) if len(symbol) == 2 else 0
    return prefix + ord(symbol[-1]) - ord("A") + 1


def parse_runs(text: str) -> list[Cell]:
    cells: list[Cell] = []
    x = y = 0
    for digits, symbol in RUN.findall("".join(text.partition("!")[0].split())):
        count = int(digits or 1)
        if symbol == "$":
            x, y = 0, y + count
            continue
        if state := state_of(symbol):
            cells.extend((x + step, y, state) for step in range(count))
        x += count
    return cells


def parse(
    string: str, x0: int = 0, y0: int = 0, axx: int = 1, axy: int = 0, ayx: int = 0, ayy: int = 1
) -> list[int]:
    """The cells of RLE with no header, or of rows of dots and stars."""
    if not isinstance(string, str):
        raise InputError(f"parse takes a string, not {type(string).__name__}")
    if "*" in string:
        rows = filter(None, (re.sub(r"[^.*]", "", line) for line in string.splitlines()))
        cells = [(x, y, 1) for y, row in enumerate(rows) for x, c in enumerate(row) if c == "*"]
    else:
        cells = parse_runs(string)
    with_states = "*" not in string and re.search("[A-X]", string.partition("!")[0]) is not None
    return pack(moved(cells, x0, y0, axx, axy, ayx, ayy), with_states)
