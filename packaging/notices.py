"""Prints the licences of the crates, the editor's libraries and the font in a build.

Its first argument is esbuild's list of the editor's inputs, and the others go to `cargo tree`.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

NAMES = ("licen", "copying", "notice", "unlicense")


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], text=True)


def main() -> None:
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", *sys.argv[2:])
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = json.loads(cargo("metadata", "--format-version=1", "--all-features"))["packages"]
    holders: dict[str, list[str]] = defaultdict(list)
    print("botfield is built with these libraries and fonts. Their licences follow.\n")
    for crate in crates:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in used:
            print(crate["name"], crate["version"], crate["license"], crate["repository"], sep="  ")
            for path in sorted(Path(crate["manifest_path"]).parent.rglob("*")):
                if path.is_file() and path.name.lower().startswith(NAMES) and path.suffix != ".rs":
                    holders[path.read_text(errors="replace").strip()].append(crate["name"])
    inputs = Path(sys.argv[1]).read_text()
    for folder in sorted(set(re.findall(r"node_modules/(?:@[\w.-]+/)?[\w.-]+", inputs))):
        library = json.loads(Path(folder, "package.json").read_text())
        print(library["name"], library["version"], library["license"], sep="  ")
        holders[Path(folder, "LICENSE").read_text().strip()].append(library["name"])
    print("Barlow Condensed  OFL-1.1")
    holders[Path("resources/web/fonts/OFL.txt").read_text().strip()].append("Barlow Condensed")
    for text, names in holders.items():
        print(f"\n==== {', '.join(sorted(set(names)))} ====\n\n{text}")


if __name__ == "__main__":
    main()
