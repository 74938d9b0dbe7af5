"""Golly's editing commands."""

import builtins
import random
import re
from collections.abc import Sequence

from .. import _native
from ..errors import InputError, whole
from .cell_lists import moved, pack, unpack
from .session import corners, rectangle, session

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

HEADER = re.compile(r"^x\s*=\s*(\d+)\s*,\s*y\s*=\s*(\d+)", re.MULTILINE)


def new(title: str) -> None:
    """Empties the world, and keeps its rule."""
    layer = session.layer
    layer.pattern = layer.pattern.cleared().with_generation(0)
    layer.name = title or layer.name
    layer.selection, layer.start, layer.exponent, layer.path = [], None, 0, ""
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
    session.layer.selection = rectangle(corners(rect_list)) if len(rect_list) > 0 else []


def getcells(rect_list: Sequence[int]) -> list[int]:
    """The cells of a rectangle."""
    if len(rect_list) == 0:
        return []
    layer = session.layer
    return pack(layer.pattern.cropped(corners(rect_list)).cells(), layer.states > 2)


def hash(rect_list: Sequence[int]) -> int:
    """A number that is the same for the same cells, wherever their rectangle lies."""
    left, top, *_ = box = corners(rect_list)
    cells = session.layer.pattern.cropped(box).cells()
    return builtins.hash(tuple((x - left, y - top, state) for x, y, state in cells)) % 2**31


def blended(mode: str, old: int, new: int, states: int) -> int:
    """The state that a cell gets when `new` is put on `old`."""
    if mode == "xor":
        return old ^ new if old ^ new < states else 0
    if mode == "and":
        return old if old == new else 0
    if mode == "not":
        return 0 if new else old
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
    for x, y, state in moved(unpack(cell_list), x0, y0, axx, axy, ayx, ayy):
        is_plain = mode == "or" and state > 0
        layer.put(x, y, state if is_plain else blended(mode, layer.get(x, y), state, layer.states))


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
    if layer.states > 2:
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
    """Turns the selection: clockwise if `direction` is 0, and anticlockwise if it is 1."""
    left, top, right, bottom = session.layer.selected_box()
    middle_x = left + (right - left) // 2
    middle_y = top + (bottom - top) // 2
    new_left = middle_x + top - middle_y
    new_top = middle_y + left - middle_x
    selection = [new_left, new_top, bottom - top + 1, right - left + 1]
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
    layer = session.layer
    left, top, right, bottom = box = layer.selected_box()
    cells = layer.pattern.cropped(box).cells()
    # The plane has room for the cells wherever their corner is put.
    world = _native.Pattern().with_rule(layer.pattern.rule.partition(":")[0])
    pattern = world.with_cells(moved(cells, -left, -top, 1, 0, 0, 1))
    first_x, first_y, *_ = pattern.bounds or (0, 0)
    header, *rows = (line for line in pattern.rle().splitlines() if not line.startswith("#"))
    header = HEADER.sub(f"x = {right - left + 1}, y = {bottom - top + 1}", header)
    # RLE starts at the box round the cells, so each row gets the empty columns before that.
    body, _, rule_file = "\n".join(rows).partition("!")
    indent = f"{first_x}{'.' if layer.states > 2 else 'b'}" if first_x else ""
    body = (f"{first_y}$" if first_y else "") + indent + body.replace("$", "$" + indent)
    session.clipboard = f"{header}\n{body}!{rule_file}\n"


def cut() -> None:
    """Copies the selection and clears it."""
    copy()
    clear(0)


def read_clipboard() -> tuple[_native.Pattern, int, int]:
    """The clipboard's pattern from (0, 0), with its width and height."""
    text = re.sub(r"(?m)^#CXRLE.*\n", "", session.clipboard)
    pattern, _ = _native.Pattern.read(text.encode(), session.layer.pattern.rule.partition(":")[0])
    left, top, right, bottom = pattern.bounds or (0, 0, -1, -1)
    header = HEADER.search(text)
    if header is None or min(left, top) < 0:
        return pattern.shifted(-left, -top), right - left + 1, bottom - top + 1
    return pattern, max(int(header[1]), right + 1), max(int(header[2]), bottom + 1)


def getclip() -> list[int]:
    """The clipboard's width and height, and then its cells."""
    pattern, width, height = read_clipboard()
    return [width, height, *pack(pattern.cells(), pattern.states > 2)]


def paste(x: int, y: int, mode: str) -> None:
    """Pastes the clipboard with its corner at (x, y)."""
    mode = checked_mode(mode, ["and", "copy", "or", "xor"])
    pattern, width, height = read_clipboard()
    layer = session.layer
    cells = moved(pattern.cells(), x, y, 1, 0, 0, 1)
    if mode in ("and", "copy") and width > 0 and height > 0:
        under = layer.pattern.cropped(corners([x, y, width, height]))
        layer.pattern = layer.pattern.difference(under)
        cells = [cell for cell in cells if mode == "copy" or under.cell(*cell[:2]) == cell[2]]
    putcells(pack(cells, True), mode="xor" if mode == "xor" else "or")
