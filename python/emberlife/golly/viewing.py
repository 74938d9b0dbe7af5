"""Golly's commands for the view. A script is not watched as it runs, so these only keep account of
a view. The window fits its own afterwards if the script has asked for that."""

from collections.abc import Sequence

from .control import number_in, spelt
from .session import MOST_MAGNIFICATION, session

__all__ = [
    "autoupdate",
    "fit",
    "fitsel",
    "getmag",
    "getpos",
    "getview",
    "setmag",
    "setpos",
    "setview",
    "update",
    "visrect",
]

# At this magnification the whole plane is less than a pixel.
LEAST_MAGNIFICATION = -64


def setpos(x: str, y: str) -> None:
    """Notes the middle of the view."""
    position = (number_in(x), number_in(y))
    session.layer.check_place(*position)
    session.layer.position = position


def getpos(sepchar: str | bytes = "\0") -> tuple[str, str]:
    """The middle of the view."""
    x, y = session.layer.position
    return spelt(x, sepchar), spelt(y, sepchar)


def setmag(mag: int) -> None:
    """Notes the magnification."""
    session.layer.magnification = min(max(mag, LEAST_MAGNIFICATION), MOST_MAGNIFICATION)


def getmag() -> int:
    """The magnification: a cell is 2 to this power pixels wide."""
    return session.layer.magnification


def is_in_view(box: Sequence[int]) -> bool:
    layer = session.layer
    for first, last, middle, pixels in zip(
        box[:2], box[2:], layer.position, session.view, strict=True
    ):
        cells = pixels / 2.0**layer.magnification
        edge = middle - int(cells) // 2
        if first < edge or last - edge >= cells:
            return False
    return True


def fit_to(box: Sequence[int]) -> None:
    layer = session.layer
    left, top, right, bottom = box
    layer.position = ((left + right + 1) // 2, (top + bottom + 1) // 2)
    layer.magnification = MOST_MAGNIFICATION
    while layer.magnification > LEAST_MAGNIFICATION and not is_in_view(box):
        layer.magnification -= 1
    session.has_fitted = True


def fit() -> None:
    """Fits the view to the pattern."""
    fit_to(session.layer.pattern.bounds or [0, 0, 0, 0])


def fitsel() -> None:
    """Fits the view to the selection."""
    fit_to(session.layer.selected_box())


def visrect(rect_list: Sequence[int]) -> int:
    """1 if the whole rectangle is in view, or else 0."""
    return int(is_in_view(session.layer.box_of(rect_list)))


def getview(index: int = -1) -> tuple[int, int]:
    """The view's size in pixels, which is at first that of a usual window."""
    return session.view


def setview(wd: int, ht: int) -> None:
    """Notes the view's size. The window keeps its own."""
    session.view = (max(wd, 0), max(ht, 0))


def update() -> None:
    """The world is shown when the script ends."""


def autoupdate(is_on: bool) -> None:
    """The world is shown when the script ends."""
