"""Compares the fitted simulator with Enki, whose physics shares no code with botfield's.

Two Thymios in `asebaplayground` are measured with `calibrate dynamics`. They then drive at random,
and the simulator predicts each second of that. Last, two strategies play each other on Enki and in
the simulator. It takes about seven minutes, and needs $BOTFIELD and what tests/robots needs.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "robots"))

from support import BOTFIELD  # type: ignore[import-not-found]
from thymio_playground import TCP_LINKS, Playground, in_namespace  # type: ignore[import-not-found]

from benches.thymio_predictions import (
    Track,
    prediction_errors,
    read_tracks,
    run,
    simulate,
    write_drive_log,
)

# The RMS error that one-second predictions may have, in millimetres.
TARGET_MM = 10.0
# As `botfield new site --robots thymio` writes it.
CHASSIS = "chassis: { radius: 0.08, wheelbase: 0.094, top_speed: 0.166, mass: 0.27 }"
PAIR = ("veteran", "hunter")
DRIVE_SECONDS = 45
MATCH_SECONDS = 30
# Each seed is played twice, with the seats swapped.
SEEDS = (1, 2)
SIMULATED_MATCHES = 100
# The playground crashes if a client connects right after another has left.
SECONDS_BETWEEN_COMMANDS = 1.0
# The playground moves its robots by this many seconds at a time, however late it is.
ENKI_STEP = 0.03
# The scheduling priority that keeps the playground in real time beside other work.
NICENESS = -10
WANDER = '''"""Drives at random within 0.2 m of the middle of its half, where it touches nothing."""
import random

command, until = (0, 0), 0


def move(world):
    global command, until
    me = world.me
    home = (world.width * (0.25 if me.x < world.width / 2 else 0.75), world.height / 2)
    if me.distance_to(home) > 0.2:
        turn = max(-1, min(1, 2 * me.angle_to(home)))
        command = (1 - abs(turn) - turn, 1 - abs(turn) + turn)
        until = world.time + 0.5
    elif world.time >= until:
        left = random.choice([-1, 1, random.uniform(-1, 1), random.uniform(-1, 1)])
        right = random.choice([left, left, random.uniform(-1, 1), random.uniform(-1, 1)])
        command, until = (left, right), world.time + random.uniform(0.2, 1.2)
    me.drive(*command)
'''


def on_enki(playground: Playground, name: str, *arguments: object) -> Any:
    """Run a command on the Thymios, keep its messages as `name`.log, and return its result."""
    time.sleep(SECONDS_BETWEEN_COMMANDS)
    output = playground.output_of(playground.start_attended(*map(str, arguments), "--json"))
    (playground.folder / f"{name}.log").write_text(playground.log.read_text())
    return json.loads(output)


def pace(track: Track) -> float:
    """Return the share of real time at which Enki ran, from how often a driven robot moved."""
    driven = [(a, b) for a, b in zip(track, track[1:]) if any(a.command) and any(b.command)]
    steps = sum((a.position, a.angle) != (b.position, b.angle) for a, b in driven)
    return steps * ENKI_STEP / sum(b.time - a.time for a, b in driven)


def compare_predictions(playground: Playground, profile: Path) -> bool:
    folder: Path = playground.folder
    strategy, rules, replay = folder / "wander.py", folder / "no-zone.yaml", folder / "drive.mcap"
    strategy.write_text(WANDER)
    rules.write_text("zone: { period: 0 }\n")
    options = ["--config", rules, "--profile", profile, "--duration", DRIVE_SECONDS]
    on_enki(playground, "drive", "arena", strategy, strategy, *options, "--replay", replay)
    tracks = read_tracks(BOTFIELD, replay)
    write_drive_log(tracks[0], folder / "drive-log.csv")
    print(f"Fresh driving, with Enki at {pace(tracks[0]):.0%} of real time:")
    rms = {}
    for name, used in [("fitted", str(profile)), ("preset", "thymio")]:
        simulated = simulate(BOTFIELD, tracks, used, folder / name)
        errors = [e * 1000 for pair in zip(tracks, simulated) for e in prediction_errors(*pair)]
        rms[name] = math.sqrt(sum(error**2 for error in errors) / len(errors))
        spread = f"{rms[name]:.1f} mm RMS, at most {max(errors):.1f} mm"
        print(f"  {name} profile: {len(errors)} one-second predictions miss by {spread}")
    return rms["fitted"] <= TARGET_MM


def better(wins: dict[str, int]) -> str | None:
    first, second = PAIR
    return None if wins[first] == wins[second] else max(PAIR, key=wins.__getitem__)


def compare_winners(playground: Playground, profile: Path) -> bool:
    options = ["--profile", profile, "--duration", MATCH_SECONDS]
    real = dict.fromkeys(PAIR, 0)
    print("Matches on Enki, and the same seed in the fitted simulator:")
    for seed in SEEDS:
        for seats in (PAIR, PAIR[::-1]):
            name = f"{'-'.join(seats)}-{seed}"
            match = [*seats, *options, "--seed", seed]
            result = on_enki(playground, name, "arena", *match, "--replay", f"{name}.mcap")
            twin = json.loads(run(BOTFIELD, "sim", *match, "--json"))
            scores = [" : ".join(f"{t['score']:.0f}" for t in r["teams"]) for r in (result, twin)]
            print(f"  {' v '.join(seats)}, seed {seed}: {scores[0]}, simulated {scores[1]}")
            if result["winner"] is not None:
                real[seats[result["winner"]]] += 1
    league = run(BOTFIELD, "league", *PAIR, *options, "--matches", SIMULATED_MATCHES, "--json")
    simulated = {row["name"]: row["wins"] for row in json.loads(league)["standings"]}
    for place, wins in [("on Enki", real), ("in the simulator", simulated)]:
        print(f"Wins {place}: " + ", ".join(f"{name} {wins[name]}" for name in PAIR))
    return better(real) is not None and better(real) == better(simulated)


def compare(folder: Path) -> bool:
    profile = folder / "enki.yaml"
    with Playground(folder) as playground:
        playground.write_site(TCP_LINKS, [CHASSIS])
        fit = on_enki(playground, "calibration", "calibrate", "dynamics", "--out", profile)
        keys = ["delay_s", "lag_s", "top_speed", "wheelbase", "error_mm", "ideal_error_mm"]
        print("The fit: " + ", ".join(f"{key} {fit[key]}" for key in keys))
        for warning in fit["warnings"]:
            print(f"  warning: {warning}")
        verdicts = {
            f"predictions within {TARGET_MM:.0f} mm": compare_predictions(playground, profile),
            "the same strategy is better": compare_winners(playground, profile),
        }
    for target, is_met in verdicts.items():
        print(f"{'met' if is_met else 'MISSED'}: {target}")
    return all(verdicts.values())


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="keep the profile, logs and replays here")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        return compare(arguments.inside)
    # Only a privileged user may raise a priority.
    with suppress(PermissionError):
        os.nice(NICENESS)
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    # Each run gets a new folder, so that no file of an earlier one is used or lost.
    folder = Path(tempfile.mkdtemp(prefix="enki-", dir=arguments.keep)).resolve()
    print(f"The profile, the drive log and the replays go to {folder}", flush=True)
    return subprocess.call(in_namespace(sys.executable, "-u", __file__, "--inside", folder)) == 0


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
