"""Soup searches, on this machine's cores or on any executor."""

from __future__ import annotations

import random
from collections import deque
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from . import _native, runtime
from .errors import InputError, text, whole, whole_or_none
from .pattern import Pattern
from .results import Haul
from .runtime import Progress, Watcher, Watching

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

# An executor gets at least so many parts, and more if they would be larger than this. A part that
# has begun cannot be stopped, and one of this size takes about a second under Life.
LEAST_PARTS = 16
LARGEST_PART = 10_000
# So many parts are handed out at a time, which keeps the memory of a long search level.
PARTS_IN_FLIGHT = 1024


@dataclass(frozen=True)
class Part:
    """Some seeds of a search. It pickles, with its rule file if it has one."""

    world: Pattern
    symmetry: str | None
    root: str
    size: tuple[int, int] | None
    density: float
    first: int
    count: int
    max: int | None

    def soups(self) -> _native.Soups:
        if self.symmetry is None:
            soups = _native.Soups.random(self.world._cells, self.size, self.density)
        else:
            soups = _native.Soups.catagolue(self.world._cells, self.symmetry, self.root)
        return soups.part(self.first, self.count, self.max)


def search_part(part: Part) -> str:
    """An executor's worker calls this. The executor decides how many run at once."""
    return runtime.on_one_thread().search(part.soups(), None)


def share_out(everything: Part, executor: Executor, watcher: Watcher | None) -> str:
    size = max(1, min(LARGEST_PART, -(-everything.count // LEAST_PARTS)))
    end = everything.first + everything.count
    firsts = iter(range(everything.first, end, size))
    # Bad arguments are refused here, before any worker sees them.
    haul = search_part(replace(everything, count=0))
    waiting: deque[Future[str]] = deque()
    done = 0
    try:
        while done < everything.count:
            while len(waiting) < PARTS_IN_FLIGHT and (first := next(firsts, None)) is not None:
                part = replace(everything, first=first, count=min(size, end - first))
                waiting.append(executor.submit(search_part, part))
            haul = _native.add_hauls(haul, waiting.popleft().result())
            done = min(everything.count, done + size)
            if watcher is not None:
                watcher(done / everything.count)
    finally:
        for future in waiting:
            future.cancel()
    return haul


def search(
    soups: int,
    rule: str = "B3/S23",
    *,
    symmetry: str | None = None,
    root: str | None = None,
    seed: int | None = None,
    size: int | tuple[int, int] | None = None,
    density: float | None = None,
    max: int | None = None,
    executor: Executor | None = None,
    progress: Progress = False,
) -> Haul:
    """Runs soups until they settle, and tallies what they leave, as `emberlife search` does.

    With `symmetry` or `root` the soups are Catagolue's, and soup i has the seed `root` followed
    by i. Otherwise they are random fills of `size` at `density` 0.5. `seed` is the first soup's
    number. Each soup is given `max` generations. `size` and `max` have the command's defaults.

    `executor` is any `concurrent.futures.Executor`, such as that of a Dask cluster. The haul is
    the same with it or without.
    """
    is_catagolue = symmetry is not None or root is not None
    if is_catagolue and (size is not None or density is not None):
        raise InputError("Catagolue's soups have their own size and density")
    world = Pattern(rule=rule)
    if size is not None:
        width, height = size if isinstance(size, tuple | list) and len(size) == 2 else (size, size)
        size = (whole(width, "size", 1), whole(height, "size", 1))
    if seed is None:
        seed = 0 if is_catagolue else random.SystemRandom().randrange(10**9)
    everything = Part(
        world=world,
        symmetry=text(symmetry or "C1", "symmetry") if is_catagolue else None,
        root=_native.fresh_root() if root is None else text(root, "root"),
        size=size,
        density=0.5 if density is None else density,
        first=whole(seed, "seed"),
        count=whole(soups, "soups"),
        max=whole_or_none(max, "max"),
    )
    with Watching(progress) as watcher:
        if executor is None:
            return Haul.from_json(runtime.current().search(everything.soups(), watcher))
        return Haul.from_json(share_out(everything, executor, watcher))
