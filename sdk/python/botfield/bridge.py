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
    """Play one match on a Ray node, and return its report or its error."""
    command = [sys.executable, "-m", "botfield", "fixture"]
    ran = subprocess.run(command, input=job + fixture, capture_output=True, encoding="utf-8")
    if ran.returncode > 0:
        return {"error": ran.stderr.strip().removeprefix("error: ")}
    answer = json.loads(ran.stdout) if ran.returncode == 0 else None
    if answer is None or answer["report"]["reason"] == "interrupted":
        raise CutShortError(f"its process ended with the status {ran.returncode}")
    return {"answer": answer}


def main(address: str) -> None:
    """Serve a league over standard input and output, one line of JSON at a time.

    Prints the cluster's number of cores, reads the job, and then reads each match to play and
    prints its result when it ends.
    """
    answers = claim_stdout()
    lock = threading.Lock()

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
    """Run a probe client on a Ray node until its input ends. Return its error, if it failed."""
    command = [sys.executable, "-m", "botfield", *arguments]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=subprocess.DEVNULL, stderr=pipe, text=True
    ) as client:
        errors = client.stderr.read() if client.stderr else ""
        return (errors.strip() or "a client was killed") if client.wait() else None


def launch(address: str, count: str, *arguments: str) -> None:
    """Run `count` clients (0 means one for each core) until one succeeds or standard input ends."""
    try:
        cores = connect(address)
    except (ValueError, ConnectionError) as error:
        sys.exit(str(error))
    import ray

    input_ends = threading.Thread(target=os.read, args=(0, 1), daemon=True)
    input_ends.start()
    task = ray.remote(run_client).options(max_retries=20)
    running = [task.remote(arguments) for _ in range(int(count) or cores)]
    failure = None
    with contextlib.suppress(KeyboardInterrupt):
        while running and input_ends.is_alive():
            ended, running = ray.wait(running, timeout=0.2)
            for failure in ray.get(ended):
                if failure is None:
                    leave(0)
    sys.exit(failure or 1)
