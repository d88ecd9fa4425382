"""``python -m botfield.rl``: train a network, or evaluate a checkpoint."""

from __future__ import annotations

import argparse
import dataclasses
import json
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from botfield.cluster import claim_stdout, leave
from botfield.rl import GAMES
from botfield.rl.train.run import PLAN_FILE, SETTINGS_FILE, Plan


def at_least(least: float, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    """Return an argument parser for numbers of `least` or more."""

    def number(text: str) -> float:
        if not least <= (value := kind(text)) < 2**32:
            raise argparse.ArgumentTypeError(f"give a number of {least} or more")
        return value

    return number


def observation(text: str) -> str | int:
    return int(text) if text.isdigit() else text


def weights(text: str) -> dict[str, float]:
    return {
        name.strip(): float(weight)
        for name, weight in (term.split("=") for term in text.split(","))
    }


def file_or_name(text: str) -> str:
    """Make a file's path absolute, since a run may be resumed from another working folder."""
    return os.path.abspath(text) if os.path.exists(text) else text


def game(text: str) -> str:
    """Accept a game's name, or the path of its file, which a resumed run no longer needs."""
    if text.lower().endswith(".py"):
        return os.path.abspath(text)
    if text not in GAMES:
        raise argparse.ArgumentTypeError(f"give a game's .py file, or one of: {', '.join(GAMES)}")
    return text


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="python -m botfield.rl")
    commands = top.add_subparsers(dest="command", required=True)
    about = "Train in a folder. The same command goes on from its latest checkpoint"
    train = commands.add_parser(
        "train", help=about, description=about, argument_default=argparse.SUPPRESS
    )
    train.add_argument("folder", type=Path)
    add = train.add_argument_group("what is learned, which a run keeps").add_argument
    add("--game", type=game, help=f"a .py file, or {', '.join(GAMES)} [default: robomaster]")
    add("--observation", type=observation, help="a picture's side, or vector [default: 48]")
    add("--opponent", help="a built-in strategy, or self [default: random]")
    add("--config", type=file_or_name, help="the game's settings")
    add("--map", type=file_or_name)
    add(
        "--profile",
        type=file_or_name,
        action="append",
        help="of several, one is drawn for each match",
    )
    add("--vary", type=float, help="the share by which the profile's values may be off in a match")
    add("--rewards", type=weights, help="such as score=0.05,centre=0.2 [default: shaped]")
    add("--episode", type=at_least(1, float), help="the seconds of a training match [default: 40]")
    add("--repeat", type=at_least(1), help="the ticks for which an action holds [default: 4]")
    add("--envs", type=at_least(1), help="matches side by side, on each worker [default: 4]")
    add("--seed", type=at_least(0))
    add = train.add_argument_group("this time").add_argument
    add("--steps", type=at_least(0), help="to reach, counted for each robot [default: 1500000]")
    add("--minutes", type=at_least(0, float), help="stop after this long at the latest")
    add(
        "--checkpoint-steps",
        type=at_least(1),
        help="from one checkpoint to the next [default: 250000]",
    )
    add("--eval-matches", type=at_least(0), help="to play at each checkpoint [default: 10]")
    add("--ray", metavar="ADDRESS", help="play the rollouts on this Ray cluster")
    add("--workers", type=at_least(1), help="on it [default: one for every two cores]")
    evaluate = commands.add_parser("evaluate", help="Play whole matches with a checkpoint")
    evaluate.add_argument("checkpoint", type=Path, help="a .zip in a run's folder")
    evaluate.add_argument("--opponent", default="random", help="a built-in one [default: random]")
    evaluate.add_argument("--matches", type=at_least(1), default=200, help="[default: 200]")
    evaluate.add_argument("--seed", type=at_least(0), default=1, help="of the first [default: 1]")
    for command in (train, evaluate):
        command.add_argument("--json", action="store_true", default=False, help="print JSON alone")
    return top


def given(kind: Any, arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the arguments that were given and are fields of the dataclass `kind`."""
    names = [field.name for field in dataclasses.fields(kind)]
    return {name: value for name, value in vars(arguments).items() if name in names}


def absolute(value: object) -> object:
    """Read each text as a path, so that a file that is gone still equals its stored path."""
    if isinstance(value, list):
        return [absolute(item) for item in value]
    return os.path.abspath(value) if isinstance(value, str) else value


def plan_of(arguments: argparse.Namespace) -> Plan:
    """Return a new run's plan, or a resumed run's, which the arguments may not contradict."""
    requested = given(Plan, arguments)
    folder = arguments.folder
    if not (folder / PLAN_FILE).exists():
        return Plan(**requested)
    plan = Plan.load(folder)
    for name, value in requested.items():
        if absolute(value) != absolute(getattr(plan, name)):
            raise ValueError(
                f"the run `{folder}` began with --{name} {getattr(plan, name)}\n"
                "  leave it out to go on, or name a new folder"
            )
    if requested.keys() & {"config", "map", "profile"} or plan.game_to_play(folder) != plan.game:
        print(f"The run uses its own copies of its files, in {folder}.", file=sys.stderr)
    return plan


def run(arguments: argparse.Namespace) -> tuple[dict[str, Any], str]:
    """Run the command, and return its result as JSON values and as text."""
    try:
        from botfield.rl.train import evaluation, training
        from botfield.rl.train.checkpoint import read_checkpoint
    except ImportError as error:
        raise ValueError(f"{error}\n  install botfield's `train` extra") from error
    if arguments.command == "evaluate":
        checkpoint = arguments.checkpoint
        checkpoint = (
            checkpoint / "latest.zip" if checkpoint.is_dir() else checkpoint.with_suffix(".zip")
        )
        saved = read_checkpoint(checkpoint)
        plan = Plan.load(checkpoint.parent)
        record = evaluation.evaluate(
            saved.model(plan), plan, arguments.opponent, arguments.matches, arguments.seed
        )
        return record._asdict(), f"{record} against `{arguments.opponent}`"
    plan = plan_of(arguments)
    folder = arguments.folder
    steps = training.train(folder, plan, training.Session(**given(training.Session, arguments)))
    strategy = str(folder / "latest.py")
    command = ["botfield", "sim", strategy, "random", "--game", plan.game_to_play(folder)]
    command += ["--config", str(folder / SETTINGS_FILE), "--watch"]
    summary = (
        f"{steps:,} steps. Curves: tensorboard --logdir {folder}\nPlay it: {shlex.join(command)}"
    )
    return {"steps": steps, "strategy": strategy, "checkpoint": str(folder / "latest.zip")}, summary


def main() -> None:
    arguments = parser().parse_args()
    output = claim_stdout() if arguments.json else sys.stdout
    try:
        result, summary = run(arguments)
    except (ValueError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        leave(2)
    except KeyboardInterrupt:
        sys.exit("Interrupted. What was trained is saved.")
    print(json.dumps(result) if arguments.json else summary, file=output)
    leave(0)


if __name__ == "__main__":
    main()
