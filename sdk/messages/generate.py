"""Writes the code and the tables that follow from `messages.schema`. It needs rustfmt."""

from __future__ import annotations

import argparse
import subprocess
import sys
from pathlib import Path

import emit_cpp
import emit_markdown
import emit_python
import emit_rust
from schema import Module, SchemaError, parse

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = "sdk/messages/messages.schema"
PROTOCOL_PAGE = "docs/reference/protocol.md"
RECORD_SOURCE = "crates/core/src/record.rs"
"""The Rust SDK is compiled with no dependencies, so it gets a copy of this file."""
HOST_FOLDERS = {"common": "core/src", "general": "games/src/refereed"}
"""The folder under `crates` of each module that isn't named after a game's folder."""
HOST_EDITION = "2024"
SDK_EDITION = "2021"


def read(path: str) -> str:
    return (ROOT / path).read_text(encoding="utf-8")


def format_rust(source: str, edition: str) -> str:
    command = ["rustfmt", "--edition", edition]
    return subprocess.check_output(command, input=source, cwd=ROOT, encoding="utf-8")


def outputs(modules: list[Module]) -> dict[str, str]:
    """Return the text of each generated file, by its path in the repository."""
    common = modules[0]
    copy_notice = f"// Copied by sdk/messages/generate.py. Edit {RECORD_SOURCE} instead.\n"
    files = {
        PROTOCOL_PAGE: emit_markdown.update(read(PROTOCOL_PAGE), modules),
        "sdk/cpp/Runner/Messages.h": emit_cpp.emit(modules),
        "sdk/python/botfield/_messages.py": emit_python.emit(common),
        "sdk/rust/src/record.rs": copy_notice + read(RECORD_SOURCE),
    }
    for module in modules:
        host_folder = HOST_FOLDERS.get(module.name, f"games/src/{module.name}")
        sdk_folder = "src" if module is common else f"src/{module.name}"
        host = format_rust(emit_rust.emit(module, common, is_host=True), HOST_EDITION)
        sdk = format_rust(emit_rust.emit(module, common, is_host=False), SDK_EDITION)
        files[f"crates/{host_folder}/playable/messages.rs"] = host
        files[f"sdk/rust/{sdk_folder}/messages.rs"] = sdk
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if any is stale")
    is_check = parser.parse_args().check
    try:
        files = outputs(parse(read(SCHEMA)))
    except SchemaError as error:
        sys.exit(f"{SCHEMA}: {error}")
    stale = [path for path in files if not (ROOT / path).exists() or read(path) != files[path]]
    if is_check and stale:
        sys.exit(f"Out of date: {', '.join(stale)}\nRun: python3 sdk/messages/generate.py")
    for path in stale:
        (ROOT / path).parent.mkdir(exist_ok=True)
        (ROOT / path).write_bytes(files[path].encode())
        print(f"Wrote {path}")


if __name__ == "__main__":
    main()
