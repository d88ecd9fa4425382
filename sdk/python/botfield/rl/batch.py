"""Many matches that step together in Rust, on all cores and without the GIL."""

from __future__ import annotations

import json
import weakref
from typing import TYPE_CHECKING, Any, NamedTuple, Union

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from botfield import _native
from botfield.rl.options import File, Options, for_native

if TYPE_CHECKING:
    from typing_extensions import Unpack

Observation = Union[NDArray[Any], dict[str, NDArray[Any]]]
"""A vector, or a "picture" and the "state" that no picture shows."""


class Step(NamedTuple):
    """One step's result. `dones` is indexed by match, and the rest by match and then by agent."""

    observations: Observation
    rewards: NDArray[np.float32]
    dones: NDArray[np.bool_]
    outcomes: NDArray[np.int8]
    """When a match is done: 1 for a win, -1 for a loss, and 0 for a draw."""


def _copy_of(observations: Observation, index: tuple[int, ...] = ()) -> Observation:
    """Copy all the observations, or only the one at `index`, which is (match, agent)."""
    if isinstance(observations, dict):
        return {key: values[index].copy() for key, values in observations.items()}
    return np.array(observations[index])


class Batch:
    """`count` matches of a game, which is given by its name or its Python file.

    With `copy=False`, each call overwrites what the last one returned.

    A match that ends is followed at once by the next, whose first observation that step returns,
    unless `restarts` is False. If `agent` is given, only that unit learns, and the built-in
    strategy `teammates` plays the rest of its team.
    """

    def __init__(
        self,
        count: int,
        game: File = "robomaster",
        *,
        threads: int | None = None,
        restarts: bool = True,
        copy: bool = True,
        agent: str | None = None,
        teammates: str = "random",
        **options: Unpack[Options],
    ) -> None:
        if not isinstance(count, (int, np.integer)) or count < 1:
            raise ValueError('first give the number of matches, as in Batch(64, "robomaster")')
        arguments = for_native(game, options, count, threads, restarts, agent, teammates)
        self._native = _native.Batch(arguments)
        # Real robots are stopped when the script ends, even if it never calls `close`.
        self._finalizer = weakref.finalize(self, self._native.close)
        layout = json.loads(self._native.layout())
        self.count = count
        self._copies = copy
        self.agents: list[str] = layout["agents"]
        self.family: str = layout["family"]
        """The game's name without that of a variant, or "general" for a game in a Python file."""
        self.seconds_a_step: float = layout["step"]
        self.shaping: dict[str, float] = dict(layout["shaping"])
        """The terms that a reward can have, with their weights in training."""
        by_agent = (count, len(self.agents))
        side = layout["side"]
        numbers = np.zeros((*by_agent, layout["numbers"]), np.float32)
        pictures = np.zeros((*by_agent, side, side, 3), np.uint8)
        state = spaces.Box(-1.0, 1.0, numbers.shape[2:], np.float32)
        self.action_space = spaces.Box(-1.0, 1.0, (layout["actions"],), np.float32)
        """The action space of one agent. `observation_space` is also that of one agent."""
        self.observation_space: spaces.Space[Any] = state
        observations: Observation = numbers
        if side:
            picture = spaces.Box(0, 255, pictures.shape[2:], np.uint8)
            self.observation_space = spaces.Dict({"picture": picture, "state": state})
            observations = {"picture": pictures, "state": numbers}
        step = Step(
            observations,
            np.zeros(by_agent, np.float32),
            np.zeros(count, bool),
            np.zeros(by_agent, np.int8),
        )
        self._step = step
        self._action_shape = (*by_agent, layout["actions"])
        self._arrays = (numbers, pictures, step.rewards, step.outcomes, step.dones)

    def reset(self, seed: int = 1) -> Observation:
        """Begin the matches that `botfield sim` plays with `seed`, `seed + 1` and so on."""
        self._native.reset(int(seed) % 2**64, self._arrays)
        return _copy_of(self._step.observations) if self._copies else self._step.observations

    def step(self, actions: ArrayLike) -> Step:
        """Play one step, with an action for each match and agent. NaN counts as 0."""
        values = np.ascontiguousarray(actions, np.float32)
        if values.shape != self._action_shape:
            raise ValueError(
                f"the actions have the shape {values.shape}, and need {self._action_shape}"
            )
        self._native.step(values, self._arrays)
        if not self._copies:
            return self._step
        observations, rewards, dones, outcomes = self._step
        return Step(_copy_of(observations), rewards.copy(), dones.copy(), outcomes.copy())

    def render(self, index: int = 0) -> NDArray[np.uint8]:
        """Return an RGB picture of the whole field of one match."""
        width, height, pixels = self._native.render(index)
        return np.frombuffer(pixels, np.uint8).reshape(height, width, 3).copy()

    def close(self) -> None:
        """Stop any real robots, and let go of their links and cameras."""
        self._finalizer()
