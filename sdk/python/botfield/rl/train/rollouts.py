"""Rollouts on a Ray cluster. Each worker plays whole rollouts with its own copy of the policy."""

from __future__ import annotations

import itertools
import sys
from typing import Any

import numpy as np
import ray
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnv

from botfield.rl.train.model import new_model, training_env
from botfield.rl.train.run import Plan

FIELDS = (
    "observations",
    "actions",
    "rewards",
    "returns",
    "episode_starts",
    "values",
    "log_probs",
    "advantages",
)


class Worker:
    """A Ray actor that collects rollouts.

    If its node is lost, Ray restarts it elsewhere, and only its unfinished matches are lost.
    """

    def __init__(self, plan: Plan, seed: int) -> None:
        torch.set_num_threads(1)
        env = training_env(plan, plan.envs, seed, threads=1)
        self.model = new_model(PPO, env, plan, seed % 2**32)
        _, self.callback = self.model._setup_learn(1)

    def roll(self, weights: dict[str, Any]) -> tuple[dict[str, Any], list[Any], list[Any]]:
        """Collect a rollout. Return its arrays, and each ended episode's reward and success."""
        model = self.model
        assert (
            model.env and model.ep_info_buffer is not None and model.ep_success_buffer is not None
        )
        model.policy.load_state_dict(weights)
        model.ep_info_buffer.clear()
        model.ep_success_buffer.clear()
        model.collect_rollouts(model.env, self.callback, model.rollout_buffer, model.n_steps)
        arrays = {name: getattr(model.rollout_buffer, name) for name in FIELDS}
        return arrays, list(model.ep_info_buffer), list(model.ep_success_buffer)


def side_by_side(parts: list[Any]) -> Any:
    """Concatenate the workers' rollout arrays along the axis of environments."""
    if isinstance(parts[0], dict):
        return {key: side_by_side([part[key] for part in parts]) for key in parts[0]}
    return np.concatenate(parts, axis=1)


class ClusterPPO(PPO):
    """PPO whose rollouts come from Ray workers.

    Its own environment is never stepped, and only tells how many robots the workers have.
    """

    workers: list[Any]

    def hire(self, plan: Plan, count: int, seed: int) -> None:
        """Start the workers. Nodes share no files, so each is sent the content of the plan's."""
        plan = plan.with_stored()
        kind: Any = ray.remote(num_cpus=1, max_restarts=-1, max_task_retries=-1)(Worker)
        self.workers = [kind.remote(plan, seed + index * 1_000_003) for index in range(count)]

    def collect_rollouts(
        self,
        env: VecEnv,
        callback: BaseCallback,
        rollout_buffer: RolloutBuffer,
        n_rollout_steps: int,
    ) -> bool:
        assert self.ep_info_buffer is not None and self.ep_success_buffer is not None
        callback.on_rollout_start()
        weights = ray.put({name: tensor.cpu() for name, tensor in self.policy.state_dict().items()})
        rollouts = [worker.roll.remote(weights) for worker in self.workers]
        for seconds in itertools.count(1):
            if not ray.wait(rollouts, num_returns=len(rollouts), timeout=1)[1]:
                break
            if not callback.on_step():
                return False
            if seconds % 60 == 0:
                print("A worker is slow, or waits for a core. Ctrl-C saves.", file=sys.stderr)
        arrays, episodes, successes = zip(*ray.get(rollouts))
        rollout_buffer.reset()
        for name, values in side_by_side(list(arrays)).items():
            setattr(rollout_buffer, name, values)
        rollout_buffer.full = True
        self.ep_info_buffer.extend(episode for some in episodes for episode in some)
        self.ep_success_buffer.extend(success for some in successes for success in some)
        self.num_timesteps += n_rollout_steps * env.num_envs
        return callback.on_step()

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "workers"]
