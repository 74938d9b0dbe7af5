"""`python -m emberlife.golly`: runs one of Golly's scripts without a window."""

import argparse
import sys
from pathlib import Path

from ..errors import Error
from ..pattern import Pattern, _wrap
from .editing import select
from .files import name_layer_after
from .runner import run_script
from .session import Console, Layer, session


def parse_rectangle(text: str) -> list[int]:
    try:
        x, y, width, height = map(int, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not X,Y,W,H") from None
    return [x, y, width, height]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m emberlife.golly", description="Run a Python script written for Golly."
    )
    parser.add_argument("script", type=Path)
    parser.add_argument("pattern", nargs="?", help="a file, a library name or an apgcode")
    parser.add_argument("--select", type=parse_rectangle, default=[], metavar="X,Y,W,H")
    parser.add_argument(
        "--answer", action="append", default=[], metavar="TEXT", help="answers the next prompt"
    )
    parser.add_argument("--clipboard", type=Path, metavar="FILE", help="the clipboard's text")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the result")
    # argparse would take a value that starts with a minus for another option.
    words = iter(sys.argv[1:])
    takes_any_value = ("--select", "--answer")
    joined = [f"{word}={next(words, '')}" if word in takes_any_value else word for word in words]
    return parser.parse_intermixed_args(joined)


def run(arguments: argparse.Namespace) -> int:
    start = Pattern(arguments.pattern or "")
    session.user = Console(arguments.answer)
    session.layer = Layer(start._cells)
    if arguments.pattern:
        name_layer_after(arguments.pattern)
    clipboard = arguments.clipboard.read_text("utf-8-sig") if arguments.clipboard else ""
    session.clipboard = clipboard
    select(arguments.select)

    complaint = run_script(arguments.script)

    result = _wrap(session.layer.pattern)
    has_given_up = bool(complaint) and result == start
    if session.message.strip():
        print(session.message, file=sys.stderr if has_given_up else sys.stdout)
    if session.clipboard != clipboard:
        print(session.clipboard)
    if arguments.output:
        result.save(arguments.output)
    return int(has_given_up)


def main() -> int:
    try:
        return run(parse_arguments())
    except (Error, OSError, UnicodeError) as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
