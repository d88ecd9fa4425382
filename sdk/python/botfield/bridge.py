"""Passes the matches of `league --ray`, and the clients of `probe launch --ray`, to a cluster."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import Future
from typing import Any

from botfield.cluster import claim_stdout, connect, leave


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
    """Print the number of cores, read the job's line, and answer each fixture's line with one."""
    answers, lock = claim_stdout(), threading.Lock()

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


def run_client(arguments: tuple[str, ...]) -> str | None:
    """Run on a node, and return what went wrong. The client ends when its input does."""
    command = [sys.executable, "-m", "botfield", *arguments]
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, stdin=pipe, stdout=quiet, stderr=pipe, text=True) as client:
        said = client.stderr.read() if client.stderr else ""
        return (said.strip() or "a client was killed") if client.wait() else None


def launch(address: str, count: str, *arguments: str) -> None:
    """Run `count` clients, or with 0 one a core, until one succeeds or standard input ends."""
    try:
        cores = connect(address)
    except (ValueError, ConnectionError) as error:
        sys.exit(str(error))
    import ray

    input_ends = threading.Thread(target=os.read, args=(0, 1), daemon=True)
    input_ends.start()
    task = ray.remote(run_client).options(max_retries=20)
    running = [task.remote(arguments) for _ in range(int(count) or cores)]
    trouble = None
    with contextlib.suppress(KeyboardInterrupt):
        while running and input_ends.is_alive():
            ended, running = ray.wait(running, timeout=0.2)
            for trouble in ray.get(ended):
                if trouble is None:
                    leave(0)
    sys.exit(trouble or 1)
