"""Golly's layers. Only the one that is current when a script ends is kept."""

from ..errors import Error, whole
from .session import Layer, session

__all__ = [
    "addlayer",
    "dellayer",
    "duplicate",
    "getlayer",
    "getname",
    "maxlayers",
    "movelayer",
    "numlayers",
    "setlayer",
    "setname",
]


def checked(index: int | None) -> int:
    return session.index if index is None else whole(index, "a layer", 0, numlayers() - 1)


def duplicate() -> int:
    """Adds a copy of the current layer, and makes it current."""
    if numlayers() == maxlayers():
        raise Error(f"there can be only {maxlayers()} layers")
    copy = Layer(session.layer.pattern, session.layer.name)
    copy.selection = list(session.layer.selection)
    session.index += 1
    session.layers.insert(session.index, copy)
    return session.index


def addlayer() -> int:
    """Adds an empty layer with the present rule, and makes it current."""
    empty = session.layer.pattern.cleared().with_generation(0)
    session.layers[duplicate()] = Layer(empty)
    session.has_fitted = True
    return session.index


def dellayer() -> None:
    """Removes the current layer."""
    if numlayers() == 1:
        raise Error("the only layer cannot be removed")
    del session.layers[session.index]
    session.index = max(0, session.index - 1)


def movelayer(fromindex: int, toindex: int) -> None:
    """Moves a layer, and makes it current."""
    session.index = checked(toindex)
    session.layers.insert(session.index, session.layers.pop(checked(fromindex)))


def setlayer(index: int) -> None:
    """Makes a layer current."""
    session.index = checked(index)


def getlayer() -> int:
    """The current layer's index."""
    return session.index


def numlayers() -> int:
    """The number of layers."""
    return len(session.layers)


def maxlayers() -> int:
    """The most layers that there can be."""
    return 10


def setname(string: str, index: int | None = None) -> None:
    """Names a layer."""
    session.layers[checked(index)].name = string


def getname(index: int | None = None) -> str:
    """A layer's name."""
    return session.layers[checked(index)].name
