"""Runs a script as Golly would."""

import os
import runpy
import sys
import traceback
from pathlib import Path

from .. import _native, golly
from ..errors import Error
from .session import Stop


class ScriptFailed(Error):
    """A script has raised an exception. The message is its traceback."""


def library_folders(script: Path) -> list[str]:
    """The script's folder, and the one that has Golly's `glife` if there is one."""
    installed = _native.golly_folder()
    places = [] if installed is None else [installed / "Scripts" / "Python"]
    places += script.parents[:2]
    return [str(script.parent), *(str(place) for place in places if (place / "glife").is_dir())]


def own_traceback(error: BaseException) -> str:
    """The traceback without the frames of this package and of Python's launcher."""
    report = traceback.TracebackException.from_exception(error)
    ours = (str(Path(__file__).parents[1]), "<frozen runpy>", runpy.__file__)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    text = "".join(report.format()).rstrip()
    if isinstance(error, ModuleNotFoundError) and error.name == "glife":
        text += "\nglife comes with Golly. Set EMBERLIFE_GOLLY to the folder that has its Scripts."
    return text


def run_script(script: Path) -> str:
    """Runs a script from its own folder. Returns the message that it gave to `exit`, if any."""
    script = script.absolute()
    if not script.is_file():
        raise ScriptFailed(f"{script}: there is no such file")
    if script.suffix.lower() == ".lua":
        raise ScriptFailed(f"{script}: only Golly's Python scripts can be run, not its Lua ones")
    sys.modules["golly"] = golly
    sys.path[:0] = library_folders(script)
    sys.dont_write_bytecode = True
    folder = Path.cwd()
    os.chdir(script.parent)
    try:
        runpy.run_path(str(script), run_name="__main__")
    except Stop as stop:
        return str(stop)
    except SystemExit as ending:
        if ending.code not in (None, 0):
            raise ScriptFailed(f"the script ended with {ending.code!r}") from None
    except Exception as error:
        raise ScriptFailed(own_traceback(error)) from None
    finally:
        os.chdir(folder)
    return ""
