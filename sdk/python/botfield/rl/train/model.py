"""PPO on a batch, in which each robot counts as an environment of its own."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn

from botfield.rl.batch import Batch, Observation
from botfield.rl.train.network import POLICY_OPTIONS
from botfield.rl.train.run import Plan

STEPS_A_ROLLOUT = 256


def by_robot(observations: Observation) -> Any:
    """Return a copy with one row for each robot of each match."""
    if isinstance(observations, dict):
        return {key: by_robot(values) for key, values in observations.items()}
    return observations.reshape(-1, *observations.shape[2:]).copy()


class Robots(VecEnv):
    """Adapts a batch to Stable-Baselines3's vectorised environment."""

    def __init__(self, batch: Batch, seed: int) -> None:
        self.batch = batch
        self._seed = seed
        self._actions: NDArray[Any] = np.zeros(0)
        super().__init__(
            batch.count * len(batch.agents), batch.observation_space, batch.action_space
        )

    def reset(self) -> VecEnvObs:
        first: VecEnvObs = by_robot(self.batch.reset(self._seed))
        return first

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions.reshape(self.batch.count, len(self.batch.agents), -1)

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, outcomes = self.batch.step(self._actions)
        dones = dones.repeat(len(self.batch.agents))
        infos = [{"is_success": won > 0} if done else {} for done, won in zip(dones, outcomes.flat)]
        return by_robot(observations), rewards.flatten(), dones, infos

    def close(self) -> None:
        """There is nothing to close."""

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.batch, attr_name, None) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise AttributeError("the matches of a batch can't be changed one by one")

    def env_method(
        self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any
    ) -> list[Any]:
        raise AttributeError("the matches of a batch can't be called one by one")

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def training_env(plan: Plan, matches: int, seed: int, threads: int | None = None) -> VecEnv:
    options = plan.options()
    options["duration"] = plan.episode
    batch = Batch(matches, plan.game, threads=threads, copy=False, **options)
    return VecMonitor(Robots(batch, seed))


def new_model(kind: type[PPO], env: VecEnv, plan: Plan, seed: int) -> PPO:
    return kind(
        "MlpPolicy" if plan.observation == "vector" else "MultiInputPolicy",
        env,
        policy_kwargs=dict(POLICY_OPTIONS),
        n_steps=STEPS_A_ROLLOUT,
        batch_size=256,
        n_epochs=3,
        learning_rate=5e-4,
        gamma=0.97,
        gae_lambda=0.9,
        seed=seed,
    )
