"""Reads a checkpoint without opening its pickles, which could run any code."""

from __future__ import annotations

import io
import json
import pickle
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import torch
from stable_baselines3 import PPO

from botfield.rl.train.model import new_model, training_env
from botfield.rl.train.run import Plan

PARTS = ("policy", "policy.optimizer")


class Checkpoint(NamedTuple):
    """The saved weights and optimiser state. The rest of a model follows from its run's plan."""

    path: Path
    steps: int
    tensors: dict[str, Any]

    def restore(self, model: PPO) -> None:
        try:
            model.set_parameters(self.tensors)
        except (RuntimeError, ValueError) as error:
            raise ValueError(
                f"{self.path} is of another run than the run.json beside it"
            ) from error
        model.num_timesteps = self.steps

    def model(self, plan: Plan) -> PPO:
        model = new_model(PPO, training_env(plan, 1, 1), plan, plan.seed)
        self.restore(model)
        return model


def read_checkpoint(path: Path) -> Checkpoint:
    if not path.is_file():
        raise ValueError(f"there is no {path}: name a .zip in a run's folder")
    try:
        with zipfile.ZipFile(path) as archive:
            steps = int(json.loads(archive.read("data"))["num_timesteps"])
            files = {part: io.BytesIO(archive.read(f"{part}.pth")) for part in PARTS}
        tensors = {part: torch.load(file, "cpu", weights_only=True) for part, file in files.items()}
    except (
        zipfile.BadZipFile,
        pickle.UnpicklingError,
        KeyError,
        RuntimeError,
        ValueError,
    ) as error:
        raise ValueError(f"{path} is no whole checkpoint: name a .zip in a run's folder") from error
    return Checkpoint(path, steps, tensors)
