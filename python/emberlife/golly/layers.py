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


def insert(layer: Layer) -> int:
    if numlayers() == maxlayers():
        raise Error(f"there can be only {maxlayers()} layers")
    session.index += 1
    session.layers.insert(session.index, layer)
    return session.index


def duplicate() -> int:
    """Adds a copy of the current layer, and makes it current."""
    return insert(session.layer.copy())


def addlayer() -> int:
    """Adds an empty layer with the present rule, algorithm and view, and makes it current."""
    old = session.layer
    layer = Layer(old.pattern.cleared().with_generation(0), algorithm=old.algorithm)
    layer.position = old.position
    layer.magnification = old.magnification
    session.has_fitted = True
    return insert(layer)


def dellayer() -> None:
    """Removes the current layer."""
    if numlayers() == 1:
        raise Error("the only layer cannot be removed")
    del session.layers[session.index]
    session.index = max(0, session.index - 1)


def movelayer(fromindex: int, toindex: int) -> None:
    """Moves a layer to another place, and makes it current."""
    if checked(fromindex) != checked(toindex):
        session.layers.insert(toindex, session.layers.pop(fromindex))
        session.index = toindex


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
    """Names a layer, unless the name is empty."""
    layer = session.layers[checked(index)]
    layer.name = string or layer.name


def getname(index: int | None = None) -> str:
    """A layer's name."""
    return session.layers[checked(index)].name
