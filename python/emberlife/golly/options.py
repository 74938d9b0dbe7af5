"""Golly's options, cursor and colours. A script gets back what it sets, and the user's own settings
are kept."""

from collections.abc import Sequence

from ..errors import InputError, whole
from .control import setalgo
from .session import ALGORITHMS, Colour, session

__all__ = [
    "getcolor",
    "getcolors",
    "getcursor",
    "getoption",
    "setcolor",
    "setcolors",
    "setcursor",
    "setoption",
]

SWITCHES_ON = """
    restoreview savexrle showboldlines showeditbar showfiles showgrid showpatterns showpopulation
    showprogress showscrollbars showstatusbar showtoolbar synccursors
"""
SWITCHES_OFF = """
    autofit fullscreen hyperspeed showallstates showexact showhashinfo showicons showlayerbar
    showoverlay showscripts showtimeline smartscale stacklayers swapcolors switchlayers syncviews
    tilelayers
"""
# Each option has its first, least and greatest value.
OPTIONS = {
    **dict.fromkeys(SWITCHES_ON.split(), (1, 0, 1)),
    **dict.fromkeys(SWITCHES_OFF.split(), (0, 0, 1)),
    "boldspacing": (10, 2, 1000),
    "drawingstate": (1, 0, 255),
    "maxdelay": (2000, 0, 5000),
    "mindelay": (250, 0, 5000),
    "opacity": (50, 1, 100),
    "showbuttons": (1, 0, 4),
}
CURSORS = ["Draw", "Pick", "Select", "Move", "Zoom In", "Zoom Out"]

WHITE = (255, 255, 255)
DARK_GREY = (48, 48, 48)
# The parts of Golly's window. An algorithm's name stands for its status bar.
PARTS = {
    "border": (128, 128, 128),
    "paste": (255, 0, 0),
    "select": (75, 175, 0),
    **dict.fromkeys([*ALGORITHMS, "RuleTable", "RuleTree", "hashing", "nothashing"], WHITE),
}
# These older names stand for the colours of states.
STATE_NAMES = {"deadcells": 0, "livecells": 1}


def getoption(name: str) -> int:
    """An option."""
    if name == "hashing":
        return int(session.layer.algorithm == "HashLife")
    if name not in OPTIONS:
        raise InputError(f"{name!r} is not one of Golly's options")
    first, _, _ = OPTIONS[name]
    value = session.options.get(name, first)
    return min(value, session.layer.states - 1) if name == "drawingstate" else value


def setoption(name: str, value: int) -> int:
    """Notes an option, and returns what it was."""
    old = getoption(name)
    if name != "hashing":
        _, least, most = OPTIONS[name]
        session.options[name] = min(max(int(value), least), most)
    elif value != old:
        setalgo("HashLife" if value else "QuickLife")
    return old


def getcursor() -> str:
    """The cursor."""
    return session.cursor


def setcursor(string: str) -> str:
    """Notes the cursor, and returns what it was."""
    if string not in CURSORS:
        raise InputError(f"{string!r} is not a cursor; they are {', '.join(CURSORS)}")
    old, session.cursor = session.cursor, string
    return old


def checked_colour(parts: Sequence[int]) -> Colour:
    red, green, blue = (whole(int(part), "a colour's part", 0, 255) for part in parts)
    return red, green, blue


def states_meant_by(state: int, first: int) -> Sequence[int]:
    """-1 means every state from `first` on."""
    states = session.layer.states
    return range(first, states) if state == -1 else [whole(state, "a state", 0, states - 1)]


def colour_of(state: int) -> Colour:
    return session.layer.colours.get(state, WHITE if state else DARK_GREY)


def getcolors(state: int = -1) -> list[int]:
    """Each state, followed by its red, green and blue. At first all but the dead are white."""
    return [number for own in states_meant_by(state, 0) for number in (own, *colour_of(own))]


def setcolors(color_list: Sequence[int]) -> None:
    """Notes the colours of states, as `getcolors` lists them, or as the two ends of a gradient."""
    layer = session.layer
    if len(color_list) == 0:
        layer.colours = {}
    elif len(color_list) == 6:
        ends = list(
            zip(checked_colour(color_list[:3]), checked_colour(color_list[3:]), strict=True)
        )
        for state in range(1, layer.states):
            share = (state - 1) / max(1, layer.states - 2)
            layer.colours[state] = checked_colour([int(a + share * (b - a) + 0.5) for a, b in ends])
    elif len(color_list) % 4 == 0:
        for index in range(0, len(color_list), 4):
            state, *parts = color_list[index : index + 4]
            layer.colours.update(dict.fromkeys(states_meant_by(state, 1), checked_colour(parts)))
    else:
        raise InputError(f"a list of colours has 4 numbers for each state, not {len(color_list)}")


def getcolor(name: str) -> Colour:
    """The colour of a part of Golly's window."""
    state = STATE_NAMES.get(name.rstrip("0123456789"))
    if state is not None:
        return colour_of(state)
    if name not in PARTS:
        raise InputError(f"{name!r} is not one of Golly's colours")
    return session.colours.get(name, PARTS[name])


def setcolor(name: str, r: int, g: int, b: int) -> Colour:
    """Notes the colour of a part of Golly's window, and returns what it was."""
    old = getcolor(name)
    state = STATE_NAMES.get(name.rstrip("0123456789"))
    if state is None:
        session.colours[name] = checked_colour([r, g, b])
    else:
        setcolors([state, r, g, b])
    return old
