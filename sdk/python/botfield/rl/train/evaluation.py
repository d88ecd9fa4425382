"""Evaluates a model in whole matches against a built-in strategy."""

from __future__ import annotations

import sys
from typing import NamedTuple

import numpy as np
import torch
from stable_baselines3 import PPO

from botfield.rl.batch import Batch
from botfield.rl.train.model import by_robot
from botfield.rl.train.run import Plan

MOST_AT_ONCE = 50


class Record(NamedTuple):
    """The model's results."""

    wins: int
    draws: int
    losses: int

    def __str__(self) -> str:
        return f"won {self.wins}, drew {self.draws} and lost {self.losses}"


def evaluate(model: PPO, plan: Plan, opponent: str, matches: int, seed: int = 1) -> Record:
    """Play `matches` matches, half from each side. The same seed gives the same results."""
    options = plan.options()
    options["opponent"] = opponent
    outcomes: list[int] = []
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        for first in range(0, matches, MOST_AT_ONCE):
            count = min(MOST_AT_ONCE, matches - first)
            print(
                f"Evaluating: matches {first + 1} to {first + count} of {matches}", file=sys.stderr
            )
            batch = Batch(count, plan.game, restarts=False, copy=False, **options)
            observations = batch.reset(seed + first)
            while True:
                actions, _ = model.predict(by_robot(observations))
                step = batch.step(np.reshape(actions, (batch.count, len(batch.agents), -1)))
                if step.dones.all():
                    break
                observations = step.observations
            outcomes += step.outcomes[:, 0].tolist()
    return Record(*(outcomes.count(outcome) for outcome in (1, 0, -1)))
