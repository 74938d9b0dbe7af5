"""Golly's commands for running a world and choosing its rule."""

import os
import re

from .. import _native, runtime
from ..errors import InputError, whole
from .session import ALGORITHMS, session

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

LEAST_EXPONENT = -4
MOST_BASE = 2_000_000_000
# Golly does not raise a larger base than this to any power.
MOST_RAISED_BASE = 10_000
# A step may be any power of two, times an odd number up to this.
MOST_ODD_FACTOR = 2**31 - 1


def spelt(number: int, separator: str | bytes) -> str:
    text = separator.decode() if isinstance(separator, bytes) else separator
    return f"{number:,}".replace(",", text.strip("\0"))


def number_in(text: str) -> int:
    """The number in text such as "-1,234" or "2^40"."""
    if re.search("[A-Za-z]", text):
        raise InputError(f"{text!r} is not a number")
    if power := re.match(r"2\^(\d+)", text):
        return 1 << whole(int(power[1]), "the power of 2", 0, 63)
    number = int(re.sub(r"\D", "", text) or "0")
    return -number if text.startswith("-") else number


def run(numgens: int) -> None:
    """Advances the world, unless it is empty."""
    layer = session.layer
    if numgens <= 0 or empty():
        return
    if layer.pattern.generation == layer.start_generation:
        layer.start = None
        layer.start = layer.copy()
    layer.pattern = runtime.current().advance(layer.pattern, whole(numgens, "numgens"), None)


def step() -> None:
    """Advances the world by the base to the power of the step."""
    run(session.layer.base ** max(0, session.layer.exponent))


def advance(where: int, numgens: int) -> None:
    """Advances only the selection if `where` is 0, and only the rest if it is 1.

    A cell that is born on the other side of the selection's edge is lost at once.
    """
    if numgens <= 0:
        return
    layer = session.layer
    box = layer.selected_box()

    def own_side(pattern: _native.Pattern) -> _native.Pattern:
        inside = pattern.cropped(box)
        return pattern.difference(inside) if where else inside

    moving = own_side(layer.pattern)
    resting = layer.pattern.difference(moving)
    # Golly steps from the same generation each time, which matters to a rule with B0.
    generation = moving.generation if where else 0
    for _ in range(numgens):
        moving = own_side(runtime.current().advance(moving.with_generation(generation), 1, None))
    layer.pattern = resting.union(moving)


def reset() -> None:
    """Goes back to the world, its selection and its step, as they were before it ran."""
    layer = session.layer
    if layer.start is not None and layer.pattern.generation != layer.start_generation:
        session.layer = layer.start.copy()


def setstep(exp: int) -> None:
    """Sets the exponent of `step`, within Golly's limits."""
    layer = session.layer
    odd_factor = layer.base // (layer.base & -layer.base)
    if layer.base > MOST_RAISED_BASE:
        exp = min(exp, 1)
    elif odd_factor > 1:
        exp = min(exp, max(power for power in range(32) if odd_factor**power <= MOST_ODD_FACTOR))
    layer.exponent = max(exp, LEAST_EXPONENT)


def getstep() -> int:
    """The exponent of `step`."""
    return session.layer.exponent


def setbase(base: int) -> None:
    """Sets the base of `step`."""
    session.layer.base = min(max(base, 2), MOST_BASE)
    setstep(getstep())


def getbase() -> int:
    """The base of `step`."""
    return session.layer.base


def setgen(gen: str) -> None:
    """Sets the generation, or moves it if `gen` has a sign."""
    layer = session.layer
    old = layer.pattern.generation
    new = max(0, old + number_in(gen)) if gen.startswith(("+", "-")) else number_in(gen)
    layer.pattern = layer.pattern.with_generation(whole(new, "the generation"))
    if old == layer.start_generation or new <= layer.start_generation:
        layer.start_generation = new


def getgen(sepchar: str | bytes = "\0") -> str:
    """The generation."""
    return spelt(session.layer.pattern.generation, sepchar)


def getpop(sepchar: str | bytes = "\0") -> str:
    """The population."""
    return spelt(session.layer.pattern.population, sepchar)


def empty() -> int:
    """1 if every cell is dead, or else 0."""
    return int(session.layer.pattern.bounds is None)


def numstates() -> int:
    """The number of states in the rule."""
    return session.layer.states


def numalgos() -> int:
    """The number of Golly's algorithms."""
    return len(ALGORITHMS)


def setalgo(string: str) -> None:
    """Changes to one of Golly's algorithms. If that cannot run the rule, its own takes over."""
    name = "RuleLoader" if string in ("RuleTable", "RuleTree") else string
    if name not in ALGORITHMS:
        raise InputError(f"{string!r} is not an algorithm; they are {', '.join(ALGORITHMS)}")
    layer = session.layer
    if name == layer.algorithm:
        return
    if name not in layer.pattern.golly_algorithms:
        _, rule = ALGORITHMS[name]
        try:
            setrule(rule + "".join(getrule().partition(":")[1:]))
        except InputError:
            # The new rule cannot run on the old grid.
            setrule(rule)
    layer.use_algorithm(name)


def getalgo(index: int | None = None) -> str:
    """The name of an algorithm, or of the present one."""
    if index is None:
        return session.layer.algorithm
    return list(ALGORITHMS)[whole(index, "an algorithm's index", 0, numalgos() - 1)]


def setrule(string: str) -> None:
    """Sets the rule and the grid. As in Golly, cells lose any place or state that these lack."""
    layer = session.layer
    rule = string.strip() or "B3/S23"
    # A rule with no suffix is on the plane, whatever the grid was.
    rule, grid = rule.rsplit(":", 1) if ":" in rule else (rule, "P0,0")
    if "rules" in session.folders:
        # The script may have moved the folder with `setdir`.
        file = os.path.join(session.folders["rules"], f"{rule}.rule")
        if os.path.isfile(file):
            rule = file
    world = layer.pattern.cleared().with_rule(f"{rule}:{grid}")
    kept = layer.pattern.cropped(world.grid_bounds)
    try:
        layer.pattern = world.union(kept)
    except InputError:
        highest = world.states - 1
        layer.pattern = world.with_cells([(x, y, min(s, highest)) for x, y, s in kept.cells()])
    if layer.selection:
        layer.selection = layer.within_grid(layer.selection)
    if layer.algorithm not in world.golly_algorithms:
        layer.use_algorithm(world.golly_algorithms[0])
    layer.colours = {}


def getrule() -> str:
    """The rule, with its grid."""
    return session.layer.pattern.rule


def getwidth() -> int:
    """The grid's width, or 0 if it has no end."""
    return session.layer.pattern.grid_size[0] or 0


def getheight() -> int:
    """The grid's height, or 0 if it has no end."""
    return session.layer.pattern.grid_size[1] or 0
