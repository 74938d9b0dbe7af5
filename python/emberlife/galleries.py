"""Pictures of many patterns side by side, for a notebook."""

from __future__ import annotations

import html
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from .errors import InputError
from .exports import Image, Palette, View
from .pattern import Pattern
from .tables import PLAIN_TEXT

# Each picture is shown at most this many pixels long, unless the scale was given.
SHOWN_SIDE = 160


@dataclass(frozen=True)
class Gallery:
    """Pictures with their captions, which show side by side in a notebook."""

    images: tuple[Image, ...]
    captions: tuple[str, ...]

    def _repr_html_(self) -> str:
        figures = "".join(map(_figure, self.images, self.captions))
        style = "display: flex; flex-wrap: wrap; align-items: flex-end; gap: 12px"
        return f'<div {PLAIN_TEXT} style="{style}">{figures}</div>'


def _figure(image: Image, caption: str) -> str:
    style = f"max-width: {SHOWN_SIDE}px; margin: auto; overflow-wrap: anywhere"
    words = f'<figcaption style="{style}">{html.escape(caption)}</figcaption>'
    return f'<figure style="margin: 0; text-align: center">{image._tag(caption)}{words}</figure>'


def gallery(
    patterns: Iterable[Pattern] | Mapping[Any, Pattern],
    view: View | None = None,
    scale: float | None = None,
    palette: Palette | None = None,
) -> Gallery:
    """Pictures of `patterns` side by side. The other arguments are those of `Pattern.image`.

    Each is captioned with its key if they come as a dictionary. Otherwise it has its name, or else
    its place in the list.
    """
    if isinstance(patterns, str) or not isinstance(patterns, Iterable):
        raise InputError(f"a gallery takes a list or a dictionary of patterns, not {patterns!r}")
    has_keys = isinstance(patterns, Mapping)
    keyed = patterns.items() if isinstance(patterns, Mapping) else enumerate(patterns)
    images = []
    captions = []
    for key, pattern in keyed:
        if not isinstance(pattern, Pattern):
            raise InputError(f"a gallery holds Patterns, not {type(pattern).__name__}")
        png = pattern.image(view, scale, palette).png
        images.append(Image(png, SHOWN_SIDE if scale is None else None))
        captions.append(str(key) if has_keys else pattern.name or str(key))
    return Gallery(tuple(images), tuple(captions))
