"""Runs a script for the window, which starts this as a process of its own.

Each message is one line of JSON. The window writes the first to standard input, and then the answer
to each prompt. The world comes and goes as files in a folder that the window owns.
"""

import json
import os
import sys
import time
from pathlib import Path

from .. import _native, runtime
from .runner import ScriptFailed, run_script
from .session import Cancelled, Layer, corners, rectangle, session

# Some scripts show a message for every cell.
MESSAGE_INTERVAL = 0.1


class Window:
    def __init__(self) -> None:
        # What a script prints must not be taken for a message, so it goes to standard error.
        self.pipe = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        self.last_shown = 0.0

    def send(self, **message: object) -> None:
        print(json.dumps(message), file=self.pipe, flush=True)

    def show(self, message: str) -> None:
        if time.monotonic() > self.last_shown + MESSAGE_INTERVAL:
            self.last_shown = time.monotonic()
            self.send(show=message)

    def prompt(self, text: str, initial: str | None) -> str:
        self.send(ask={"text": text, "initial": initial})
        answer = sys.stdin.buffer.readline()
        if not answer:
            raise Cancelled
        return str(json.loads(answer))

    def note(self, message: str) -> None:
        self.prompt(message, None)

    def ask(self, prompt: str, initial: str) -> str:
        return self.prompt(prompt, initial)


def is_evolution(start: _native.Pattern, end: _native.Pattern) -> bool:
    """Whether a script has only run the world, so that the window can go there by itself."""
    passed = end.generation - start.generation
    first = session.layer.start
    if passed <= 0 or first is None or not first.pattern.equals(start):
        return False
    return runtime.current().advance(start, passed, None).equals(end)


def main() -> None:
    window = Window()
    order = json.loads(sys.stdin.buffer.readline())
    start, _ = _native.Pattern.named(order["world"], None)
    layer = Layer(start, order["name"])
    layer.selection = rectangle(order["selection"])
    session.user, session.layers, session.clipboard = window, [layer], order["clipboard"]
    try:
        run_script(Path(order["script"]))
    except ScriptFailed as failure:
        window.send(failed=str(failure))
        return
    except Cancelled:
        return
    end = session.layer.pattern
    only_ran = is_evolution(start, end)
    if not only_ran and not end.equals(start):
        Path(order["result"]).write_text(end.text(), encoding="utf-8")
    selection = session.layer.selection
    ending = {
        "generation": end.generation if only_ran else None,
        "selection": corners(selection) if selection else None,
        "clipboard": session.clipboard if session.clipboard != order["clipboard"] else None,
        "message": session.message,
        "fits": session.has_fitted,
    }
    window.send(done=ending)


if __name__ == "__main__":
    main()
