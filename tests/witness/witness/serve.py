"""The arena in real time: a serial port for each robot, and the camera as a stream on loopback."""

from __future__ import annotations

import contextlib
import os
import queue
import random
import select
import threading
import time
import tty
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from .arena import Arena
from .pictures import Frame, Renderer
from .ranges import Design
from .scene import TIME_STEP
from .site import site_text

# A webcam gives no more than this at 720p.
PICTURES_PER_SECOND = 30


class Stream:
    """Renders pictures, and serves each as MJPEG once the camera's delay has passed."""

    def __init__(self, design: Design) -> None:
        self._renderer = Renderer(design)
        self._exposed: queue.Queue[tuple[float, list[Frame]]] = queue.Queue()
        self._published = threading.Condition()
        self._jpeg = b""
        stream = self

        class Handler(BaseHTTPRequestHandler):
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                self.send_response_only(200)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=picture")
                self.end_headers()
                with contextlib.suppress(ConnectionError):
                    while True:
                        self.wfile.write(stream._next_part())

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{server.server_port}/top.mjpg"
        for work in (server.serve_forever, self._render):
            threading.Thread(target=work, daemon=True).start()

    def expose(self, frames: list[Frame], due: float) -> None:
        """Takes a picture that is to be sent when the monotonic clock reaches `due`."""
        self._exposed.put((due, frames))

    def _render(self) -> None:
        while True:
            due, frames = self._exposed.get()
            # A camera drops the pictures that it has no time for.
            if time.monotonic() > due:
                continue
            jpeg = self._renderer.jpeg(frames)
            time.sleep(max(0.0, due - time.monotonic()))
            with self._published:
                self._jpeg = jpeg
                self._published.notify_all()

    def _next_part(self) -> bytes:
        with self._published:
            self._published.wait()
            jpeg = self._jpeg
        head = f"--picture\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
        return head.encode() + jpeg + b"\r\n"


def _open_port() -> tuple[int, str]:
    """The robot's end of a pseudo-terminal, and the path of the host's, which stays open too."""
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    os.set_blocking(ours, False)
    return ours, os.ttyname(theirs)


def serve(design: Design, site: Path) -> None:
    """Writes the site file, prints a line, and runs until it is interrupted."""
    arena, stream = Arena(design), Stream(design)
    ports, paths = zip(*(_open_port() for _ in design.robots))
    site.write_text(site_text(design, paths, stream.url))
    print(f"{site} describes arena {design.seed}, whose camera is at {stream.url}", flush=True)
    rng = random.Random(f"stream {design.seed}")
    began, next_picture = time.monotonic(), 0.0
    while True:
        readable = select.select(ports, [], [], TIME_STEP)[0]
        now = time.monotonic() - began
        for port in readable:
            arena.send(ports.index(port), os.read(port, 4096), now)
        while next_picture <= now:
            arena.advance(next_picture)
            delay = design.camera.channel.draw_delay(rng)
            stream.expose(arena.world.frames(), began + arena.now + delay)
            next_picture += 1 / PICTURES_PER_SECOND
        arena.advance(now)
        # Here the host finds the poses itself.
        arena.take_pictures()
        for answer in arena.take_answers():
            # What nobody reads is lost, as on a wire.
            with contextlib.suppress(BlockingIOError):
                os.write(ports[answer.robot], answer.data)
