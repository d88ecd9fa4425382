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

from botfield.rl.options import Options

if TYPE_CHECKING:
    from stable_baselines3 import PPO

VERSION = 1
PLAN_FILE = "run.json"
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

    def options(self) -> Options:
        """Return the environment's options for whole matches, with the learners on either side."""
        return {
            "observation": self.observation,
            "opponent": None if self.opponent == "self" else self.opponent,
            "config": self.config,
            "map": self.map,
            "profile": self.profile,
            "vary": self.vary,
            "rewards": self.rewards or "shaped",
            "repeat": self.repeat,
            "swap_sides": True,
        }

    def save(self, folder: Path) -> None:
        text = json.dumps({"version": VERSION, **dataclasses.asdict(self)}, indent=2)
        write_whole(folder / PLAN_FILE, f"{text}\n".encode())

    @staticmethod
    def load(folder: Path) -> Plan:
        path = folder / PLAN_FILE
        try:
            saved = json.loads(path.read_bytes())
            version = saved.pop("version")
            if version <= VERSION:
                return Plan(**saved)
        except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
            raise ValueError(f"{path} can't be read ({error}): name a run's own files") from error
        raise ValueError(f"{path} has format version {version}: install a newer botfield")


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
        "GAME": family,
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
