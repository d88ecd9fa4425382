"""Joins a Ray cluster."""

from __future__ import annotations

import logging
import os


def connect(address: str) -> int:
    """Return the cluster's number of cores."""
    if address.lower() in ("", "local"):
        raise ValueError("give the address that `ray start --head` printed, such as HOST:6379")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError as error:
        raise ValueError("Ray isn't installed: install botfield's `ray` extra") from error
    if not ray.is_initialized():
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    return int(ray.cluster_resources().get("CPU", 0))
