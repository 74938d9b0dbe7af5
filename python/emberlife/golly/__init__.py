"""Golly's Python API, for scripts that need no mouse, keys, overlay or sound.

`python -m emberlife.golly SCRIPT.py` and the window's Run a script make `import golly` find this.
The calls are described in Golly's own help, under Python Scripting.
"""

from typing import NoReturn

from ..errors import Error
from .cell_lists import *  # noqa: F403
from .control import *  # noqa: F403
from .dialogs import *  # noqa: F403
from .editing import *  # noqa: F403
from .events import *  # noqa: F403
from .files import *  # noqa: F403
from .layers import *  # noqa: F403
from .options import *  # noqa: F403
from .viewing import *  # noqa: F403


class MissingCall(Error, AttributeError):
    """A script has asked for a call of Golly's that emberlife lacks."""


def __getattr__(name: str) -> NoReturn:
    raise MissingCall(f"emberlife does not have Golly's call {name}()")
