"""Golly's commands for keys and the mouse. To a script, the user never touches either."""

from ..errors import Error

__all__ = ["check", "doevent", "dokey", "getevent", "getkey", "getxy"]


def getevent(get: bool = True) -> str:
    """There is never an event, so this is empty."""
    return ""


def getkey() -> str:
    """There is never a key, so this is empty."""
    return ""


def getxy() -> str:
    """The mouse is never over the world, so this is empty."""
    return ""


def doevent(event: str) -> None:
    """Takes what `getevent` gave. An event that the script has made up is refused."""
    if event:
        raise Error(f"emberlife cannot press Golly's keys or move its mouse, as {event!r} asks")


def dokey(key: str) -> None:
    """As `doevent`, for what `getkey` gave."""
    doevent(key)


def check(is_on: bool) -> None:
    """A script can always be stopped."""
