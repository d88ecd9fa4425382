"""Passes the matches of `botfield league --ray` to a cluster.

It prints the number of cores, reads the job's line, and then answers each fixture's line with one.
"""

from __future__ import annotations

import functools
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import Future
from typing import Any

from botfield.cluster import connect


class CutShortError(Exception):
    """The match was stopped from outside, as when its node shuts down."""


def play(job: str, fixture: str) -> dict[str, Any]:
    """Run on a node."""
    command = [sys.executable, "-m", "botfield", "fixture"]
    ran = subprocess.run(command, input=job + fixture, capture_output=True, encoding="utf-8")
    if ran.returncode > 0:
        return {"error": ran.stderr.strip().removeprefix("error: ")}
    answer = json.loads(ran.stdout) if ran.returncode == 0 else None
    if answer is None or answer["report"]["reason"] == "interrupted":
        raise CutShortError(f"its process ended with the status {ran.returncode}")
    return {"answer": answer}


def main(address: str) -> None:
    """Serve until standard input ends."""
    # Whatever Ray prints must not be taken for an answer.
    answers, lock = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8"), threading.Lock()
    os.dup2(2, 1)

    def answer(index: int, future: Future[dict[str, Any]]) -> None:
        result = {"error": str(future.exception())} if future.exception() else future.result()
        with lock:
            print(json.dumps({"index": index, **result}), file=answers)

    try:
        print(connect(address), file=answers)
        import ray

        lines = (line.decode() for line in sys.stdin.buffer)
        job = ray.put(next(lines, ""))
        task = ray.remote(play).options(max_retries=20, retry_exceptions=[CutShortError])
        for fixture in lines:
            done = functools.partial(answer, json.loads(fixture)["index"])
            task.remote(job, fixture).future().add_done_callback(done)
    except (ValueError, ConnectionError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass
