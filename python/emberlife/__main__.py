"""The `emberlife` command."""

import os
import sys

from . import _native


def main() -> int:
    """Runs the program with this process's arguments, and returns its exit status."""
    # The window runs Golly's scripts with the Python that has this package.
    os.environ.setdefault("EMBERLIFE_PYTHON", sys.executable)
    return _native.run_program(["emberlife", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
