"""Plays a strategy file: loads it, connects to the match, and calls its ``move`` each tick."""

from __future__ import annotations

import contextlib
import json
import os
import random
import signal
import socket
import sys
import time
import types
from typing import NoReturn

from botfield import _advice, _loader, duel, fish, general, robomaster
from botfield._messages import read_observation
from botfield.common import BaseWorld, Json, Observation

# The exit statuses by which botfield knows why a strategy failed.
INVALID_SOURCE = 65
OUT_OF_MEMORY = 66
WORLDS: dict[str, type[BaseWorld]] = {
    "duel": duel.World,
    "robomaster": robomaster.World,
    "fish": fish.World,
    "general": general.World,
}
STOCK_GAMES = ("football", "sumo")
# Each game's main command, for the advice to a strategy that returns a value.
COMMANDS = {
    "duel": "drive(left, right)",
    "robomaster": "drive(velocity, rotation)",
    "fish": "swim(speed, turn)",
    "general": "drive(left, right)",
}
# No stock field is nearly this large, in metres.
LARGEST_FIELD = 25
# Where botfield can't ask for the line, a move that takes this many seconds reports it by itself.
LONG_MOVE_SECONDS = 0.4

# The world of the latest tick, which shows what names a failed strategy could have used.
latest_world: BaseWorld | None = None


def explanations() -> types.ModuleType:
    """Import the code that explains a failure, which a working strategy shouldn't wait for."""
    from botfield import _errors

    return _errors


def place_of_overrun(frame: types.FrameType | None) -> str | None:
    """Return the loop that the strategy is in, or else its running line, if there is one."""
    try:
        return explanations().place_of_overrun(frame)  # type: ignore[no-any-return]
    except Exception:
        return _advice.place_of(frame)


def report_overrun(_signal: int, frame: types.FrameType | None) -> None:
    """Answer botfield's signal that a limit is passed. It completes the empty message."""
    place = place_of_overrun(frame)
    if place:
        _advice.report(place, "error", "")
    os._exit(1)


def watch_for_overruns() -> None:
    """Make a loop that never ends show its line."""
    if not _advice.MARKER:
        return
    if hasattr(signal, "SIGURG"):
        signal.signal(signal.SIGURG, report_overrun)
        return
    # Windows has no signals, so a thread looks at the strategy now and then.
    import threading

    def watch(thread: int) -> None:
        while True:
            world = latest_world
            time.sleep(LONG_MOVE_SECONDS)
            frame = sys._current_frames().get(thread)
            if world and world is latest_world and _advice.own_frames(frame):
                advice = "this takes long. If it is a loop, remove it: move() must return each tick"
                _advice.advise(advice, place_of_overrun(frame))

    threading.Thread(target=watch, args=(threading.get_ident(),), daemon=True).start()


def seed(number: int) -> None:
    """Make the functions of `random`, and NumPy's generators, follow from the match's seed."""
    random.seed(number)
    # NumPy seeds its generators through this function. Importing NumPy to seed it would slow the
    # start of every strategy, and would miss `default_rng()`.
    vars(random)["_urandom"] = random.Random(f"entropy {number}").randbytes


def shuffle_memory() -> list[object]:
    """Leave gaps in the heap in a random order, for as long as the result is kept.

    A set orders plain objects by their addresses, which only sometimes differ between runs. The
    gaps make sure that they do, so `botfield check` finds a strategy that depends on that order.
    """
    blocks = [bytes(size) if size else object() for size in range(0, 480, 8) for _ in range(200)]
    random.Random(0).shuffle(blocks)
    return blocks[::2]


def written_for(module: types.ModuleType, game: str) -> str:
    """Return the family of games that a strategy is written for, or `game` if it doesn't say."""
    named = str(getattr(module, "GAME", "")).lower()
    if named.endswith(".py") or named in STOCK_GAMES:
        return "general"
    # A game in a file may have any name, such as `fish-race`.
    family = named if game == "general" else named.split("-")[0]
    imported = [key for key, world in WORLDS.items() if world is getattr(module, "World", None)]
    if family not in WORLDS and imported and "general" in (game, *imported):
        return imported[0]
    return family if family in WORLDS else game


def load(code: types.CodeType, game: str, name: str) -> types.ModuleType:
    """Run the strategy file, and check that it can play the game `name`, of the family `game`."""
    module = sys.modules[_loader.main_module.__name__] = _loader.main_module
    module.__file__ = code.co_filename
    exec(code, module.__dict__)
    if not callable(getattr(module, "move", None)):
        example = "swim(7)" if game == "fish" else "drive(0.5, 0.5)"
        try:
            explanations().explain_missing_move(example)
        except Exception:
            _advice.report(_advice.whole_file(), "error", "the file defines no move(world).")
        sys.exit(1)
    other = written_for(module, game)
    if other != game:
        is_named = other == "general" and hasattr(module, "GAME")
        other = module.GAME if is_named else other
        shown = "a game in a Python file" if other == "general" else f"`{other}`"
        advice = " Such a game's World is in botfield.general." if game == "general" else ""
        text = f"It is written for {shown}, and this match is `{name}`: see --game.{advice}"
        _advice.report(_advice.whole_file(), "error", text)
        sys.exit(1)
    return module


def play(code: types.CodeType, connection: socket.socket) -> None:
    """Answer every state until the match is over."""
    global latest_world
    has_returned_value = False

    def send(message: Json) -> None:
        connection.sendall(json.dumps(message).encode() + b"\n")

    send({"token": os.environ["BOTFIELD_TOKEN"], "name": os.environ["BOTFIELD_NAME"]})
    stream = connection.makefile("rb")
    observations: dict[int, Observation] = {}
    for message in map(json.loads, stream):
        if message["type"] == "refused":
            sys.exit("The match refused this token.")
        elif message["type"] == "referee":
            # Only a game's referee needs this, so a strategy doesn't pay for the import.
            from botfield.referee.host import serve

            return serve(code, message, stream, connection)
        elif message["type"] == "start":
            start, game = message, message.get("family", message["game"].split("-")[0])
            seed(start["seed"])
            _heap_blocks = shuffle_memory() if "BOTFIELD_SHUFFLE_MEMORY" in os.environ else []
            watch_for_overruns()
            module = load(code, game, start["game"])
            _loader.lint(max(LARGEST_FIELD, 2 * start["rules"].get("field", {}).get("width", 0)))
            request = getattr(module, "OBSERVE", None)
            send({"ready": True} if request is None else {"ready": True, "observe": request})
        elif message["type"] == "observations":
            observations = {unit: read_observation(stream, message) for unit in start["units"]}
        elif message["type"] == "state":
            if message["finished"]:
                return _advice.gun_use.review(getattr(latest_world, "full_charge", 0))
            world = latest_world = WORLDS[game](start, message["tick"], message["world"])
            world.observations = observations
            result = module.move(world)
            # `return me.drive_to(goal)` gives a bool, and is no mistake.
            if result is not None and not has_returned_value and not isinstance(result, bool):
                has_returned_value = True
                with contextlib.suppress(Exception):
                    explanations().explain_return(module.move, result, COMMANDS[game])
            send(world._reply(message["tick"]))
    sys.exit("The match has ended this strategy.")


def fail(error: Exception | SystemExit) -> NoReturn:
    """Show the error against the strategy's own lines, and exit."""
    try:
        explanations().explain(error, latest_world)
    except Exception:
        _advice.report_plainly(error)
    if isinstance(error, SyntaxError) and error.filename in _advice.sources:
        sys.exit(INVALID_SOURCE)
    sys.exit(OUT_OF_MEMORY if isinstance(error, MemoryError) else 1)


def connect() -> socket.socket:
    """Connect to the match, or take the socket that a confined strategy inherits."""
    host, port = os.environ["BOTFIELD_ADDRESS"].rsplit(":", 1)
    if host == "fd":
        return socket.socket(fileno=int(port))
    try:
        connection = socket.create_connection((host.strip("[]"), int(port)))
    except OSError:
        sys.exit("Nothing answers at that address: check it, and that the match is waiting.")
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def main(copy: str, path: str, kind: str = "file") -> None:
    """Play the strategy in the file `copy`, which its author knows as `path`.

    If `kind` is "folder", it may import the files beside it.
    """
    try:
        code = _loader.compile_copy(copy, path)
    except (SyntaxError, ValueError, RecursionError) as error:
        try:
            explanations().explain_syntax(error, path)
        except Exception:
            _advice.report_plainly(error)
        sys.exit(INVALID_SOURCE)
    if kind == "folder":
        _loader.allow_imports(copy, path)
    connection = connect()
    try:
        with contextlib.suppress(KeyboardInterrupt):
            play(code, connection)
    except SystemExit as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename not in _advice.sources:
            frames = frames.tb_next
        if not frames:
            raise
        fail(error)
    except Exception as error:
        fail(error)
