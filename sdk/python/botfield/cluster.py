"""Joins a Ray cluster, and leaves it."""

from __future__ import annotations

import logging
import os
import sys
from typing import NoReturn, TextIO


def claim_stdout() -> TextIO:
    """Return the real standard output, and redirect other prints, such as Ray's, to stderr."""
    claimed = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8")
    os.dup2(2, 1)
    return claimed


def connect(address: str) -> int:
    """Connect to the cluster at `address`, and return its number of cores."""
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


def leave(status: int) -> NoReturn:
    """Exit without Ray's shutdown, which turns the status to 1 if a call fails meanwhile.

    The cluster itself ends the calls and the workers of a process that is gone.
    """
    if "ray" in sys.modules:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(status)
    sys.exit(status)
