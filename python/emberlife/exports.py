"""Pictures and animations: what is asked of them, and a GIF that plays in a notebook."""

from __future__ import annotations

import base64
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from .errors import InputError, coordinate, whole, whole_or_none

Bounds = tuple[int, int, int, int]
View = Sequence[int] | Literal["body"]
Palette = str | os.PathLike[str]


@dataclass(frozen=True)
class Animation:
    """A looping GIF, which plays in a notebook."""

    gif: bytes = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the GIF."""
        with open(path, "wb") as file:
            file.write(self.gif)

    def _repr_html_(self) -> str:
        source = f"data:image/gif;base64,{base64.b64encode(self.gif).decode()}"
        return f'<img src="{source}" alt="A pattern as it evolves" style="max-height: 480px">'


def checked_bounds(bounds: Sequence[int]) -> Bounds:
    if len(bounds) != 4:
        raise InputError(f"a box is (x0, y0, x1, y1), not {bounds!r}")
    left, top, right, bottom = map(coordinate, bounds)
    return left, top, right, bottom


class Export:
    """The checked arguments of `save` and `animate`. The library decides those that are None."""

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
