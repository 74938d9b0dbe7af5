"""The objects of a census or a haul as a table with pictures, for a notebook."""

from __future__ import annotations

import html
from collections.abc import Sequence

from . import _native, runtime
from .errors import Error
from .exports import Export, Image

# An object's apgcode, and the rest of its row.
Row = tuple[str, Sequence[str | int]]

# A long table shows this many of the commonest objects, and as many of the rarest.
ROWS_AT_EACH_END = 25

# An object has this many pixels a cell, unless that would make it longer than the second number.
SCALE = 5
SHOWN_SIDE = 120

# These classes keep a notebook from typesetting what lies between two dollar signs.
PLAIN_TEXT = 'class="tex2jax_ignore mathjax_ignore"'


def _picture(apgcode: str, rule: str | None) -> str:
    """An object's picture, or nothing if its code does not hold its cells, as a puffer's."""
    # An object is pictured alone on the plane, and not on the grid where it was found.
    rule = None if rule is None else rule.partition(":")[0]
    try:
        # The code is read as a pattern's text, so one from a stranger's haul cannot name a file.
        cells, _ = _native.Pattern.read(apgcode.encode(errors="replace"), rule)
        png = runtime.current().png(cells, Export(scale=SCALE))
    except Error:
        return ""
    return Image(png, SHOWN_SIDE)._tag(apgcode)


def _cell(value: str | int, tag: str = "td") -> str:
    if isinstance(value, int):
        return f'<{tag} style="text-align: right">{value:,}</{tag}>'
    style = "text-align: left; overflow-wrap: anywhere"
    return f'<{tag} style="{style}">{html.escape(value)}</{tag}>'


def _row(row: Row, rule: str | None) -> str:
    apgcode, values = row
    cells = "".join(_cell(value) for value in [apgcode, *values])
    return f"<tr><td>{_picture(apgcode, rule)}</td>{cells}</tr>"


def objects_table(title: str, headings: list[str], rows: Sequence[Row], rule: str | None) -> str:
    """The HTML of a table whose first columns are each object's picture and its apgcode."""
    headings = ["Picture", "apgcode", *headings]
    left_out = len(rows) - 2 * ROWS_AT_EACH_END
    if left_out > 0:
        lines = [_row(row, rule) for row in rows[:ROWS_AT_EACH_END]]
        gap = f"{left_out:,} more, which are in <code>objects</code>"
        lines.append(f'<tr><td colspan="{len(headings)}" style="text-align: left">{gap}</td></tr>')
        lines += [_row(row, rule) for row in rows[-ROWS_AT_EACH_END:]]
    else:
        lines = [_row(row, rule) for row in rows]
    caption = f"<caption>{html.escape(title)}</caption>"
    head = "".join(_cell(heading, "th") for heading in headings)
    body = "".join(lines)
    return (
        f"<table {PLAIN_TEXT}>{caption}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    )
