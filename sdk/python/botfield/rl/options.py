"""What every environment can be told."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, Union

File = Union[str, "os.PathLike[str]"]


class Options(TypedDict, total=False):
    """The keyword arguments of `parallel_env`, `gym_env` and `Batch`."""

    observation: Literal["vector", "picture"] | int
    """A vector, the picture at full size, or the picture with this many pixels a side."""
    config: File | None
    """A settings file, as `--config` takes it."""
    settings: Mapping[str, Any]
    """Settings that are laid over that file."""
    map: File | None
    duration: float | None
    """Seconds of a match, at most."""
    teams: int | None
    """How many play. With None it is two, or one in a mission for one team."""
    profile: File | Sequence[File] | None
    """A file, "ideal" or "typical". Of several, one is drawn for each match."""
    vary: float
    """In each match the profile's values are off by up to this share, unknown to the learner."""
    opponent: str | None
    """A built-in strategy that plays the other teams. With None every unit learns."""
    swap_sides: bool
    """Whether the learners change sides from one match to the next."""
    repeat: int
    """Ticks for which an action holds."""
    rewards: Mapping[str, float] | Literal["score", "shaped"]
    """The weight of each term: the score alone, those of training, or your own."""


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
}


def for_native(options: Options) -> dict[str, Any]:
    """All the options, as the native batch reads them."""
    unknown = sorted(options.keys() - DEFAULTS.keys())
    if unknown:
        raise TypeError(f"there is no option `{unknown[0]}`: use one of {', '.join(DEFAULTS)}")
    native: dict[str, Any] = {**DEFAULTS, **options}
    profile, rewards = native.pop("profile") or [], native["rewards"]
    native["profiles"] = [profile] if isinstance(profile, (str, os.PathLike)) else list(profile)
    if isinstance(rewards, str):
        if rewards not in ("score", "shaped"):
            raise ValueError('`rewards` is "score", "shaped", or a dict of weights')
        native["rewards"] = {"score": 1.0} if rewards == "score" else None
    return native
