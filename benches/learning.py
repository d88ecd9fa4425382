"""Benchmarks the batched RoboMaster environment on one core.

Vector observations are compared with VMAS's football, and picture observations with a plain copy
of the same bytes. `./dev bench` runs it.
"""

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


def seconds_per_call(step: Stepper) -> float:
    began, calls = time.perf_counter(), 0
    while calls < 3 or time.perf_counter() - began < 0.5:
        step()
        calls += 1
    return (time.perf_counter() - began) / calls


def medians(ours: Stepper, theirs: Stepper) -> tuple[float, float]:
    """Returns the median seconds per call of each. They alternate, so that load affects both."""
    rounds = [(seconds_per_call(ours), seconds_per_call(theirs)) for _ in range(ROUNDS)]
    first, second = map(statistics.median, zip(*rounds))
    return first, second


def robomaster(count: int, batch: Batch) -> Stepper:
    """Steps six robots at random. Each action is held for half a second, so that they travel."""
    actions = np.random.default_rng(1).uniform(-1, 1, (61, count, 6, 3)).astype(np.float32)
    schedule = itertools.cycle([action for action in actions for _ in range(10)])
    batch.reset()
    return lambda: batch.step(next(schedule))


def football(count: int) -> Stepper:
    """Steps VMAS's football with six random agents. It is never reset, which favours it."""
    sides = {"n_blue_agents": 3, "n_red_agents": 3, "ai_red_agents": False}
    env = vmas.make_env("football", num_envs=count, device="cpu", seed=1, **sides)
    schedule = itertools.cycle([env.get_random_actions() for _ in range(8)])
    return lambda: env.step(next(schedule))


def report(what: str, ours: str, theirs: str, ratio: float, target: str, is_met: bool) -> bool:
    print(f"{what}: {ours}, {theirs}. Ratio {ratio:.2f}, {target}: {'met' if is_met else 'MISSED'}")
    return is_met


def benchmark_vectors() -> bool:
    size = min(SIZES, key=lambda size: seconds_per_call(football(size)) / size)
    step = robomaster(MATCHES, Batch(MATCHES, threads=1))
    # The middle of a match costs more than its start, because the robots collide there.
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


def benchmark_pictures() -> bool:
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
        sys.exit(0 if all([benchmark_vectors(), benchmark_pictures()]) else 1)
