"""A training run's folder: its plan, its checkpoints and its strategies."""

from __future__ import annotations

import base64
import dataclasses
import io
import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from botfield import _native
from botfield.rl.options import Options, for_native

if TYPE_CHECKING:
    from stable_baselines3 import PPO

VERSION = 2
PLAN_FILE = "run.json"
GENERAL_FAMILY = "general"
"""The family of all games that are a Python file."""
REFEREE_FILE = "game.py"
"""The referee of a game that has one. The run reads it from here, and not from the original."""
SETTINGS_FILE = "run-settings.yaml"
"""The run's settings, for `botfield sim --config`. The run itself never reads this."""
# Each layer's name in `player.py`, and its key in the policy's state dict.
LAYERS = {
    "first": "features_extractor.eye.0",
    "second": "features_extractor.eye.3",
    "seen": "features_extractor.eye.7",
    "join": "features_extractor.join.0",
    "head": "mlp_extractor.policy_net.0",
    "action": "action_net",
}


@dataclasses.dataclass(frozen=True)
class Plan:
    """The options that decide what is learned. A run keeps those of its first start."""

    game: str = "robomaster"
    """A game's name, or the path that its file had when the run began."""
    observation: Any = 48
    opponent: str = "random"
    """A built-in strategy, or "self"."""
    config: str | None = None
    map: str | None = None
    profile: list[str] = dataclasses.field(default_factory=list)
    vary: float = 0.0
    rewards: dict[str, float] | None = None
    episode: float = 40.0
    """A training match's length in seconds. Short matches give more starts to learn from."""
    repeat: int = 4
    envs: int = 4
    seed: int = 1
    stored: dict[str, Any] | None = None
    """The referee, settings, profiles and shaping, so that no file or later default matters."""

    def with_stored(self, of_first_release: bool = False) -> Plan:
        """Return the plan with its files and botfield's defaults read into it, unless they are."""
        if self.stored is not None:
            return self
        stored = _native.store_run(for_native(self.game, self.options()), of_first_release)
        return dataclasses.replace(self, stored=json.loads(stored))

    def game_to_play(self, folder: Path) -> str:
        """Return the name of a built-in or stock game, or else its file in the run's `folder`."""
        return str(folder / REFEREE_FILE) if self.game.lower().endswith(".py") else self.game

    def options(self) -> Options:
        """Return the environment's options for whole matches, with the learners on either side."""
        return {
            "observation": self.observation,
            "opponent": None if self.opponent == "self" else self.opponent,
            "config": self.config,
            "map": self.map,
            "profile": self.profile,
            "vary": self.vary,
            "rewards": self.rewards or (self.stored["shaping"] if self.stored else "shaped"),
            "repeat": self.repeat,
            "swap_sides": True,
            "stored": self.stored,
        }

    def save(self, folder: Path) -> None:
        saved = dataclasses.asdict(self.with_stored())
        stored = saved["stored"]
        if (referee := stored["game"]["referee"]) is not None:
            write_new(folder / REFEREE_FILE, referee)
            stored["game"]["referee"] = REFEREE_FILE
        if not (folder / SETTINGS_FILE).exists():
            write_whole(folder / SETTINGS_FILE, stored["complete_config"].encode())
        text = json.dumps({"version": VERSION, **saved}, indent=2)
        write_whole(folder / PLAN_FILE, f"{text}\n".encode())

    @staticmethod
    def load(folder: Path) -> Plan:
        path = folder / PLAN_FILE
        try:
            saved = json.loads(path.read_bytes())
            version = saved.pop("version")
            if version == VERSION and (game := saved["stored"]["game"])["referee"] is not None:
                game["referee"] = read_text(folder / REFEREE_FILE)
            plan = Plan(**saved) if version <= VERSION else None
        except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
            raise ValueError(f"{path} can't be read ({error}): name a run's own files") from error
        if plan is None:
            raise ValueError(f"{path} has format version {version}: install a newer botfield")
        # Version 1 stored only the names of the game and its files.
        return plan.with_stored(of_first_release=True)


def read_text(path: Path) -> str:
    return path.read_bytes().decode("utf-8-sig", "replace")


def write_new(path: Path, text: str) -> None:
    """Write a file unless it has this text already. One that has another is never overwritten."""
    if not path.exists():
        write_whole(path, text.encode())
    elif read_text(path).splitlines() != text.splitlines():
        raise ValueError(f"{path} is in the way of the run's own: name a new folder")


def write_whole(path: Path, content: bytes) -> None:
    """Write a file atomically, so that an interruption never leaves part of it."""
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content)
    draft.replace(path)


def strategy_of(model: PPO, plan: Plan, family: str) -> str:
    """Return the source of a strategy that plays as the model does."""
    known = {name: tensor.cpu().numpy() for name, tensor in model.policy.state_dict().items()}
    layers = {"spread": np.exp(known["log_std"])}
    for name, key in LAYERS.items():
        if f"{key}.weight" in known:
            layers |= {name: known[f"{key}.weight"], f"{name}_bias": known[f"{key}.bias"]}
    # Half precision keeps the file within a contest's size limit.
    packed = io.BytesIO()
    halves: dict[str, Any] = {name: layer.astype(np.float16) for name, layer in layers.items()}
    np.savez_compressed(packed, **halves)
    weights = base64.b64encode(packed.getvalue()).decode()
    source = Path(__file__).with_name("player.py").read_text(encoding="utf-8")
    values = {
        "GAME": plan.game_to_play(Path()) if family == GENERAL_FAMILY else family,
        "OBSERVE": plan.observation,
        "REPEAT": plan.repeat,
        "WEIGHTS": weights,
    }
    for name, value in values.items():
        source = re.sub(
            rf"^{name}\b.*$", f"{name} = {value!r}", source, count=1, flags=re.MULTILINE
        )
    return source


def save_checkpoint(model: PPO, strategy: str, stems: list[Path]) -> None:
    """For each stem, write STEM.zip to resume from, and STEM.py to play."""
    packed = io.BytesIO()
    model.save(packed)
    for stem in stems:
        write_whole(stem.with_suffix(".py"), strategy.encode())
        write_whole(stem.with_suffix(".zip"), packed.getvalue())
