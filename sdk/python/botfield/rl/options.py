"""The options that every learning environment takes, and their defaults."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, Union

import numpy as np

File = Union[str, "os.PathLike[str]"]


class Options(TypedDict, total=False):
    """The keyword arguments of `parallel_env`, `gym_env` and `Batch`."""

    observation: Literal["vector", "picture"] | int
    """A vector, the picture at full size, or the picture with this many pixels a side."""
    config: File | None
    """A settings file, as `--config` takes it."""
    settings: Mapping[str, Any]
    """Settings that override those of `config`."""
    map: File | None
    duration: float | None
    """The longest that a match lasts, in seconds."""
    teams: int | None
    """The number of teams. With None it is the game's own number, which is two in most."""
    profile: File | Sequence[File] | None
    """A file, "ideal", "typical" or a robot's preset. Of several, one is drawn for each match."""
    vary: float
    """In each match the profile's values are off by up to this share, unknown to the learner."""
    opponent: str | None
    """A built-in strategy that plays the other teams. With None every unit learns."""
    swap_sides: bool
    """Whether the learners change sides from one match to the next, if the teams are as large."""
    repeat: int
    """The number of ticks for which an action holds."""
    rewards: Mapping[str, float] | Literal["score", "shaped"]
    """The weights of the reward's terms: "score" alone, "shaped" as in training, or your own."""
    site: File | None
    """A site file, to play on its real robots. A reset drives them to their starts."""
    virtual: bool
    """Whether to play on the virtual rig, as on a site but as fast as it goes."""
    stored: Mapping[str, Any] | None
    """What a training run keeps in place of the game, `config`, `map` and `profile`."""


DEFAULTS: Options = {
    "observation": "vector",
    "config": None,
    "settings": {},
    "map": None,
    "duration": None,
    "teams": None,
    "profile": None,
    "vary": 0.0,
    "opponent": None,
    "swap_sides": False,
    "repeat": 1,
    "rewards": "score",
    "site": None,
    "virtual": False,
    "stored": None,
}


def _to_json_value(value: object) -> object:
    """Convert a path or a NumPy scalar, which `json` can't write by itself."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"{value!r} can't be an option")


def for_native(
    game: File,
    options: Options,
    count: int = 1,
    threads: int | None = None,
    restarts: bool = True,
    agent: str | None = None,
    teammates: str = "random",
) -> str:
    """Return all the options, with their defaults, as the JSON that the native batch reads."""
    unknown = sorted(options.keys() - DEFAULTS.keys())
    if unknown:
        raise TypeError(f"there is no option `{unknown[0]}`: use one of {', '.join(DEFAULTS)}")
    native: dict[str, Any] = {**DEFAULTS, **options}
    profile = native.pop("profile") or []
    rewards = native["rewards"]
    native["profiles"] = [profile] if isinstance(profile, (str, os.PathLike)) else list(profile)
    if isinstance(rewards, str):
        if rewards not in ("score", "shaped"):
            raise ValueError('`rewards` is "score", "shaped", or a dict of weights')
        native["rewards"] = {"score": 1.0} if rewards == "score" else None
    native.update(game=game, count=count, threads=threads, restarts=restarts)
    native.update(agent=agent, teammates=teammates)
    return json.dumps(native, default=_to_json_value, allow_nan=False)
