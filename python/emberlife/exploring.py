"""A search over rules."""

import json
from dataclasses import dataclass

from . import runtime
from .errors import text, whole, whole_or_none
from .runtime import Progress, Watching


@dataclass(frozen=True)
class Ship:
    """A spaceship that a soup has made. `Pattern(ship.apgcode, rule)` opens it."""

    apgcode: str
    speed: str


@dataclass(frozen=True)
class ExploredRule:
    """What was found under one rule.

    `behaviour` is "settles", "explodes", "freezes" or "dies". The rarest of its `ships` comes
    first, and `periods` are those of its oscillators.
    """

    rule: str
    behaviour: str
    ships: tuple[Ship, ...]
    periods: tuple[int, ...]


def explore(
    count: int,
    min_rule: str | None = None,
    max_rule: str | None = None,
    *,
    soups: int | None = None,
    seed: int | None = None,
    progress: Progress = False,
) -> list[ExploredRule]:
    """Tries `count` isotropic rules between the two, or else near Life. The best comes first.

    Rules that die, freeze or explode are quickly dropped. In the others `soups` are searched, and
    they are ranked by the speeds of their ships. The defaults are those of `emberlife explore`.
    """
    limits = [None if rule is None else text(rule, "a rule") for rule in (min_rule, max_rule)]
    numbers = whole(count, "count"), whole_or_none(soups, "soups"), whole_or_none(seed, "seed")
    with Watching(progress) as watcher:
        answer = runtime.current().explore(limits, *numbers, watcher)
    return [
        ExploredRule(
            found["rule"],
            found["behaviour"],
            tuple(Ship(**ship) for ship in found["ships"]),
            tuple(found["periods"]),
        )
        for found in json.loads(answer)
    ]
