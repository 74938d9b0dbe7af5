"""Soup searches, on this machine's cores or on any executor."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from . import _native, runtime
from .errors import text, whole, whole_or_none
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
class Search:
    """The checked arguments of `search`. The library decides those that are None."""

    count: int
    symmetry: str | None
    root: str | None
    seed: int | None
    size: tuple[int, int] | None
    density: float | None
    max: int | None


def search_part(world: Pattern, part: Search) -> str:
    """An executor's worker calls this. The executor decides how many run at once."""
    return runtime.on_one_thread().search(world._cells, part, None)


def share_out(world: Pattern, request: Search, executor: Executor, watcher: Watcher | None) -> str:
    # Every part must count from the same root and seed.
    root, seed = _native.choose_seeds(request)
    everything = replace(request, root=root, seed=seed)
    size = max(1, min(LARGEST_PART, -(-everything.count // LEAST_PARTS)))
    end = seed + everything.count
    firsts = iter(range(seed, end, size))
    # Bad arguments are refused here, before any worker sees them.
    haul = search_part(world, replace(everything, count=0))
    waiting: deque[Future[str]] = deque()
    done = 0
    try:
        while done < everything.count:
            while len(waiting) < PARTS_IN_FLIGHT and (first := next(firsts, None)) is not None:
                part = replace(everything, seed=first, count=min(size, end - first))
                waiting.append(executor.submit(search_part, world, part))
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
    rule: str | None = None,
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
    by i. Otherwise they are random fills of `size` at `density`. `seed` is the first soup's
    number. Each soup is given `max` generations. The defaults are the command's.

    `executor` is any `concurrent.futures.Executor`, such as that of a Dask cluster. The haul is
    the same with it or without.
    """
    world = Pattern(rule=rule)
    if size is not None:
        width, height = size if isinstance(size, tuple | list) and len(size) == 2 else (size, size)
        size = (whole(width, "size", 1), whole(height, "size", 1))
    request = Search(
        count=whole(soups, "soups"),
        symmetry=None if symmetry is None else text(symmetry, "symmetry"),
        root=None if root is None else text(root, "root"),
        seed=whole_or_none(seed, "seed"),
        size=size,
        density=density,
        max=whole_or_none(max, "max"),
    )
    with Watching(progress) as watcher:
        if executor is None:
            return Haul.from_json(runtime.current().search(world._cells, request, watcher))
        return Haul.from_json(share_out(world, request, executor, watcher))
