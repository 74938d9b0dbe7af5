"""Golly's commands for the view. A script is not watched as it runs, so these only remember what
they are told. The window fits its view afterwards if the script has asked for that."""

from collections.abc import Sequence

from .control import number_in, spelt
from .session import corners, session

__all__ = [
    "autoupdate",
    "check",
    "dokey",
    "fit",
    "fitsel",
    "getcolor",
    "getcolors",
    "getcursor",
    "getkey",
    "getmag",
    "getoption",
    "getpos",
    "getview",
    "setcolor",
    "setcolors",
    "setcursor",
    "setmag",
    "setoption",
    "setpos",
    "setview",
    "update",
    "visrect",
]

VIEW = (1280, 720)
WHITE = (255, 255, 255)
OPTIONS = {"boldspacing": 10, "drawingstate": 1, "opacity": 80, "savexrle": 1, "showgrid": 1}


def setpos(x: str, y: str) -> None:
    """Notes the middle of the view."""
    session.layer.position = (number_in(x), number_in(y))


def getpos(sepchar: str = "\0") -> tuple[str, str]:
    """The middle of the view."""
    x, y = session.layer.position
    return spelt(x, sepchar), spelt(y, sepchar)


def setmag(mag: int) -> None:
    """Notes the magnification."""
    session.layer.magnification = mag


def getmag() -> int:
    """The magnification."""
    return session.layer.magnification


def fit() -> None:
    """Has the window fit the pattern when the script ends."""
    session.has_fitted = True


def fitsel() -> None:
    """As `fit`, if there is a selection."""
    session.layer.selected_box()
    fit()


def visrect(rect_list: Sequence[int]) -> bool:
    """Every rectangle counts as visible."""
    return bool(corners(rect_list))


def getview(index: int = -1) -> tuple[int, int]:
    """The size of a usual window."""
    return VIEW


def setoption(name: str, value: int) -> int:
    """Notes an option, and returns what it was."""
    old = getoption(name)
    session.options[name] = int(value)
    return old


def getoption(name: str) -> int:
    """An option."""
    return session.options.get(name, OPTIONS.get(name, 0))


def setcursor(string: str) -> str:
    """Notes the cursor, and returns what it was."""
    old, session.cursor = session.cursor, string
    return old


def getcursor() -> str:
    """The cursor."""
    return session.cursor


def getcolors(state: int = -1) -> list[int]:
    """Each state, followed by its red, green and blue. Dead cells are black and others white."""
    states = range(session.layer.states) if state < 0 else [state]
    return [number for own in states for number in (own, *(WHITE if own else (0, 0, 0)))]


def getcolor(name: str) -> tuple[int, int, int]:
    """Every part of the interface counts as white."""
    return WHITE


def setcolor(name: str, r: int, g: int, b: int) -> tuple[int, int, int]:
    """The user's colours are kept."""
    return WHITE


def setcolors(color_list: Sequence[int]) -> None:
    """The user's colours are kept."""


def setview(wd: int, ht: int) -> None:
    """The window keeps its size."""


def update() -> None:
    """The world is shown when the script ends."""


def autoupdate(is_on: bool) -> None:
    """The world is shown when the script ends."""


def check(is_on: bool) -> None:
    """A script can always be stopped."""


def getkey() -> str:
    """No key ever reaches a script."""
    return ""


def dokey(key: str) -> None:
    """The window has had every key already."""
