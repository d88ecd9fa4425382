"""The actor-critic network. `player.py` implements the actor again, in NumPy."""

from __future__ import annotations

from typing import Any

import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

SEEN = 64
"""The number of features that the picture is encoded into."""
JOINED = 128
"""The number of features after the picture's are joined with the robot's state."""
HEAD = 64
"""The width of the hidden layer of the policy head, and of the value head."""


class Trunk(BaseFeaturesExtractor):
    """The feature extractor that the actor and the critic share.

    `eye` encodes the picture with two layers of convolution, ReLU and max-pool, and a dense layer.
    `join` is a dense layer over those features and the robot's state, or over a vector alone.
    Checkpoints store both names.
    """

    def __init__(self, space: spaces.Space[Any]) -> None:
        super().__init__(space, JOINED)
        self.eye = None
        state = space
        if isinstance(space, spaces.Dict):
            state = space["state"]
            shape = space["picture"].shape or ()
            # A larger picture gets larger strides, so that the network stays small enough to play.
            stride = max(2, shape[-1] // 24)
            convolutions = nn.Sequential(
                *(nn.Conv2d(3, 8, stride + 2, stride, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
                *(nn.Conv2d(8, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()),
            )
            features = convolutions(torch.zeros(1, *shape)).shape[1]
            self.eye = nn.Sequential(*convolutions, nn.Linear(features, SEEN), nn.ReLU())
        inputs = spaces.flatdim(state) + (SEEN if self.eye else 0)
        self.join = nn.Sequential(nn.Linear(inputs, JOINED), nn.ReLU())

    def forward(self, observations: Any) -> Any:
        if self.eye is None:
            return self.join(observations)
        # Inverting makes empty floor 0. The channels-last layout is several times faster on a CPU.
        picture = (1 - observations["picture"]).contiguous(memory_format=torch.channels_last)
        return self.join(torch.cat([self.eye(picture), observations["state"]], dim=1))


POLICY_OPTIONS = {
    "features_extractor_class": Trunk,
    "net_arch": {"pi": [HEAD], "vf": [HEAD]},
    "activation_fn": nn.ReLU,
    "log_std_init": -0.5,
}
