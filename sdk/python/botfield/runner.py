"""Plays a strategy file: loads it, connects to the match, and calls its ``move`` each tick."""

from __future__ import annotations

import contextlib
import json
import os
import random
import socket
import sys
import traceback
import types
from typing import NoReturn

from botfield import duel, fish, general, robomaster
from botfield._messages import read_observation
from botfield.common import BaseWorld, Json, Observation, advise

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
    module = sys.modules["strategy"] = types.ModuleType("strategy")
    module.__file__ = code.co_filename
    exec(code, module.__dict__)
    if not callable(getattr(module, "move", None)):
        example = "swim(7)" if game == "fish" else "drive(0.5, 0.5)"
        sys.exit(f"The file defines no move(world). Add:\ndef move(world):\n    world.me.{example}")
    other = written_for(module, game)
    if other != game:
        is_named = other == "general" and hasattr(module, "GAME")
        other = module.GAME if is_named else other
        shown = "a game in a Python file" if other == "general" else f"`{other}`"
        advice = " Such a game's World is in botfield.general." if game == "general" else ""
        sys.exit(f"It is written for {shown}, and this match is `{name}`: see --game.{advice}")
    return module


def play(code: types.CodeType, connection: socket.socket) -> None:
    """Answer every state until the match is over."""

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
            module = load(code, game, start["game"])
            request = getattr(module, "OBSERVE", None)
            send({"ready": True} if request is None else {"ready": True, "observe": request})
        elif message["type"] == "observations":
            observations = {unit: read_observation(stream, message) for unit in start["units"]}
        elif message["type"] == "state":
            if message["finished"]:
                return
            world = WORLDS[game](start, message["tick"], message["world"])
            world.observations = observations
            if module.move(world) is not None:
                advise(f"what move() returns is ignored: call world.me.{COMMANDS[game]}")
            send(world._reply(message["tick"]))
    sys.exit("The match has ended this strategy.")


def fail(error: Exception) -> NoReturn:
    """Show the error against the strategy's own lines, and exit."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    if isinstance(error, ImportError):
        print("A strategy is one file. It may import the standard library, and NumPy if installed.")
    if isinstance(error, UnboundLocalError):
        print("To keep a variable between ticks, begin the function with `global` and its name.")
    if isinstance(error, AttributeError) and str(error).startswith("'NoneType'"):
        print("If that is something hidden or absent, such as world.ball, test it with `if` first.")
    if type(error).__name__ == "BdbQuit":
        print("A breakpoint needs `botfield sim --debug`.")
    is_missing_sdk_name = str(error).startswith(("'World'", "'Robot'", "'Unit'", "'Fish'"))
    if is_missing_sdk_name and not hasattr(sys.modules.get("strategy"), "GAME"):
        print("If that is no typing mistake, the file may be for another game: see --game.")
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


def main(copy: str, path: str) -> None:
    """Play the strategy in the file `copy`, which its author knows as `path`."""
    try:
        with open(copy, encoding="utf-8") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        traceback.print_exception(type(error), error, None)
        sys.exit(INVALID_SOURCE)
    connection = connect()
    try:
        with contextlib.suppress(KeyboardInterrupt):
            play(code, connection)
    except Exception as error:
        fail(error)
