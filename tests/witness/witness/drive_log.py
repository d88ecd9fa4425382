"""A drive log of one robot on an open floor, as docs/reference/profile.md gives the format."""

from __future__ import annotations

import random
from collections.abc import Iterator
from pathlib import Path

from . import wire
from .arena import Arena
from .ranges import Design

TICK = 0.02


def _commands(rng: random.Random) -> Iterator[tuple[float, float]]:
    """Each tick's commands: straights, arcs, tight turns, spins and stops, at all speeds."""
    while True:
        speed = rng.uniform(0.1, 1) * rng.choice((1, 1, -1))
        inner = rng.choice((1, 1, rng.uniform(0.4, 1), rng.uniform(-0.2, 0.4), -1))
        outer = 0.0 if rng.random() < 0.12 else speed
        pair = (outer, outer * inner) if rng.random() < 0.5 else (outer * inner, outer)
        yield from [(round(pair[0], 3), round(pair[1], 3))] * rng.randint(15, 75)


def write_drive_log(design: Design, seconds: float, path: Path) -> None:
    """A pose's time is that of its arrival, as a simple logger would write it."""
    arena = Arena(design)
    rows = []
    boot = clock_offset_ms = 0
    commands = _commands(random.Random(f"drive {design.seed}"))
    for tick, (left, right) in zip(range(round(seconds / TICK)), commands):
        now = tick * TICK
        stamp = boot, round(now * 1000) + clock_offset_ms
        powers = round(left * 1000), round(right * 1000)
        command = wire.COMMAND_FIELDS.pack(wire.COMMAND, tick % 2**16, *stamp, *powers, 0)
        arena.send(0, wire.encode(command), now)
        rows.append((now, f",,,{left},{right}"))
        arena.advance(now + TICK)
        for answer in arena.take_answers():
            if report := wire.decode(answer.data.strip(b"\0")):
                boot, clock_ms = wire.REPORT_FIELDS.unpack(report)[2:4]
                clock_offset_ms = clock_ms - round(answer.arrives * 1000)
        for picture in arena.take_pictures():
            if pose := picture.poses[0]:
                rows.append((picture.arrives, "{:.5f},{:.5f},{:.5f},,".format(*pose)))
    lines = [f"{time:.5f},{row}\n" for time, row in sorted(rows)]
    path.write_text("time,x,y,angle,left,right\n" + "".join(lines))
