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
from ..exports import Export
from .cell_lists import pack, unpack
from .control import setrule
from .options import getoption
from .session import Layer, session
from .viewing import fit

__all__ = ["getdir", "getinfo", "getpath", "load", "open", "os", "save", "setdir", "store"]

FORMATS = ["rle", "rle.gz", "mc", "mc.gz"]
OLD_FOLDER_NAMES = {"patterns": "files", "scripts": "files"}


def open(filename: str, remember: bool = False) -> None:
    """Opens a pattern in place of the world, or changes to the rule in a `.rule` file."""
    if Path(filename).suffix.lower() == ".rule":
        setrule(f"{filename}:P0,0")
        return
    pattern, _ = _native.Pattern.named(filename, None)
    session.layer = Layer(pattern, algorithm=session.layer.algorithm)
    name_layer_after(filename)
    session.cursor = "Zoom In"
    fit()


def name_layer_after(filename: str) -> None:
    session.layer.name = Path(filename).name
    session.layer.path = str(Path(filename).absolute())


def at_origin(pattern: _native.Pattern) -> _native.Pattern:
    """The pattern on the plane, with the corner of its box at (0, 0)."""
    left, top, *_ = pattern.bounds or (0, 0)
    plane = pattern.with_rule(pattern.rule.partition(":")[0] + ":P0,0")
    return plane.shifted(-left, -top)


def load(filename: str) -> list[int]:
    """The cells of a file, with the corner of their box at (0, 0)."""
    pattern, _ = _native.Pattern.named(filename, None)
    return pack(at_origin(pattern).cells(), pattern.states > 2)


def write(pattern: _native.Pattern, filename: str, format: str) -> None:
    """Writes a format whatever the name ends in. The file appears whole or not at all."""
    is_plane = pattern.grid_size == (None, None)
    if format.startswith("rle") and is_plane and not getoption("savexrle"):
        pattern = at_origin(pattern).with_generation(0)
    with tempfile.TemporaryDirectory(dir=Path(filename).parent) as folder:
        draft = Path(folder, f"pattern.{format}")
        runtime.current().save(pattern, draft, Export())
        draft.replace(filename)


def save(filename: str, format: str, remember: bool = False) -> None:
    """Writes the world, and names the layer after the file."""
    if format.lower() not in FORMATS:
        raise InputError(f"the format is one of {', '.join(FORMATS)}, not {format!r}")
    write(session.layer.pattern, filename, format.lower())
    name_layer_after(filename)


def store(cell_list: Sequence[int], filename: str, description: str | None = None) -> None:
    """Writes cells as RLE, under the world's rule and with its generation."""
    write(session.layer.pattern.cleared().with_cells(unpack(cell_list)), filename, "rle")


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
    dirname = OLD_FOLDER_NAMES.get(dirname, dirname)
    if dirname not in session.folders:
        session.folders[dirname] = system.path.join(usual_folder(dirname), "")
    return session.folders[dirname]


def setdir(dirname: str, dirpath: str) -> None:
    """Changes the folder "rules", "files" or "download" until the script ends."""
    dirname = OLD_FOLDER_NAMES.get(dirname, dirname)
    if dirname not in ("rules", "files", "download"):
        raise InputError(f"the folder {dirname!r} cannot be changed")
    if not system.path.isdir(dirpath):
        raise InputError(f"{dirpath}: there is no such folder")
    session.folders[dirname] = system.path.join(dirpath, "")


def getinfo() -> str:
    """The pattern's comments."""
    return "".join(f"{line}\n" for line in session.layer.comments)


def getpath() -> str:
    """The file that the pattern came from."""
    return session.layer.path


def os() -> str:
    """The system's name."""
    return {"win32": "Windows", "darwin": "Mac"}.get(sys.platform, "Linux")
