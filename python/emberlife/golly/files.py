"""Golly's commands for files and folders."""

import atexit
import os as system
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .. import _native, runtime
from ..errors import Error, InputError
from .cell_lists import pack, unpack
from .session import session

__all__ = ["getdir", "getinfo", "getpath", "load", "open", "os", "save", "setdir", "store"]

FORMATS = ["rle", "rle.gz", "mc", "mc.gz"]


def open(filename: str, remember: bool = False) -> None:
    """Opens a pattern in place of the world."""
    layer = session.layer
    layer.pattern, _ = _native.Pattern.named(filename, None)
    layer.name, layer.path = Path(filename).name, str(Path(filename).absolute())
    layer.selection, layer.start, layer.exponent = [], None, 0
    session.has_fitted = True


def load(filename: str) -> list[int]:
    """The cells of a file."""
    pattern, _ = _native.Pattern.named(filename, None)
    return pack(pattern.cells(), pattern.states > 2)


def write(pattern: _native.Pattern, filename: str, format: str) -> None:
    """Writes a format whatever the name ends in. The file appears whole or not at all."""
    with tempfile.TemporaryDirectory(dir=Path(filename).parent) as folder:
        draft = Path(folder, f"pattern.{format}")
        runtime.current().save(pattern, draft, (0, 1, 1, None, None))
        draft.replace(filename)


def save(filename: str, format: str, remember: bool = False) -> None:
    """Writes the world."""
    if format.lower() not in FORMATS:
        raise InputError(f"the format is one of {', '.join(FORMATS)}, not {format!r}")
    write(session.layer.pattern, filename, format.lower())


def store(cell_list: Sequence[int], filename: str, description: str | None = None) -> None:
    """Writes cells as RLE."""
    world = session.layer.pattern.cleared().with_generation(0)
    write(world.with_cells(unpack(cell_list)), filename, "rle")


def usual_folder(name: str) -> Path:
    if name == "temp":
        folder = tempfile.mkdtemp(prefix="emberlife-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)
    if name in ("app", "files"):
        return _native.golly_folder() or Path.cwd()
    rules = _native.rules_folder()
    if rules is None:
        raise Error("there is no home folder; set EMBERLIFE_HOME")
    own = {"rules": rules, "data": rules.with_name("golly"), "download": rules.with_name("golly")}
    if name not in own:
        raise InputError(f"{name!r} is not one of Golly's folders")
    own[name].mkdir(parents=True, exist_ok=True)
    return own[name]


def getdir(dirname: str) -> str:
    """One of Golly's folders, with a separator at its end. "rules" is emberlife's own."""
    if dirname not in session.folders:
        session.folders[dirname] = system.path.join(usual_folder(dirname), "")
    return session.folders[dirname]


def setdir(dirname: str, dirpath: str) -> None:
    """Changes what `getdir` gives."""
    session.folders[dirname] = system.path.join(dirpath, "")


def getinfo() -> str:
    """The pattern's comments."""
    return "".join(f"#C {line}\n" for line in session.layer.pattern.comments)


def getpath() -> str:
    """The file that the pattern came from."""
    return session.layer.path


def os() -> str:
    """The system's name."""
    return {"win32": "Windows", "darwin": "Mac"}.get(sys.platform, "Linux")
