"""Compiles a strategy's files from botfield's copies, under the names that their author knows."""

from __future__ import annotations

import ast
import contextlib
import os
import sys
import warnings
from importlib.machinery import FileFinder, PathFinder, SourceFileLoader
from types import CodeType, ModuleType

from botfield import _advice, _lints

# A syntax tree takes the strategy's own time and memory, so no more than this is parsed.
MAX_PARSED_CHARS = 64_000

main_module = ModuleType("strategy")
"""The module that the main file runs in."""


def compile_copy(copy: str, path: str) -> CodeType:
    """Compile the file `copy`, which messages call `path`."""
    with open(copy, encoding="utf-8") as file:
        source = _advice.sources[path] = file.read()
    return compile(source, path, "exec", dont_inherit=True)


def syntax_tree(path: str) -> ast.Module:
    """Parse one of the strategy's files. The tree is empty if the file is too large or too deep."""
    source = _advice.sources.get(path, "")
    # The compiler has given its warnings already.
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if len(source) <= MAX_PARSED_CHARS:
            return ast.parse(source)
    return ast.parse("")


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

    # The folder comes after the standard library, which the SDK and NumPy import from at any time,
    # and before installed packages, which differ between computers.
    installed = (at for at, folder in enumerate(sys.path) if folder.endswith("-packages"))
    standard = sys.path[: next(installed, None)]
    sys.path_hooks.insert(0, finder_for)
    sys.path.insert(len(standard), root)

    def is_taken(name: str) -> bool:
        if name in sys.modules or name in sys.builtin_module_names:
            return True
        spec = PathFinder.find_spec(name, standard) if name.isidentifier() else None
        return bool(spec and spec.origin)

    for entry in sorted(os.listdir(root)):
        name = entry.removesuffix(".py")
        if entry == os.path.basename(copy):
            main_module.__name__ = "__strategy__" if is_taken(name) else name
        elif not name.startswith("__") and is_taken(name):
            advice = (
                f"`import {name}` gives Python's own module, and not your {entry}: rename yours"
            )
            _advice.advise(advice, path)


def lint(field_size: float) -> None:
    """Warn of likely mistakes in the files that have been compiled, the main one first."""
    chars_left = MAX_PARSED_CHARS
    may_sleep = any("threading" in source for source in _advice.sources.values())
    for path, source in list(_advice.sources.items()):
        if len(source) > chars_left:
            continue
        chars_left -= len(source)
        # Advice is never worth a failure.
        with contextlib.suppress(Exception):
            for line, advice in _lints.find(syntax_tree(path), field_size, may_sleep):
                _advice.advise(advice, f"{path}:{line}")
