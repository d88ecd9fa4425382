"""Tests of `botfield.rl train`: learning, resuming, checkpoints and the exported strategies."""

import base64
import json
import pickle
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from botfield.rl import Batch
from botfield.rl.train.checkpoint import read_checkpoint
from botfield.rl.train.model import by_robot, new_model, training_env
from botfield.rl.train.run import Plan, strategy_of
from stable_baselines3 import PPO
from support import BEACON, result, run
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


@pytest.mark.parametrize("observation", ["vector", 48, 37, 200])
def test_a_saved_strategy_computes_what_its_network_does(observation):
    plan = Plan(observation=observation)
    model = new_model(PPO, training_env(plan, 1, 1), plan, 1)
    torch.nn.init.normal_(model.policy.action_net.weight, std=0.1)
    source = strategy_of(model, plan, "robomaster")
    namespace = {}
    exec(source, namespace)
    obs = by_robot(Batch(1, observation=observation).reset())
    parts = (obs, None) if observation == "vector" else (obs["state"], obs["picture"])
    expected = model.policy.get_distribution(model.policy.obs_to_tensor(obs)[0]).mode().detach()
    assert expected.std() > 0.05
    np.testing.assert_allclose(namespace["mean_actions"](*parts), expected, atol=0.005)
    assert len(source) < 256 * 1024, "a contest would refuse it"


def test_a_short_training_from_pictures_saves_resumes_and_plays(tmp_path):
    (tmp_path / "rules.yaml").write_text("time: 10")
    first = (
        "botfield.rl train run --observation 24 --config rules.yaml --episode 5 --eval-matches 2"
    )
    assert result(tmp_path, f"{first} --steps 6000 --checkpoint-steps 3000")["steps"] == 6144
    assert result(tmp_path, "botfield.rl train run --steps 9000")["steps"] == 9216
    names = {path.name for path in (tmp_path / "run").glob("*.py")}
    assert names == {f"step-{steps}.py" for steps in (0, 3072, 6144, 9216)} | {"latest.py"}
    curves = EventAccumulator(str(tmp_path / "run/tensorboard")).Reload()
    assert [point.step for point in curves.Scalars("eval/win_rate")] == [3072, 6144, 9216]
    assert {"rollout/ep_rew_mean", "train/value_loss"} <= set(curves.Tags()["scalars"])
    assert "began with --observation 24" in run(tmp_path, f"{first} --observation 8", 2).stderr

    assert sum(result(tmp_path, "botfield.rl evaluate run/step-0.zip --matches 3").values()) == 3
    match = "botfield sim run/latest.py run/step-0.py idle idle --game robomaster --duration 5"
    played = result(tmp_path, match)
    assert [team["verdict"] for team in played["teams"]] == ["ok", "ok"]
    assert played == result(tmp_path, match)
    assert "latest.py" in run(tmp_path, match.replace("latest.py", "latest.zip"), 2).stderr


def test_a_short_training_from_vectors_learns(tmp_path):
    result(tmp_path, "botfield.rl train run --observation vector --steps 150000 --eval-matches 0")
    curves = EventAccumulator(str(tmp_path / "run/tensorboard")).Reload()
    rewards = [point.value for point in curves.Scalars("rollout/ep_rew_mean")]
    # With three different seeds, the mean reward rose from under 0.5 to between 5 and 9.
    assert rewards[0] < 1 and max(rewards) > 3


def test_a_run_in_format_1_plays_and_resumes(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "formats/1/run", tmp_path / "run")
    played = result(tmp_path, "botfield sim run/latest.py idle --duration 2")
    assert (played["ticks"], played["teams"][0]["verdict"]) == (100, "ok")
    assert result(tmp_path, "botfield.rl train run --steps 2000 --eval-matches 0")["steps"] == 2048
    assert [path.name for path in tmp_path.glob("run/step-*.py")] == ["step-2048.py"]
    # The run has kept the first release's rules, under which this match has this digest.
    shutil.copy(BEACON.parents[1] / "shooter.py", tmp_path)
    match = "botfield sim shooter.py idle --seed 7 --config run/run-settings.yaml"
    assert result(tmp_path, match)["digest"] == "a8d3b377f81fcae6"


def test_a_run_on_a_games_file_resumes_and_plays_without_its_files(tmp_path):
    shutil.copy(BEACON, tmp_path / "mine.py")
    (tmp_path / "rules.yaml").write_text("points: 1000")
    train = "botfield.rl train run --game mine.py --config rules.yaml --observation vector --envs 1"
    assert result(tmp_path, f"{train} --steps 200 --eval-matches 0")["steps"] == 256
    (tmp_path / "mine.py").unlink()
    (tmp_path / "rules.yaml").unlink()
    assert result(tmp_path, f"{train} --steps 500 --eval-matches 1")["steps"] == 512
    played = result(tmp_path, "botfield sim run/latest.py idle --config run/run-settings.yaml")
    assert played["teams"][0]["verdict"] == "ok"
    assert played["teams"][0]["score"] >= 1000


def test_a_checkpoints_pickles_are_never_loaded(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "formats/1/run", tmp_path / "run")
    latest = tmp_path / "run/latest.zip"
    marker_file = tmp_path / "opened"
    saved = PPO.load(latest).policy.state_dict()

    class CreatesFileWhenUnpickled:
        def __reduce__(self):
            return open, (str(marker_file), "w")

    with zipfile.ZipFile(latest) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    payload = {":serialized:": base64.b64encode(pickle.dumps(CreatesFileWhenUnpickled())).decode()}
    files["data"] = json.dumps({**json.loads(files["data"]), "extra": payload})
    with zipfile.ZipFile(latest, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    assert sum(result(tmp_path, "botfield.rl evaluate run/latest.zip --matches 1").values()) == 1
    restored = read_checkpoint(latest).model(Plan.load(latest.parent)).policy.state_dict()
    assert all(torch.equal(restored[name], tensor) for name, tensor in saved.items())
    assert not marker_file.exists()


def test_bad_options_leave_no_folder(tmp_path):
    assert "there is no built-in" in run(tmp_path, "botfield.rl train run --opponent x", 2).stderr
    assert not (tmp_path / "run").exists()


def test_what_a_library_prints_stays_out_of_the_json():
    script = (
        "import botfield.rl.__main__ as command\n"
        "command.run = lambda _: print('a node was lost') or ({'steps': 1}, '')\n"
        "command.main()"
    )
    arguments = [sys.executable, "-c", script, "train", "run", "--json"]
    ran = subprocess.run(arguments, capture_output=True, text=True)
    assert ran.stdout == '{"steps": 1}\n' and "a node was lost" in ran.stderr
