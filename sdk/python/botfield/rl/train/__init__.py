"""PPO from Stable-Baselines3, with one network that all robots share."""
