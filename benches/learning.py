"""Batched RoboMaster beside VMAS's football and beside a plain copy, on one core."""

from __future__ import annotations

import itertools
import os
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import torch
import vmas
from botfield.rl import Batch

ROUNDS = 7
SIZES = (64, 256, 1024, 4096, 16384, 32768, 65536)
MATCHES = 64
Stepper = Callable[[], object]


def seconds_a_call(step: Stepper) -> float:
    began, calls = time.perf_counter(), 0
    while calls < 3 or time.perf_counter() - began < 0.5:
        step()
        calls += 1
    return (time.perf_counter() - began) / calls


def medians(ours: Stepper, theirs: Stepper) -> tuple[float, float]:
    """The two take turns, so that a change in the machine's load meets both."""
    rounds = [(seconds_a_call(ours), seconds_a_call(theirs)) for _ in range(ROUNDS)]
    first, second = map(statistics.median, zip(*rounds))
    return first, second


def robomaster(count: int, batch: Batch) -> Stepper:
    """All six act at random. Each action holds for half a second, so that robots get about."""
    actions = np.random.default_rng(1).uniform(-1, 1, (61, count, 6, 3)).astype(np.float32)
    turns = itertools.cycle([action for action in actions for _ in range(10)])
    batch.reset()
    return lambda: batch.step(next(turns))


def football(count: int) -> Stepper:
    """Its six agents too are the learner's, and it is spared resets."""
    sides = {"n_blue_agents": 3, "n_red_agents": 3, "ai_red_agents": False}
    env = vmas.make_env("football", num_envs=count, device="cpu", seed=1, **sides)
    turns = itertools.cycle([env.get_random_actions() for _ in range(8)])
    return lambda: env.step(next(turns))


def report(what: str, ours: str, theirs: str, ratio: float, target: str, is_met: bool) -> bool:
    print(f"{what}: {ours}, {theirs}. Ratio {ratio:.2f}, {target}: {'met' if is_met else 'MISSED'}")
    return is_met


def vectors() -> bool:
    size = min(SIZES, key=lambda size: seconds_a_call(football(size)) / size)
    step = robomaster(MATCHES, Batch(MATCHES, threads=1))
    # Into the middle of the matches, where robots meet.
    for _ in range(2000):
        step()
    ours, theirs = medians(step, football(size))
    ours, theirs = MATCHES / ours, size / theirs
    peer = f"VMAS's football at its best batch size, {size}: {theirs:,.0f}"
    return report(
        "3v3 with vectors, steps a second",
        f"{ours:,.0f}",
        peer,
        ours / theirs,
        "at least 5",
        ours >= 5 * theirs,
    )


def pictures() -> bool:
    batch = Batch(64, observation="picture", threads=1, copy=False)
    step, observations = robomaster(64, batch), batch.reset()
    assert isinstance(observations, dict)
    for _ in range(100):
        step()
    source = observations["picture"].copy()
    target = source.copy()
    ours, theirs = medians(step, lambda: np.copyto(target, source))
    peer = f"a copy of their {source.nbytes / 1e6:.0f} MB: {theirs * 1000:.1f} ms"
    return report(
        "A step of 64 with full-size pictures",
        f"{ours * 1000:.1f} ms",
        peer,
        ours / theirs,
        "at most 2",
        ours <= 2 * theirs,
    )


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    with torch.no_grad():
        sys.exit(0 if all([vectors(), pictures()]) else 1)
