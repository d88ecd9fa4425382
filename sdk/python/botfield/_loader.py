"""Compiles a strategy's files from botfield's copies, under the names that their author knows."""

from __future__ import annotations

import ast
import os
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from types import CodeType

from botfield import _advice, _lints

_trees: dict[str, ast.Module] = {}
# The folders that were added to the import path.
_folders: list[str] = []


def compile_copy(copy: str, path: str) -> CodeType:
    """Compile the file `copy`, which messages call `path`."""
    with open(copy, encoding="utf-8") as file:
        source = _advice.sources[path] = file.read()
    tree = _trees[path] = ast.parse(source, path)
    return compile(tree, path, "exec", dont_inherit=True)


def allow_imports(copy: str, path: str) -> None:
    """Let the main file import those beside it. The arguments are as `compile_copy` takes them."""
    root = os.path.abspath(os.path.dirname(copy))

    class Loader(SourceFileLoader):
        def get_code(self, fullname: str) -> CodeType:
            shown = os.path.join(os.path.dirname(path), os.path.relpath(self.path, root))
            return compile_copy(self.path, shown)

    def finder_for(folder: str) -> FileFinder:
        if not (os.path.isdir(folder) and (folder + os.sep).startswith(root + os.sep)):
            raise ImportError("this folder is not the strategy's")
        return FileFinder(folder, (Loader, [".py"]))

    sys.path_hooks.insert(0, finder_for)
    sys.path.insert(1, root)
    _folders.append(root)
    for name in sorted(os.listdir(root)):
        is_main = name == os.path.basename(copy)
        if name.endswith(".py") and name[:-3] in sys.modules and not is_main and name[0] != "_":
            advice = (
                f"`import {name[:-3]}` gives Python's own module, and not {name}: rename that file"
            )
            _advice.advise(advice, path)


def forbid_imports() -> None:
    """Take the strategy's folder off the import path, where it could hide the standard library."""
    sys.path[:] = [folder for folder in sys.path if folder not in _folders]


def lint(field_size: float) -> None:
    """Warn of likely mistakes in the files that were compiled since the last call."""
    while _trees:
        path, tree = _trees.popitem()
        may_sleep = "threading" in _advice.sources[path]
        for line, advice in _lints.find(tree, field_size, may_sleep):
            _advice.advise(advice, f"{path}:{line}")
