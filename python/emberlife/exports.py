"""Pictures and animations: what is asked of them, and the results, which show in a notebook."""

from __future__ import annotations

import base64
import html
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from .errors import InputError, coordinate, whole, whole_or_none

Bounds = tuple[int, int, int, int]
View = Sequence[int] | Literal["body"]
Palette = str | os.PathLike[str]

# A notebook shows a picture at most this many pixels long, unless its scale was given.
SHOWN_SIDE = 480


def _data_address(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _write(data: bytes, ending: str, path: str | os.PathLike[str]) -> None:
    """Writes a file, unless its name has an ending other than that of its format."""
    if Path(path).suffix.lower() not in (ending, ""):
        raise InputError(f"{path}: the name must end in {ending}; `Pattern.save` has other formats")
    Path(path).write_bytes(data)


@dataclass(frozen=True)
class Image:
    """A PNG, which shows in a notebook."""

    png: bytes = field(repr=False)
    # It is shrunk on the page if it is longer than this.
    _shown_side: int | None = field(default=None, repr=False, compare=False)

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height in pixels."""
        # They are the first two numbers of a PNG's header.
        return int.from_bytes(self.png[16:20], "big"), int.from_bytes(self.png[20:24], "big")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the PNG."""
        _write(self.png, ".png", path)

    def _shown_size(self) -> tuple[int, int]:
        width, height = self.size
        if self._shown_side is None:
            return width, height
        shrink = max(1, max(width, height) / self._shown_side)
        return max(1, round(width / shrink)), max(1, round(height / shrink))

    def _tag(self, description: str) -> str:
        """The picture as an element of a page."""
        width, _ = self._shown_size()
        source = _data_address("png", self.png)
        return f'<img src="{source}" alt="{html.escape(description)}" width="{width}">'

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        width, height = self._shown_size()
        return self.png, {"width": width, "height": height}

    def __repr__(self) -> str:
        width, height = self.size
        return f"<Image: {width} x {height} pixels>"


@dataclass(frozen=True)
class Animation:
    """A looping GIF, which plays in a notebook."""

    gif: bytes = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the GIF."""
        _write(self.gif, ".gif", path)

    def _repr_html_(self) -> str:
        source = _data_address("gif", self.gif)
        return f'<img src="{source}" alt="A pattern as it evolves" style="max-height: 480px">'


def checked_bounds(bounds: Sequence[int]) -> Bounds:
    if len(bounds) != 4:
        raise InputError(f"a box is (x0, y0, x1, y1), not {bounds!r}")
    left, top, right, bottom = map(coordinate, bounds)
    return left, top, right, bottom


class Export:
    """The checked arguments of a picture or an animation. The library decides any that is None."""

    def __init__(
        self,
        generations: int | None = None,
        every: int | None = None,
        fps: float | None = None,
        view: View | None = None,
        scale: float | None = None,
        palette: Palette | None = None,
    ) -> None:
        if isinstance(view, str) and view != "body":
            raise InputError(f'a view is (x0, y0, x1, y1) or "body", not {view!r}')
        if not isinstance(palette, str | os.PathLike | None):
            raise InputError(f"a palette is a name or a file, not {palette!r}")
        self.generations = whole_or_none(generations, "generations")
        self.every = None if every is None else whole(every, "every", 1)
        self.fps = fps
        self.shows_body = isinstance(view, str)
        self.bounds = None if view is None or isinstance(view, str) else checked_bounds(view)
        self.scale = scale
        self.palette = palette
