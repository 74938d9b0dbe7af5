"""The package's exceptions, and the checks on numbers that raise them."""

import operator
from typing import SupportsIndex

# No coordinate reaches this, so it serves as the open end of a slice.
FAR = 2**61


class Error(RuntimeError):
    """Something could not be done. The message names the cause."""


class InputError(Error, ValueError):
    """A pattern, a rule or an argument is wrong."""


class TooLargeError(InputError, MemoryError):
    """The result would not fit in the memory budget, which `configure` can raise."""


class WriteError(Error, OSError):
    """A file could not be written."""


def whole(value: SupportsIndex, name: str, least: int = 0, most: int = 2**64 - 1) -> int:
    """Returns `value` as an int, if it is a whole number in the range."""
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        raise InputError(f"{name} must be from {least} to {most}, not {number}")
    return number


def whole_or_none(value: SupportsIndex | None, name: str) -> int | None:
    """As `whole`, for an argument whose default is kept in Rust."""
    return None if value is None else whole(value, name)


def coordinate(value: SupportsIndex, name: str = "a coordinate") -> int:
    """Returns `value` as an int, if it could be a place or a distance."""
    return whole(value, name, -FAR // 2, FAR // 2)


def text(value: object, name: str) -> str:
    """Returns `value`, if it is a string."""
    if not isinstance(value, str):
        raise InputError(f"{name} must be a string, not {value!r}")
    return value
