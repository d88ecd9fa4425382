"""Trains in a run's folder, from its start or from its latest checkpoint."""

from __future__ import annotations

import dataclasses
import signal
import sys
import time
from pathlib import Path

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import configure

from botfield.cluster import connect
from botfield.rl.batch import Batch
from botfield.rl.train.checkpoint import read_checkpoint
from botfield.rl.train.evaluation import evaluate
from botfield.rl.train.model import new_model, training_env
from botfield.rl.train.run import Plan, save_checkpoint, strategy_of

SECONDS_A_LINE = 10
"""The shortest time between two lines of progress."""


@dataclasses.dataclass(frozen=True)
class Session:
    """The options that may differ each time that a run is resumed."""

    steps: int = 1_500_000
    """The total number of steps to reach. Each robot's step counts as one."""
    minutes: float = float("inf")
    checkpoint_steps: int = 250_000
    eval_matches: int = 10
    ray: str | None = None
    workers: int | None = None


class Keeper(BaseCallback):
    """Reports, saves and evaluates between updates, and stops when time is up or at Ctrl-C."""

    def __init__(self, folder: Path, plan: Plan, session: Session, family: str) -> None:
        super().__init__()
        self.folder = folder
        self.plan = plan
        self.session = session
        self.family = family
        self.began = self.told_at = time.monotonic()
        self.saved_at = 0
        self.is_interrupted = False

    def _on_training_start(self) -> None:
        self.saved_at = self.model.num_timesteps

    def _on_step(self) -> bool:
        return not self.is_interrupted and time.monotonic() - self.began < 60 * self.session.minutes

    def _on_rollout_start(self) -> None:
        steps, episodes = self.model.num_timesteps, self.model.ep_info_buffer
        if steps - self.saved_at >= self.session.checkpoint_steps:
            self.save()
            self.examine()
        if episodes and time.monotonic() - self.told_at > SECONDS_A_LINE:
            self.told_at = time.monotonic()
            reward = np.mean([episode["r"] for episode in episodes])
            self.tell(f"a robot's reward is {reward:.1f} a match")

    def tell(self, news: str) -> None:
        """Print a line of progress."""
        minutes = (time.monotonic() - self.began) / 60
        print(f"{minutes:5.1f} min {self.model.num_timesteps:>11,} steps: {news}", file=sys.stderr)

    def save(self) -> None:
        assert isinstance(self.model, PPO)
        self.saved_at = self.model.num_timesteps
        stems = [self.folder / f"step-{self.saved_at}", self.folder / "latest"]
        save_checkpoint(self.model, strategy_of(self.model, self.plan, self.family), stems)

    def examine(self) -> None:
        """Evaluate the model against a built-in strategy, and log its win rate."""
        assert isinstance(self.model, PPO)
        if matches := self.session.eval_matches:
            opponent = "random" if self.plan.opponent == "self" else self.plan.opponent
            record = evaluate(self.model, self.plan, opponent, matches)
            self.logger.record("eval/win_rate", record.wins / matches)
            self.logger.dump(self.model.num_timesteps)
            self.tell(f"{record} against `{opponent}`")


def train(folder: Path, plan: Plan, session: Session) -> int:
    """Train in `folder`, and return the total number of steps that the run has made."""
    # Bad options are found here, before anything is written.
    plan = plan.with_stored()
    family = Batch(1, plan.game, **plan.options()).family
    algorithm = PPO
    workers = 1
    if session.ray is not None:
        cores = connect(session.ray)
        from botfield.rl.train.rollouts import ClusterPPO

        algorithm = ClusterPPO
        workers = session.workers or max(1, cores // 2)
        if workers > cores:
            raise ValueError(f"{workers} workers need a core each, and the cluster has {cores}")
    latest = folder / "latest.zip"
    done = read_checkpoint(latest).steps if latest.exists() else 0
    # This seed is far from those of leagues and evaluations, and is new after each resumption.
    seed = (plan.seed << 40) + done
    env = training_env(plan, plan.envs * workers, seed)
    model = new_model(algorithm, env, plan, (plan.seed + done) % 2**32)
    if latest.exists():
        read_checkpoint(latest).restore(model)
        print(f"Going on from {done:,} steps.", file=sys.stderr)
    if session.ray is not None:
        assert isinstance(model, ClusterPPO)
        model.hire(plan, workers, seed)
    folder.mkdir(parents=True, exist_ok=True)
    plan.save(folder)
    model.set_logger(configure(str(folder / "tensorboard"), ["tensorboard"]))
    keeper = Keeper(folder, plan, session, family)
    keeper.init_callback(model)
    if done == 0:
        keeper.save()
    if done < session.steps:
        before = signal.signal(signal.SIGINT, lambda *_: setattr(keeper, "is_interrupted", True))
        try:
            model.learn(session.steps - done, keeper, reset_num_timesteps=False)
        finally:
            signal.signal(signal.SIGINT, before)
            keeper.save()
        if not keeper.is_interrupted:
            keeper.examine()
    return model.num_timesteps
