"""Runs a referee for botfield: loads its file, and answers each request with a ruling.

A ruling is a line of JSON that holds what the referee has changed since the last one.
"""

from __future__ import annotations

import contextlib
import difflib
import json
import linecache
import operator
import os
import random
import re
import signal
import socket
import sys
import traceback
import types
from collections.abc import Iterator
from typing import BinaryIO

from botfield.common import Json
from botfield.referee import checks
from botfield.referee.bodies import Body
from botfield.referee.layout import Disc
from botfield.referee.rules import Referee
from botfield.runner import seed, shuffle_memory

_STANDARD_GROUPS = ("field", "robot", "ball", "obstacles", "limits")
_STANDARD_SETTINGS = (*_STANDARD_GROUPS, "tick", "duration", "teams", "prediction")
_MEMBERS = ("setup", "tick", "time_up", "NAME", "SETTINGS", "ACTIONS", "HAS_FOG", "NEEDS_PROJECTOR")
# What to add to an error of Python's that holds these words.
_ADVICE = {
    "'types.SimpleNamespace' object is not subscriptable": "write `self.settings.NAME`",
    "keyword argument 'color'": "write `colour`",
    "object has no attribute 'score": "teams score with `self.scores[robot.team] += 1`",
    "No module named": "a game is one file, which may import the standard library and NumPy",
}
_ALARM_FRACTION = 0.9
"""The part of its time limit after which the referee is interrupted, to learn where it is."""


class Overrun(BaseException):
    """The referee has used up its time. `except Exception` in its own code can't swallow this."""


def load(code: types.CodeType) -> type[Referee]:
    """Run the file's top level afresh, and return its referee's class."""
    module = sys.modules["game"] = types.ModuleType("game")
    module.__file__ = code.co_filename
    exec(code, module.__dict__)
    classes = {it for it in vars(module).values() if isinstance(it, type)}
    referees = {it for it in classes if issubclass(it, Referee) and it is not Referee}
    leaves = [it for it in referees if not any(it in other.__mro__[1:] for other in referees)]
    if not leaves and hasattr(module, "move"):
        raise ValueError("this is a strategy, and not a game: `botfield new game` writes one")
    if len(leaves) != 1:
        raise ValueError(
            f"a game has one class that extends Referee, and this file has {len(leaves)}: "
            "`botfield new game` writes an example"
        )
    for method in ("setup", "tick"):
        if getattr(leaves[0], method) is getattr(Referee, method):
            raise ValueError(f"the class {leaves[0].__name__} needs a method `{method}(self)`")
    return leaves[0]


def refuse_misspellings(rules: type[Referee], source: str) -> None:
    """Fail for a name that is nearly one of botfield's, and that the file itself never uses."""
    members = [name for name in vars(rules) if not name.startswith("_")]
    settings = list(rules.SETTINGS) if isinstance(rules.SETTINGS, dict) else []
    for names, known in ((members, _MEMBERS), (settings, _STANDARD_SETTINGS)):
        by_letters = {name.lower().replace("_", ""): name for name in known}
        for name in map(str, names):
            close = difflib.get_close_matches(name.lower().replace("_", ""), by_letters, 1, 0.85)
            uses = len(re.findall(rf"\b{re.escape(name)}\b", source))
            if close and name not in known and uses == 1:
                raise ValueError(f"nothing uses `{name}`: did you mean `{by_letters[close[0]]}`?")


def describe(rules: type[Referee]) -> Json:
    """Return what the referee's class says of its game."""
    if isinstance(rules.ACTIONS, str) or not isinstance(rules.ACTIONS, (list, tuple)):
        raise TypeError('ACTIONS is a list of names, such as ["boost"]')
    if not isinstance(rules.SETTINGS, dict):
        raise TypeError('SETTINGS is a dictionary, such as {"duration": 90}')
    for key, value in rules.SETTINGS.items():
        if not re.fullmatch("[a-z][a-z0-9_]{0,38}", str(key)) or key in ("version", "declaration"):
            raise ValueError(f"a setting can't be called {key!r}: use a short name like `win_at`")
        is_list = isinstance(value, (list, tuple))
        is_plain = isinstance(value, (bool, int, float, str)) or is_list
        if not is_plain and key not in (*_STANDARD_GROUPS, "teams"):
            raise TypeError(f"the setting `{key}` must be a number, a list of them, text or a flag")
    words = re.sub("(?<=[a-z0-9])(?=[A-Z])|_", "-", rules.__name__)
    return {
        "name": checks.name("NAME", rules.NAME or words)
        .lower()
        .replace(" ", "-")
        .replace("_", "-"),
        "actions": [checks.name("an action's name", name) for name in rules.ACTIONS],
        "has_fog": bool(rules.HAS_FOG),
        "needs_projector": bool(rules.NEEDS_PROJECTOR),
        "settings": rules.SETTINGS,
    }


class Match:
    """One match under one referee."""

    def __init__(self, code: types.CodeType, request: Json) -> None:
        seed(request["seed"])
        self.referee = load(code)()
        self.referee._begin(request["settings"], request["last_tick"])
        self.sent: Json = {}
        self.order = random.Random(f"placements {request['seed']}")

    def set_up(self) -> Json:
        """Return the first ruling, which lays the match out."""
        referee = self.referee
        referee.setup()
        referee._field.is_setting_up = False
        for index, body in enumerate(referee.bodies):
            body.id = index
            body._placement = body._placement or body._start
        poses = [placement["pose"] for placement in self.placements()]
        for body, pose in zip(referee.bodies, poses):
            body._rest_at(pose["x"], pose["y"], pose["angle"])
        layout = {
            "robots": [{"team": it.team, "pose": poses[it.id]} for it in referee._robots],
            "obstacles": [{"radius": it.radius, "pose": poses[it.id]} for it in referee._obstacles],
            "balls": [poses[ball.id] for ball in referee._balls],
            "walls": [wall.message() for wall in referee._field.walls],
            "drawings": referee._drawings,
        }
        referee._drawings = []
        return {"layout": layout, **self.changes()}

    def tick(self, request: Json) -> Json:
        """Show the referee a tick, and return its ruling."""
        referee = self.referee
        bodies = referee.bodies
        for body, state, measured in zip(bodies, request["bodies"], request["measured"]):
            body._state = state
            body._measured = measured
        for robot, command in zip(referee._robots, request["commands"]):
            robot.left, robot.right = command["left"], command["right"]
            robot.actions = dict.fromkeys(referee.ACTIONS, 0.0)
            robot.actions.update(zip(referee.ACTIONS, command["actions"]))
        referee._field.forfeited = request["forfeited"]
        referee._field.ticks += 1
        referee._drawings = []
        referee.tick()
        if referee._end is None and referee._field.ticks >= referee._last_tick:
            referee.time_up()
        ruling = self.changes()
        if placements := self.placements():
            ruling["placements"] = placements
        if referee._end is not None:
            ruling["end"] = referee._end
        return ruling

    def placements(self) -> list[Json]:
        """Take the placements that were asked for, each moved to the nearest free place."""
        bodies = self.referee.bodies
        wanted = [(body, body._placement) for body in bodies if body._placement]
        taken = [Disc(it.x, it.y, it.radius) for it in bodies if wanted and not it._placement]
        # Of two that want one place, the second is moved. A fixed order would favour a team.
        self.order.shuffle(wanted)
        placements = []
        for body, (x, y, angle) in wanted:
            free = self.referee._field.nearest_free(Disc(x, y, body.radius), taken)
            taken.append(free)
            placements.append({"body": body.id, "pose": {"x": free.x, "y": free.y, "angle": angle}})
            body._placement = None
        return sorted(placements, key=operator.itemgetter("body"))

    def changes(self) -> Json:
        """Return the parts of the referee's state that differ from what was last sent."""
        referee = self.referee
        is_announcing = referee.time < referee._announced_until
        state = {
            "scores": [checks.whole("a score", score) for score in referee._scores],
            "stats": [
                {name: checks.whole(name, total) for name, total in stats.items()}
                for stats in referee._stats
            ],
            "robots": [
                {"limit": robot._limit if robot.is_enabled else 0.0, "leds": robot._leds}
                for robot in referee._robots
            ],
            "hidden": [body._hidden for body in referee.bodies],
            "zones": [zone._message() for zone in referee._zones],
            "values": [
                {"name": name, "value": value, "only_for": team}
                for (name, team), value in referee._values.items()
            ],
            "drawings": referee._drawings,
            "announcement": referee._announcement if is_announcing else "",
        }
        changes = {key: value for key, value in state.items() if self.sent.get(key) != value}
        self.sent = state
        return changes


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Interrupt the code within after this much CPU time, on systems that can."""
    if sys.platform == "win32":
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def report(error: BaseException, file: str) -> Json:
    """Describe an exception by the referee's own lines."""
    frames = [it for it in traceback.extract_tb(error.__traceback__) if it.filename == file]
    if isinstance(error, checks.SettingError):
        return {"error": str(error), "line": None, "hints": [error.fix]}
    hints = list(dict.fromkeys(f"{frame.lineno:4} | {frame.line}" for frame in frames[-5:]))
    is_ours = isinstance(error, Overrun) or not frames
    cause = str(error) if is_ours else f"{type(error).__name__}: {error}"
    if isinstance(error, AttributeError) and (name := getattr(error, "name", None)):
        known = [it for it in dir(getattr(error, "obj", None)) if not it.startswith("_")]
        hints += [f"did you mean `{it}`?" for it in difflib.get_close_matches(name, known, 1)]
    hints += [advice for words, advice in _ADVICE.items() if words in cause]
    if isinstance(error, KeyError) and frames and ".actions[" in (frames[-1].line or ""):
        hints.append("list each action in the class's ACTIONS")
    return {"error": cause[:500], "line": frames[-1].lineno if frames else None, "hints": hints}


def serve(code: types.CodeType, start: Json, requests: BinaryIO, connection: socket.socket) -> None:
    """Describe the game, and then answer requests until botfield hangs up or the referee fails."""

    def by_id(value: object) -> int:
        if not isinstance(value, Body):
            raise TypeError(f"{value!r:.40} can't be sent to botfield")
        return value.id

    encode = json.JSONEncoder(allow_nan=False, default=by_id).encode

    def send(message: Json) -> None:
        connection.sendall(encode(message).encode() + b"\n")

    def interrupt(*_: object) -> None:
        raise Overrun(f"it ran for {seconds:g} s of CPU: look for a loop that never ends")

    seconds = 0.0
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, interrupt)
    _heap_blocks = shuffle_memory() if "BOTFIELD_SHUFFLE_MEMORY" in os.environ else []
    try:
        seed(0)
        rules = load(code)
        refuse_misspellings(rules, "".join(linecache.getlines(code.co_filename)))
        send(describe(rules))
        for request in map(json.loads, requests):
            seconds = (
                start["limits"]["start" if "setup" in request else "any_move"] * _ALARM_FRACTION
            )
            with time_limit(seconds):
                if "setup" in request:
                    match = Match(code, request["setup"])
                    ruling = match.set_up()
                else:
                    ruling = match.tick(request["tick"])
            send(ruling)
    except (Exception, Overrun, SystemExit) as error:
        send(report(error, code.co_filename))
