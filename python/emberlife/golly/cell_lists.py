"""Golly's cell lists. One of two states is [x, y, ...], and has an even length. One of more states
is [x, y, state, ...], with a 0 at its end if that is needed to make its length odd."""

import re
from collections.abc import Iterable, Sequence

from .. import _native, runtime
from ..errors import InputError, whole
from .session import Cell, session

__all__ = ["evolve", "join", "parse", "transform"]

# Under this header, RLE may have any state.
ANY_STATES = "x = 0, y = 0, rule = /2/256\n"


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


def parse_runs(text: str) -> list[Cell]:
    """Golly's `parse` is more forgiving than any file's reader, so the text is tidied first."""
    body = text.partition("!")[0]
    # A prefix with no capital straight after it is a live cell.
    body = re.sub(r"[p-y](?![A-X])", "o", body)
    # Any other character is passed over, even white space, and takes its count with it.
    body = re.sub(r"[0-9]*([^0-9bo.$p-yA-X]|\Z)", "", body)
    return _native.Pattern.parse(f"{ANY_STATES}{body}!").cells()


def parse(
    string: str, x0: int = 0, y0: int = 0, axx: int = 1, axy: int = 0, ayx: int = 0, ayy: int = 1
) -> list[int]:
    """The cells of RLE with no header, or of rows of dots and stars."""
    if not isinstance(string, str):
        raise InputError(f"parse takes a string, not {type(string).__name__}")
    if "*" in string:
        rows = filter(None, (re.sub(r"[^.*]", "", line) for line in string.split("\n")))
        cells = [(x, y, 1) for y, row in enumerate(rows) for x, c in enumerate(row) if c == "*"]
    else:
        cells = parse_runs(string)
    with_states = "*" not in string and re.search("[.p-yA-X]", string) is not None
    return pack(moved(cells, x0, y0, axx, axy, ayx, ayy), with_states)
