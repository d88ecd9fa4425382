"""The `botfield` command of the Python package, which lacks the cameras and so the arena."""

import os
import signal
import sys

from botfield._native import run_command_line


def main() -> None:
    # Python's own handler would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.setdefault("BOTFIELD_PYTHON", sys.executable)
    os.environ["BOTFIELD_HOST"] = sys.executable
    sys.exit(run_command_line(["botfield", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
