"""Lets plain Python, such as a unit test, import botfield's SDK. `botfield new` wrote this file.

It loads the installed Python package if there is one, and otherwise the SDK inside the `botfield`
command, so it is never out of date. The .pyi files here are only for your editor.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

# The command that wrote this file, which is used if `botfield` isn't on the PATH.
WRITTEN_BY = "{executable}"


def _find_sdk() -> Path:
    for entry in sys.path:
        if Path(entry, "botfield", "common.py").is_file():
            return Path(entry, "botfield").resolve()
    for command in filter(None, [shutil.which("botfield"), WRITTEN_BY]):
        try:
            printed = subprocess.run([command, "python-sdk"], capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            continue
        os.environ["BOTFIELD_EXECUTABLE"] = command
        return Path(printed.stdout.decode().rstrip("\r\n"), "botfield")
    raise ImportError("the botfield command wasn't found, or is too old: put it on your PATH")


def _load(folder: Path) -> None:
    spec = importlib.util.spec_from_file_location("botfield", folder / "__init__.py")
    if spec is None or spec.loader is None:
        raise ImportError(f"{folder} holds no SDK")
    # An import gives whatever this entry holds once it ends.
    module = sys.modules["botfield"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)


_load(_find_sdk())
