"""One match as a PettingZoo environment, and as a Gymnasium environment.

A match that runs out of time is terminated and not truncated, since the time is observed and the
rules then name a winner.
"""

from __future__ import annotations

import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
import pettingzoo
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from botfield.rl.batch import Batch, Observation, _copy_of
from botfield.rl.options import File, Options

if TYPE_CHECKING:
    from typing_extensions import Unpack

Info = dict[str, Any]


def _checked_action(action: ArrayLike, batch: Batch) -> NDArray[np.float32]:
    values = np.asarray(action, np.float32)
    shape = batch.action_space.shape
    if values.shape != shape:
        raise ValueError(f"an action has the shape {values.shape}, and needs {shape}")
    return values


def _metadata(game: File, batch: Batch, render_mode: str | None) -> Info:
    if render_mode not in (None, "rgb_array"):
        raise ValueError(
            'the only render_mode is "rgb_array": `botfield sim --watch` shows a match'
        )
    return {
        "name": Path(game).stem,
        "render_modes": ["rgb_array"],
        "render_fps": round(1 / batch.seconds_a_step) or 1,
    }


class ParallelEnv(pettingzoo.ParallelEnv):  # type: ignore[misc]
    """A PettingZoo environment. Each unit is an agent, and stays one while it is dead."""

    def __init__(
        self, game: File = "robomaster", render_mode: str | None = None, **options: Unpack[Options]
    ) -> None:
        self._batch = batch = Batch(1, game, restarts=False, copy=False, **options)
        self._seeds = np.random.default_rng()
        self.metadata = _metadata(game, batch, render_mode)
        self.render_mode = render_mode
        self.possible_agents = list(batch.agents)
        self.agents: list[str] = []
        self.observation_spaces = {
            name: copy.deepcopy(batch.observation_space) for name in batch.agents
        }
        self.action_spaces = {name: copy.deepcopy(batch.action_space) for name in batch.agents}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Box:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Info | None = None
    ) -> tuple[dict[str, Observation], dict[str, Info]]:
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        first = self._batch.reset(int(self._seeds.integers(2**63)) if seed is None else seed)
        return self._by_agent(first), {name: {} for name in self.agents}

    def step(
        self, actions: dict[str, ArrayLike]
    ) -> tuple[
        dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Info]
    ]:
        """Play one step. An agent that has no action stops."""
        names = self.agents
        if not names:
            raise RuntimeError("no match is under way: call reset()")
        for name in actions.keys() - set(names):
            raise ValueError(f"there is no agent called {name!r}: use one of {', '.join(names)}")
        stop = np.zeros(self._batch.action_space.shape)
        step = self._batch.step(
            [[_checked_action(actions.get(name, stop), self._batch) for name in names]]
        )
        is_done = bool(step.dones[0])
        self.agents = [] if is_done else names
        return (
            self._by_agent(step.observations),
            dict(zip(names, step.rewards[0].tolist())),
            dict.fromkeys(names, is_done),
            dict.fromkeys(names, False),
            {
                name: {"outcome": int(won)} if is_done else {}
                for name, won in zip(names, step.outcomes[0])
            },
        )

    def render(self) -> NDArray[np.uint8] | None:
        return self._batch.render() if self.render_mode else None

    def close(self) -> None:
        self._batch.close()

    def _by_agent(self, observations: Observation) -> dict[str, Observation]:
        return {
            name: _copy_of(observations, (0, index))
            for index, name in enumerate(self.possible_agents)
        }


class GymEnv(gymnasium.Env[Observation, NDArray[np.float32]]):
    """A Gymnasium environment. One unit learns, by default the first, among built-in strategies."""

    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

    def __init__(
        self,
        game: File = "robomaster",
        agent: str = "",
        teammates: str = "random",
        render_mode: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._batch = batch = Batch(
            1, game, restarts=False, copy=False, agent=agent, teammates=teammates, **options
        )
        self.metadata = _metadata(game, batch, render_mode)
        self.render_mode = render_mode
        self.observation_space = batch.observation_space
        self.action_space = batch.action_space

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        first = self._batch.reset(int(self.np_random.integers(2**63)) if seed is None else seed)
        return _copy_of(first, (0, 0)), {}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, Info]:
        step = self._batch.step(_checked_action(action, self._batch)[None, None])
        is_done = bool(step.dones[0])
        info = {"outcome": int(step.outcomes[0, 0])} if is_done else {}
        return _copy_of(step.observations, (0, 0)), float(step.rewards[0, 0]), is_done, False, info

    def render(self) -> Any:
        return self._batch.render() if self.render_mode else None

    def close(self) -> None:
        self._batch.close()


parallel_env = ParallelEnv
gym_env = GymEnv
gymnasium.register("botfield/Game-v0", "botfield.rl:GymEnv")
