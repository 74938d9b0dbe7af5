"""Golly's messages and prompts."""

from typing import NoReturn

from ..errors import InputError
from .session import Stop, session

__all__ = [
    "error",
    "exit",
    "getstring",
    "note",
    "opendialog",
    "query",
    "savedialog",
    "show",
    "warn",
]


def show(message: str) -> None:
    """Shows a message in the status bar."""
    session.message = str(message)
    session.user.show(session.message)


error = show


def note(message: str, showCancel: bool = True) -> None:
    """Shows a message that the user must see."""
    session.user.note(str(message))


warn = note


def getstring(prompt: str, initial: str = "", title: str = "") -> str:
    """Asks the user for text."""
    return session.user.ask(prompt, initial)


def query(
    query: str,
    message: str,
    labelYes: str = "Yes",
    labelNo: str = "No",
    labelCancel: str = "Cancel",
) -> str:
    """Asks the user to type one of two or three labels."""
    labels = [label for label in (labelYes, labelNo, labelCancel) if label]
    answer = getstring(f"{query}\n{message}\n{' or '.join(labels)}?", labelYes).strip()
    for label in labels:
        if label.lower() == answer.lower():
            return label
    raise InputError(f"the answer is {' or '.join(labels)}, not {answer!r}")


def opendialog(
    title: str = "Choose a file",
    filetypes: str = "",
    initialdir: str = "",
    initialfname: str = "",
    mustexist: bool = True,
) -> str:
    """Asks the user for a path."""
    return getstring(title, initialdir + initialfname)


def savedialog(
    title: str = "Choose where to save",
    filetypes: str = "",
    initialdir: str = "",
    initialfname: str = "",
    suppressprompt: bool = False,
) -> str:
    """Asks the user for a path."""
    return getstring(title, initialdir + initialfname)


def exit(message: str = "") -> NoReturn:
    """Ends the script. What it has done so far stays."""
    if message:
        show(message)
    raise Stop(message)
