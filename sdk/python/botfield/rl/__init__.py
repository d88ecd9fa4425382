"""botfield's games for reinforcement learning. ``python -m botfield.rl`` trains on them."""

from botfield._native import GAMES
from botfield.rl.batch import Batch, Step
from botfield.rl.envs import GymEnv, ParallelEnv, gym_env, parallel_env
from botfield.rl.options import Options

__all__ = ["GAMES", "Batch", "GymEnv", "Options", "ParallelEnv", "Step", "gym_env", "parallel_env"]
