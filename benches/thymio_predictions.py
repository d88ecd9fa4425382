"""Compares the simulator's one-second predictions with the poses in an arena's replay.

The stock simulator is given the commands that the robots got. Each robot's motion over each second,
as seen from where that second began, is then compared with the simulated robot's.
"""

from __future__ import annotations

import bisect
import cmath
import csv
import itertools
import math
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

# The duel's tick, in seconds.
TICK = 0.02
# How far ahead a prediction looks, in seconds.
HORIZON = 1.0
# The seconds from the start of one prediction to the next.
STRIDE = 0.1
# Rows that are more seconds apart than this have a pause of the match between them.
PAUSE = 0.2
# The side of the simulated field, in metres. On it, no robot meets a wall or the other robot.
OPEN_FIELD = 20
OPEN_RULES = f"""field: {{ width: {OPEN_FIELD}, height: {OPEN_FIELD} }}
zone: {{ period: 0 }}
obstacles: {{ count: 0 }}
starts: {{ units: [{{ x: 5, y: 10, angle: 0 }}, {{ x: 15, y: 10, angle: 0 }}] }}
"""
PLAYBACK = """COMMANDS = {commands}


def move(world):
    world.me.drive(*COMMANDS[world.team][world.tick])
"""


class Row(NamedTuple):
    """One robot at the end of one tick."""

    time: float
    # When the measured pose held, in seconds.
    pose_time: float
    position: complex
    angle: float
    # The motor commands during the tick.
    command: tuple[float, float]


Track = list[Row]


def run(botfield: str, *arguments: object) -> str:
    """Return what a command prints. It must succeed."""
    done = subprocess.run([botfield, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def read_tracks(botfield: str, replay: Path) -> list[Track]:
    """Return the measured poses and the commands of a duel's two robots, timed from its start."""
    table = replay.with_suffix(".csv")
    run(botfield, "replay", replay, "--export", table)
    with table.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["team"]]
    tracks: list[Track] = [[], []]
    for row in rows:
        time = float(row["time"]) - float(rows[0]["time"])
        position = complex(float(row["raw_x"]), float(row["raw_y"]))
        command = float(row["left"]), float(row["right"])
        pose = time - float(row["raw_age"]), position, float(row["raw_angle"])
        tracks[int(row["team"])].append(Row(time, *pose, command))
    return tracks


def write_drive_log(track: Track, path: Path) -> None:
    """Write a track as `calibrate dynamics --log` reads it. Its delay is the whole delay."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["time", "x", "y", "angle", "left", "right"])
        for row, following in zip(track, track[1:]):
            pose = row.position.real, row.position.imag, row.angle
            writer.writerow([round(row.time, 6), *pose, *following.command])


def commands_by_tick(track: Track) -> list[tuple[float, float]]:
    """Return the command in force at the middle of each of the simulator's regular ticks."""
    times = [row.time for row in track]
    commands = []
    for tick in range(int(times[-1] / TICK)):
        end = bisect.bisect(times, (tick + 0.5) * TICK)
        is_paused = times[end] - times[end - 1] > PAUSE
        commands.append((0.0, 0.0) if is_paused else track[end].command)
    return commands


def simulate(botfield: str, tracks: list[Track], profile: str, folder: Path) -> list[Track]:
    """Return the tracks that the simulator makes of the same commands, on an open floor."""
    folder.mkdir(exist_ok=True)
    if Path(profile).is_file():
        # The profile's own field would override the open one.
        text = re.sub(r"(?m)^site:\n(  .*\n)*", "", Path(profile).read_text())
        profile = str(folder / "profile.yaml")
        Path(profile).write_text(text)
    commands = [commands_by_tick(track) for track in tracks]
    strategy, rules, replay = folder / "playback.py", folder / "rules.yaml", folder / "sim.mcap"
    strategy.write_text(PLAYBACK.format(commands=commands))
    rules.write_text(OPEN_RULES)
    options = ["--config", rules, "--profile", profile, "--replay", replay]
    run(botfield, "sim", strategy, strategy, *options, "--duration", len(commands[0]) * TICK)
    simulated = read_tracks(botfield, replay)
    for wanted, track in zip(commands, simulated):
        assert len(track) == len(wanted) + 1, "the simulated match ended early"
        changes = (math.dist(command, row.command) for command, row in zip(wanted, track[1:]))
        assert max(changes) < 1e-3, "the simulator's safety stage changed a command"
    return simulated


class PosePath:
    """A robot's measured poses, interpolated in time."""

    def __init__(self, track: Track) -> None:
        # A pose is repeated, with a growing age, until the next one arrives.
        frames = itertools.groupby(track, lambda row: round(row.pose_time, 4))
        self.rows = [next(rows) for _, rows in frames]
        self.times = [row.pose_time for row in self.rows]

    def at(self, time: float) -> tuple[complex, float]:
        index = min(max(bisect.bisect(self.times, time), 1), len(self.rows) - 1)
        before, after = self.rows[index - 1], self.rows[index]
        share = (time - before.pose_time) / (after.pose_time - before.pose_time)
        turn = math.remainder(after.angle - before.angle, math.tau)
        shift = after.position - before.position
        return before.position + share * shift, before.angle + share * turn

    def motion(self, start: float) -> complex:
        """Return where the robot gets to within the horizon, in its own frame at `start`."""
        (origin, angle), (end, _) = self.at(start), self.at(start + HORIZON)
        return (end - origin) * cmath.rect(1, -angle)


def prediction_errors(real: Track, simulated: Track) -> list[float]:
    """Return each prediction's error in metres. Only those around a pause are left out."""
    pauses = [(a.time, b.time) for a, b in zip(real, real[1:]) if b.time - a.time > PAUSE]
    truth, model = PosePath(real), PosePath(simulated)
    last_start = min(truth.times[-1], model.times[-1]) - HORIZON
    starts = (index * STRIDE for index in range(int(last_start / STRIDE)))
    return [
        abs(truth.motion(start) - model.motion(start))
        for start in starts
        if not any(begin - HORIZON < start < end for begin, end in pauses)
    ]
