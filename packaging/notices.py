"""Prints the licences of the crates in a build. Its arguments go to `cargo tree`."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

NAMES = ("licen", "copying", "notice", "unlicense")


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], text=True)


def main() -> None:
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", *sys.argv[1:])
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = json.loads(cargo("metadata", "--format-version=1", "--all-features"))["packages"]
    holders: dict[str, list[str]] = defaultdict(list)
    print("botfield is built with these crates. The texts of their licences follow.\n")
    for crate in crates:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in used:
            print(crate["name"], crate["version"], crate["license"], crate["repository"], sep="  ")
            for path in sorted(Path(crate["manifest_path"]).parent.rglob("*")):
                if path.is_file() and path.name.lower().startswith(NAMES) and path.suffix != ".rs":
                    holders[path.read_text(errors="replace").strip()].append(crate["name"])
    for text, names in holders.items():
        print(f"\n==== {', '.join(sorted(set(names)))} ====\n\n{text}")


if __name__ == "__main__":
    main()
