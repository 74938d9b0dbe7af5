"""Where the work is done, and how it shows its progress."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import TracebackType

from . import _native
from .errors import whole

Watcher = Callable[[float], object]
Progress = bool | Watcher


@dataclass(frozen=True)
class Settings:
    """None stands for the command's own default."""

    engine: str = "auto"
    threads: int | None = None
    memory: int | None = None
    may_use_gpu: bool = True

    def runtime(self) -> _native.Runtime:
        return _native.Runtime(self.engine, self.threads, self.memory, self.may_use_gpu)


_settings = Settings()
_runtime = _settings.runtime()
# A forked child must never drop these, since their threads and devices are its parent's.
_inherited: list[_native.Runtime] = []


def current() -> _native.Runtime:
    return _runtime


def on_one_thread() -> _native.Runtime:
    return replace(_settings, threads=1).runtime()


def configure(
    *, engine: str | None = None, threads: int | None = None, memory: int | None = None
) -> None:
    """Chooses how later calls do their work. Results do not depend on it.

    `engine` is "auto", "gpu", "cpu", "hash", "stream" or "reference". At first `threads` is one
    for each core that the process may use, and `memory`, the bytes that one world may take, is
    4 GiB. Each call also frees what HashLife has kept from the last pattern that it advanced.
    """
    global _settings, _runtime
    settings = replace(
        _settings,
        engine=_settings.engine if engine is None else engine,
        threads=_settings.threads if threads is None else whole(threads, "threads", 1, 1024),
        memory=_settings.memory if memory is None else whole(memory, "memory", 1),
    )
    _runtime = settings.runtime()
    _settings = settings


def _start_afresh() -> None:
    """Threads do not survive a fork, and a graphics driver cannot be used after one."""
    global _settings, _runtime
    _inherited.append(_runtime)
    _settings = replace(_settings, may_use_gpu=False)
    _runtime = _settings.runtime()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)


class Watching:
    """Turns a `progress` argument into a watcher, or into None if nobody watches."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.has_printed = False

    def print_share(self, share: float) -> None:
        self.has_printed = True
        print(f"\r{share:4.0%}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Watcher | None:
        if callable(self.progress):
            return self.progress
        return self.print_share if self.progress else None

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if self.has_printed:
            print("\r100%" if error is None else "", file=sys.stderr)
