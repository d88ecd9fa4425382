"""The `Lab` class."""

from __future__ import annotations

import html
import json
import os
import sys
import weakref
from collections.abc import Sequence
from types import TracebackType
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from botfield import _native
from botfield.common import DEFAULT_COLOUR
from botfield.lab import checks
from botfield.lab.arguments import parse
from botfield.lab.checks import Array

_MAX_ROBOTS = 32
_MAX_SEED = 2**64 - 1
_MAX_NOTES_PER_STEP = 4096
_AVOIDANCES = ("steer", "brake", "off")


class Lab:
    """Robots that a script commands tick by tick: simulated, on the virtual rig, or on a site.

    Once it is made, the robots stand at their starts. Use it in a `with` block, or call `close`.

    Args:
        robots: How many robots, up to 32. By default, as many as `starts` or the site has, or 4.
        seed: The seed of the random starts, and of the simulated noise.
        site: A site file, to run on its real robots.
        virtual: Whether to run on the virtual rig, which has a rendered camera and real firmware.
        unpaced: Whether that rig runs as fast as it goes, with no page.
        field: The width and the height. By default they are the site's, or 2 by 1 m.
        robot_radius: A robot's radius. By default it is the profile's or the site's, or 5.5 cm.
        max_speed: The fastest that a robot may drive. The default is 0.3 m/s.
        profile: The delays, noise and motors: a file, or the name of a built-in profile. By
            default it is the preset of the site's robots, or "typical".
        starts: A row of x, y and angle for each robot. By default they are random.
        drive_to_starts: Whether a site's robots drive to their starts, or begin where they stand.
        obstacles: A row of x, y and radius for each obstacle. A site has its own instead,
            and those of a profile's site are the default.
        avoidance: "steer" brakes before a collision and steers round, "brake" only brakes, and
            "off" lets robots touch.
        margin: The gap that a robot's rim keeps from others and from edges. The default is 2 cm.
        watch: Whether to open the live page in a browser. The simulator then runs in real time.
        listen: "ADDRESS:PORT" at which to serve that page.
        replay: A file in which to record the run, for `botfield replay`.
        wait: The seconds that robots and cameras get to become ready.
    """

    def __init__(
        self,
        robots: int | None = None,
        *,
        seed: int = 0,
        site: str | os.PathLike[str] | None = None,
        virtual: bool = False,
        unpaced: bool = False,
        field: ArrayLike | None = None,
        robot_radius: float | None = None,
        max_speed: float | None = None,
        profile: str | os.PathLike[str] | None = None,
        starts: ArrayLike | None = None,
        drive_to_starts: bool = True,
        obstacles: ArrayLike | None = None,
        avoidance: Literal["steer", "brake", "off"] = "steer",
        margin: float | None = None,
        watch: bool = False,
        listen: str | None = None,
        replay: str | os.PathLike[str] | None = None,
        wait: float = 60.0,
    ) -> None:
        if avoidance not in _AVOIDANCES:
            raise ValueError(f"avoidance must be one of {_AVOIDANCES}, not {avoidance!r}")
        options: dict[str, Any] = {
            "seed": checks.whole("seed", seed, 0, _MAX_SEED),
            "virtual": bool(virtual),
            "unpaced": bool(unpaced),
            "profile": None if profile is None else os.fspath(profile),
            "drive_to_starts": bool(drive_to_starts),
            "avoidance": avoidance,
            "watch": bool(watch),
            "listen": None if listen is None else str(listen),
            "replay": None if replay is None else os.fspath(replay),
            "wait": checks.number("wait", wait),
        }
        lengths = {"robot_radius": robot_radius, "max_speed": max_speed, "margin": margin}
        options |= {key: checks.number(key, it) for key, it in lengths.items() if it is not None}
        if obstacles is not None:
            options["obstacles"] = checks.records("obstacles", obstacles, "x", "y", "radius")
        if robots is not None:
            options["robots"] = checks.whole("robots", robots, 1, _MAX_ROBOTS)
        if field is not None:
            size = checks.finite("field", field)
            if size.shape != (2,):
                raise ValueError(f"field must be a width and a height, not {field!r}")
            options["field"] = {"width": size[0], "height": size[1]}
        if starts is not None:
            options["starts"] = checks.records("starts", starts, "x", "y", "angle")
        if site is not None:
            options["site"] = os.fspath(site)
            # A site's Python driver then finds the packages that the script has.
            os.environ.setdefault("BOTFIELD_PYTHON", sys.executable)
        self._native = _native.Lab(json.dumps(options))
        # This completes the replay of a lab that is never closed, at the latest when Python exits.
        self._finalizer = weakref.finalize(self, self._native.close, False)

        description = json.loads(self._native.description())
        self.robots: int = description["robots"]
        """The number of robots."""
        self.field: tuple[float, float] = tuple(description["field"])
        """The field's width and height."""
        self.robot_radius: float = description["robot_radius"]
        self.margin: float = description["margin"]
        self.max_speed: float = description["max_speed"]
        """The highest `v`, in metres a second."""
        self.max_spin: float = description["max_spin"]
        """The highest `omega`, in radians a second."""
        self.tick: float = description["tick"]
        """The seconds that a step lasts."""
        self.url: str | None = description["url"]
        """The address of the live page, if there is one."""
        self._velocities = np.zeros((self.robots, 2))
        self._notes: list[dict[str, object]] = []

    @classmethod
    def from_arguments(cls, arguments: Sequence[str] | None = None, /, **options: Any) -> Lab:
        """Make a lab with these options, and let the script's command line override them.

        `--virtual` and `--site FILE` then choose where the script runs. `--help` lists all flags.
        """
        flags = parse(arguments)
        if "site" in flags or "virtual" in flags:
            options |= {"site": None, "virtual": False}
        return cls(**(options | flags))

    @property
    def time(self) -> float:
        """The seconds that have been played since the robots stood at their starts."""
        return self._native.ticks() * self.tick

    def get_poses(self) -> Array:
        """Return a row of x, y and angle for each robot, as it will be when a command arrives."""
        return self._native.poses()

    def get_true_poses(self) -> Array:
        """Return the poses with no noise or prediction, to judge a run. Only the simulator can."""
        poses = self._native.true_poses()
        if not len(poses):
            raise RuntimeError("only the simulator knows true poses: use get_poses()")
        return poses

    def get_obstacles(self) -> Array:
        """Return a row of x, y and radius for each obstacle."""
        return self._native.obstacles()

    def get_velocities(self) -> Array:
        """Return a row of `v` and `omega` for each robot, as the avoidance last left them."""
        return self._native.velocities()

    def set_velocities(self, v: ArrayLike, omega: ArrayLike) -> None:
        """Set each robot's forward speed and counter-clockwise rate of turn, for the steps to come.

        One number stands for all robots. If a value is refused, all robots stop.
        """
        try:
            self._velocities[:, 0] = checks.per_robot("v", v, self.robots)
            self._velocities[:, 1] = checks.per_robot("omega", omega, self.robots)
        except ValueError:
            self.stop()
            raise

    def step(self) -> None:
        """Play one tick. While an arena is paused, this waits for it to go on."""
        notes = json.dumps(self._notes) if self._notes else None
        self._notes.clear()
        self._native.step(self._velocities, notes)

    def move_to(self, poses: ArrayLike, timeout: float = 120.0) -> None:
        """Drive all robots at once to a row of x, y and angle each, and leave them standing there.

        Raises `RuntimeError` if some haven't arrived after `timeout` seconds of the lab's time.
        """
        self.stop()
        goals = checks.table("poses", poses, "x", "y", "angle")
        self._native.move_to(goals, checks.number("timeout", timeout))

    def stop(self) -> None:
        """Stop the robots now, and set their velocities to zero. The lab stays open."""
        self._velocities[:] = 0
        self._native.stop()

    def draw_line(self, start: ArrayLike, end: ArrayLike, colour: int = DEFAULT_COLOUR) -> None:
        """Draw a line on the page and in the replay, for the next step. A colour is 0xRRGGBB."""
        ends = {"from": checks.point("start", start), "to": checks.point("end", end)}
        self._draw(colour, kind="line", **ends)

    def draw_circle(self, centre: ArrayLike, radius: float, colour: int = DEFAULT_COLOUR) -> None:
        """Draw the outline of a circle, for the next step."""
        radius = abs(checks.number("radius", radius))
        self._draw(colour, kind="circle", centre=checks.point("centre", centre), radius=radius)

    def draw_text(self, at: ArrayLike, text: object, colour: int = DEFAULT_COLOUR) -> None:
        """Write on the field, for the next step."""
        self._draw(colour, kind="text", at=checks.point("at", at), text=_unicode(text))

    def plot(self, name: str, value: float) -> None:
        """Add a point to the curve called `name` on the replay's page."""
        self._note(kind="plot", name=_unicode(name), value=checks.number("value", value))

    def close(self) -> None:
        """Stop the robots, complete the replay and end the page. Closing twice is harmless."""
        self._close(is_finished=True)

    def __enter__(self) -> Lab:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        exception: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._close(is_finished=exception is None)

    def __repr__(self) -> str:
        state = "" if self._finalizer.alive else "closed "
        return f"<{state}Lab of {self.robots} robots on {self.field[0]} x {self.field[1]} m>"

    def _repr_html_(self) -> str | None:
        """Show the live page in a notebook."""
        if self.url is None or not self._finalizer.alive:
            return None
        return f'<iframe src="{html.escape(self.url)}" width="100%" height="520"></iframe>'

    def _close(self, is_finished: bool) -> None:
        self._native.close(is_finished)
        self._finalizer.detach()

    def _draw(self, colour: int, **note: object) -> None:
        self._note(colour=checks.whole("colour", colour, 0, 0xFFFFFF), **note)

    def _note(self, **note: object) -> None:
        if len(self._notes) >= _MAX_NOTES_PER_STEP:
            raise ValueError(f"a step takes {_MAX_NOTES_PER_STEP} drawings: call step() in between")
        self._notes.append(note)


def _unicode(text: object) -> str:
    """Return text without the lone surrogates that JSON can't carry."""
    return str(text).encode(errors="replace").decode()
