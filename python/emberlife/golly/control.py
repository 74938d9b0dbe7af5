"""Golly's commands for running a world and choosing its rule."""

import re

from .. import runtime
from ..errors import InputError, whole
from .session import session

__all__ = [
    "advance",
    "empty",
    "getalgo",
    "getbase",
    "getgen",
    "getheight",
    "getpop",
    "getrule",
    "getstep",
    "getwidth",
    "numalgos",
    "numstates",
    "reset",
    "run",
    "setalgo",
    "setbase",
    "setgen",
    "setrule",
    "setstep",
    "step",
]

# The engine is chosen by measurement, so an algorithm is only a name with its first base step.
ALGORITHMS = {
    "QuickLife": 10,
    "HashLife": 8,
    "Generations": 8,
    "Larger than Life": 10,
    "JvN": 8,
    "Super": 8,
    "RuleLoader": 8,
}


def spelt(number: int, separator: str) -> str:
    return f"{number:,}".replace(",", separator.strip("\0"))


def number_in(text: str) -> int:
    """The number in text such as "-1,234"."""
    digits = re.sub(r"\D", "", text)
    if not digits or re.search("[A-Za-z]", text):
        raise InputError(f"{text!r} is not a number")
    return -int(digits) if text.lstrip().startswith("-") else int(digits)


def run(numgens: int) -> None:
    """Advances the world."""
    layer = session.layer
    layer.start = layer.start or layer.pattern
    layer.pattern = runtime.current().advance(layer.pattern, whole(numgens, "numgens"), None)


def step() -> None:
    """Advances the world by the base to the power of the step."""
    run(session.layer.base ** max(0, session.layer.exponent))


def advance(where: int, numgens: int) -> None:
    """Advances only the selection if `where` is 0, and only the rest if it is 1."""
    layer = session.layer
    box = layer.selected_box()
    inside = layer.pattern.cropped(box)
    outside = layer.pattern.difference(inside)
    moving, resting = (outside, inside) if where else (inside, outside)
    for _ in range(whole(numgens, "numgens")):
        moving = runtime.current().advance(moving, 1, None)
    within = moving.cropped(box)
    layer.pattern = resting.union(moving.difference(within) if where else within)


def reset() -> None:
    """Goes back to the world as it was before it ran."""
    layer = session.layer
    layer.pattern = layer.start or layer.pattern
    layer.start = None


def setstep(exp: int) -> None:
    """Sets the exponent of `step`."""
    session.layer.exponent = exp


def getstep() -> int:
    """The exponent of `step`."""
    return session.layer.exponent


def setbase(base: int) -> None:
    """Sets the base of `step`."""
    session.layer.base = max(2, base)


def getbase() -> int:
    """The base of `step`."""
    return session.layer.base


def setgen(gen: str) -> None:
    """Sets the generation, or moves it if `gen` has a sign."""
    pattern = session.layer.pattern
    generation = number_in(gen) + (pattern.generation if gen.lstrip()[0] in "+-" else 0)
    session.layer.pattern = pattern.with_generation(whole(max(0, generation), "the generation"))


def getgen(sepchar: str = "\0") -> str:
    """The generation."""
    return spelt(session.layer.pattern.generation, sepchar)


def getpop(sepchar: str = "\0") -> str:
    """The population."""
    return spelt(session.layer.pattern.population, sepchar)


def empty() -> bool:
    """Whether every cell is dead."""
    return session.layer.pattern.population == 0


def numstates() -> int:
    """The number of states in the rule."""
    return session.layer.states


def numalgos() -> int:
    """The number of Golly's algorithms."""
    return len(ALGORITHMS)


def setalgo(string: str) -> None:
    """Notes the name of one of Golly's algorithms, and starts the step afresh."""
    name = "RuleLoader" if string in ("RuleTable", "RuleTree") else string
    if name not in ALGORITHMS:
        raise InputError(f"{string!r} is not an algorithm; they are {', '.join(ALGORITHMS)}")
    layer = session.layer
    layer.algorithm, layer.base, layer.exponent = name, ALGORITHMS[name], 0


def getalgo(index: int | None = None) -> str:
    """The name of an algorithm, or of the last one that was set."""
    return session.layer.algorithm if index is None else list(ALGORITHMS)[index]


def setrule(string: str) -> None:
    """Sets the rule and the grid. As in Golly, cells lose any place or state that these lack."""
    layer = session.layer
    rule = string.strip() or "B3/S23"
    # A rule with no suffix is on the plane, whatever the grid was.
    rule = rule if ":" in rule else f"{rule}:P0,0"
    world = layer.pattern.cleared().with_rule(rule)
    kept = layer.pattern.cropped(world.grid_bounds)
    try:
        layer.pattern = kept.with_rule(rule)
    except InputError:
        highest = world.states - 1
        layer.pattern = world.with_cells([(x, y, min(s, highest)) for x, y, s in kept.cells()])


def getrule() -> str:
    """The rule, with its grid."""
    return session.layer.pattern.rule


def getwidth() -> int:
    """The grid's width, or 0 if it has no end."""
    return session.layer.pattern.grid_size[0] or 0


def getheight() -> int:
    """The grid's height, or 0 if it has no end."""
    return session.layer.pattern.grid_size[1] or 0
