"""``python -m botfield`` is the `botfield` command, without the arena and the contest's server."""

import os
import signal
import sys

from botfield._native import run_command_line

if "contest" in sys.argv and "serve" in sys.argv:
    sys.exit("error: the Python package can't serve a contest\n  install the botfield command")
# Python's own handler would wait for the command to end.
signal.signal(signal.SIGINT, signal.SIG_DFL)
os.environ.setdefault("BOTFIELD_PYTHON", sys.executable)
os.environ["BOTFIELD_HOST"] = sys.executable
sys.exit(run_command_line(["botfield", *sys.argv[1:]]))
