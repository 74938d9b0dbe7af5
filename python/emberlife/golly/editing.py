"""Golly's editing commands."""

import ctypes
import random
import re
from collections.abc import Sequence

from .. import _native
from ..errors import InputError, whole
from .cell_lists import has_states, moved, pack, unpack
from .session import Layer, corners, rectangle, session

__all__ = [
    "clear",
    "copy",
    "cut",
    "flip",
    "getcell",
    "getcells",
    "getclip",
    "getclipstr",
    "getrect",
    "getselrect",
    "hash",
    "new",
    "paste",
    "putcells",
    "randfill",
    "rotate",
    "select",
    "setcell",
    "setclipstr",
    "shrink",
]

HEADER = re.compile(r"^\s*x\s*=\s*(\d+)\s*,\s*y\s*=\s*(\d+)", re.MULTILINE)
# Scripts hold hashes as constants, so these are Golly's numbers.
HASH_START = 31415962
HASH_FACTOR = 1000003


def new(title: str) -> None:
    """Empties the world, and keeps its rule."""
    old = session.layer
    empty = old.pattern.cleared().with_generation(0)
    session.layer = Layer(empty, title or old.name, old.algorithm)
    session.cursor = "Draw"
    session.has_fitted = True


def getcell(x: int, y: int) -> int:
    """A cell's state."""
    return session.layer.get(int(x), int(y))


def setcell(x: int, y: int, state: int) -> None:
    """Gives a cell a state."""
    session.layer.put(int(x), int(y), int(state))


def getrect() -> list[int]:
    """The rectangle round the cells."""
    return rectangle(session.layer.pattern.bounds)


def getselrect() -> list[int]:
    """The selection."""
    return list(session.layer.selection)


def select(rect_list: Sequence[int]) -> None:
    """Selects a rectangle, or nothing if the list is empty."""
    layer = session.layer
    layer.selection = rectangle(layer.box_of(rect_list)) if len(rect_list) > 0 else []


def getcells(rect_list: Sequence[int]) -> list[int]:
    """The cells of a rectangle."""
    if len(rect_list) == 0:
        return []
    layer = session.layer
    return pack(layer.pattern.cropped(layer.box_of(rect_list)).cells(), layer.states > 2)


def hash(rect_list: Sequence[int]) -> int:
    """A number that is the same for the same cells, wherever their rectangle lies."""
    layer = session.layer
    left, top, *_ = box = layer.box_of(rect_list)
    value = HASH_START
    for x, y, state in layer.pattern.cropped(box).cells():
        numbers = (y - top, x - left, state) if layer.states > 2 else (y - top, x - left)
        for number in numbers:
            value = (value * HASH_FACTOR ^ number) % 2**32
    return ctypes.c_int32(value).value


def blended(mode: str, old: int, new: int, states: int) -> int:
    """The state that a cell gets when `new` is put on `old`."""
    if mode == "xor":
        return old ^ new if old ^ new < states else old
    if mode == "and":
        return old if old == new else 0
    if mode == "not":
        return states - 1 - new
    return new if new or mode == "copy" else old


def checked_mode(mode: str, modes: Sequence[str]) -> str:
    if mode.lower() not in modes:
        raise InputError(f"the mode is one of {', '.join(modes)}, not {mode!r}")
    return mode.lower()


def putcells(
    cell_list: Sequence[int],
    x0: int = 0,
    y0: int = 0,
    axx: int = 1,
    axy: int = 0,
    ayx: int = 0,
    ayy: int = 1,
    mode: str = "or",
) -> None:
    """Puts cells into the world, after transforming them."""
    mode = checked_mode(mode, ["and", "copy", "not", "or", "xor"])
    layer = session.layer
    with_states = has_states(cell_list)
    for x, y, state in moved(unpack(cell_list), x0, y0, axx, axy, ayx, ayy):
        if mode == "or" and state != 0:
            layer.put(x, y, state)
        elif mode == "not" and not with_states:
            layer.put(x, y, 0)
        elif mode == "xor" and not with_states:
            # Golly refuses this too, where the cell is in a higher state.
            layer.put(x, y, 1 - layer.get(x, y))
        else:
            layer.put(x, y, blended(mode, layer.get(x, y), state, layer.states))


def clear(where: int) -> None:
    """Clears inside the selection if `where` is 0, and outside it if that is 1."""
    layer = session.layer
    inside = layer.pattern.cropped(layer.selected_box())
    layer.pattern = inside if where else layer.pattern.difference(inside)


def shrink(remove_if_empty: bool = False) -> None:
    """Fits the selection to its cells."""
    layer = session.layer
    bounds = layer.pattern.cropped(layer.selected_box()).bounds
    if bounds is not None or remove_if_empty:
        layer.selection = rectangle(bounds)


def randfill(percentage: int) -> None:
    """Fills the selection at random."""
    layer = session.layer
    density = whole(percentage, "the percentage", 1, 100) / 100
    layer.pattern = layer.pattern.filled(layer.selected_box(), density, random.getrandbits(32))
    if layer.states > 2 and layer.algorithm != "Larger than Life":
        for x, y, _ in layer.pattern.cropped(layer.selected_box()).cells():
            layer.put(x, y, random.randrange(1, layer.states))


def replace_selection(x0: int, y0: int, matrix: Sequence[int], selection: list[int]) -> None:
    layer = session.layer
    cells = layer.pattern.cropped(layer.selected_box()).cells()
    clear(0)
    layer.selection = selection
    clear(0)
    layer.pattern = layer.pattern.with_cells(moved(cells, x0, y0, *matrix))


def flip(direction: int) -> None:
    """Mirrors the selection: left to right if `direction` is 0, and top to bottom if it is 1."""
    left, top, right, bottom = session.layer.selected_box()
    if direction:
        replace_selection(0, top + bottom, (1, 0, 0, -1), getselrect())
    else:
        replace_selection(left + right, 0, (-1, 0, 0, 1), getselrect())


def rotate(direction: int) -> None:
    """Turns the selection: clockwise if `direction` is 0, and anticlockwise if it is 1.

    Nothing happens if the selection would leave the grid.
    """
    left, top, right, bottom = session.layer.selected_box()
    middle_x = left + (right - left) // 2
    middle_y = top + (bottom - top) // 2
    new_left = middle_x + top - middle_y
    new_top = middle_y + left - middle_x
    selection = [new_left, new_top, bottom - top + 1, right - left + 1]
    if session.layer.within_grid(selection) != selection:
        return
    if direction:
        replace_selection(new_left - top, new_top + right, (0, 1, -1, 0), selection)
    else:
        replace_selection(new_left + bottom, new_top - left, (0, -1, 1, 0), selection)


def getclipstr() -> str:
    """The clipboard's text."""
    return session.clipboard


def setclipstr(string: str) -> None:
    """Puts text on the clipboard."""
    session.clipboard = string


def copy() -> None:
    """Puts the selection on the clipboard, as RLE of the selection's own size."""
    session.clipboard = session.layer.pattern.rle_in(session.layer.selected_box())


def cut() -> None:
    """Copies the selection and clears it."""
    copy()
    clear(0)


def read_clipboard() -> tuple[_native.Pattern, int, int]:
    """The clipboard's pattern from (0, 0), with its width and height, margins included."""
    if not session.clipboard.strip():
        raise InputError("there is no pattern on the clipboard")
    # A position or a grid would move the cells away from the corner of their header's box.
    text = re.sub(r"(?m)^#CXRLE.*\n", "", session.clipboard)
    text = re.sub(r"(?m)^(\s*x\s*=.*rule\s*=[^:\n]*):\S*", r"\1", text)
    try:
        pattern, _ = _native.Pattern.read(text.encode(), None)
    except InputError:
        # The text may have the world's states, and not name their rule.
        rule = session.layer.pattern.rule.partition(":")[0]
        pattern, _ = _native.Pattern.read(text.encode(), rule)
    left, top, right, bottom = pattern.bounds or (0, 0, 0, 0)
    if header := HEADER.search(text):
        width, height = int(header[1]), int(header[2])
    elif re.fullmatch(r"[.oO*\s]+", text):
        width, height = max(map(len, text.split())), len(text.strip().splitlines())
    else:
        return pattern.shifted(-left, -top), right - left + 1, bottom - top + 1
    return pattern, max(width, right + 1), max(height, bottom + 1)


def getclip() -> list[int]:
    """The clipboard's width and height, and then its cells."""
    pattern, width, height = read_clipboard()
    return [width, height, *pack(pattern.cells(), pattern.states > 2)]


def paste(x: int, y: int, mode: str) -> None:
    """Pastes the clipboard with its corner at (x, y).

    Cells beyond the grid are left out, and a state that the rule lacks becomes its highest.
    """
    mode = checked_mode(mode, ["and", "copy", "or", "xor"])
    layer = session.layer
    layer.check_place(x, y)
    pattern, width, height = read_clipboard()
    left, top, right, bottom = box = corners(layer.within_grid([x, y, width, height]))
    cells = moved(pattern.cropped([0, 0, right - left, bottom - top]).cells(), x, y, 1, 0, 0, 1)
    under = layer.pattern.cropped(box)
    if mode in ("and", "copy"):
        layer.pattern = layer.pattern.difference(under)
    for cell_x, cell_y, state in cells:
        old = under.cell(cell_x, cell_y)
        if old != 0 or mode == "and":
            state = blended(mode, old, state, layer.states)
        layer.put(cell_x, cell_y, min(state, layer.states - 1))
