"""Tests of the reinforcement learning environments: Gymnasium, PettingZoo and `Batch`."""

import json
import subprocess
import sys
import threading
import warnings

import gymnasium
import numpy as np
import pytest
from botfield.rl import GAMES, Batch, gym_env, parallel_env
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test
from support import BEACON

# A number asks for a picture with that many pixels a side.
OBSERVATIONS = ["vector", 32]
# These are indices into RoboMaster's vector observation. The side is 1 for red and -1 for blue.
SIDE_INDEX = 10
X_INDEX = 14


@pytest.mark.parametrize("observation", OBSERVATIONS)
@pytest.mark.parametrize("game", GAMES)
def test_pettingzoo_and_gymnasium_accept_every_game(game, observation):
    options = {"observation": observation, "duration": 4}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        parallel_api_test(parallel_env(game=game, **options), num_cycles=300)
        parallel_seed_test(lambda: parallel_env(game=game, **options))
        check_env(gymnasium.make("botfield/Game-v0", game=game, **options).unwrapped)


def play(batch, steps, seed=1):
    """Play random actions, and yield each step's observations, rewards and done flags."""
    batch.reset(seed)
    random = np.random.default_rng(0)
    for _ in range(steps):
        step = batch.step(
            random.uniform(-1, 1, (batch.count, len(batch.agents), *batch.action_space.shape))
        )
        yield step.observations, step.rewards, step.dones


def are_equal(first, second):
    return all(np.array_equal(a, b) for x, y in zip(first, second) for a, b in zip(x, y))


@pytest.mark.parametrize("game", GAMES)
def test_threads_change_nothing_and_observations_stay_in_their_space(game):
    options = {"duration": 2, "profile": ["ideal", "typical"], "vary": 0.3, "rewards": "shaped"}
    # A game in a Python file takes a process for each match, and threads share fewer of them.
    count = 3 if game in ("football", "sumo") else 70
    serial, parallel = (list(play(Batch(count, game, threads=n, **options), 120)) for n in (1, 3))
    assert are_equal(serial, parallel)
    assert all(np.abs(observations).max() <= 1 for observations, _, _ in serial)
    assert sum(dones.sum() for _, _, dones in serial) >= count


def test_a_games_file_has_its_extra_action_and_raises_its_error_with_the_line(tmp_path):
    game = tmp_path / "mine.py"
    game.write_text(BEACON.read_text().replace("IS_FAULTY = False", "IS_FAULTY = True"))
    env = parallel_env(game=game)
    env.reset(seed=1)
    assert env.step({"a_0": [0, 0, 1]})[1] == {"a_0": 1, "b_0": 0}
    with pytest.raises(ValueError, match=r"mine.py:\d+: RuntimeError: both robots ping"):
        env.step({"a_0": [0, 0, 1], "b_0": [0, 0, 1]})


def test_later_steps_overwrite_returned_arrays_only_if_copying_is_off():
    for copy in (True, False):
        steps = list(play(Batch(2, copy=copy), 3))
        assert np.array_equal(steps[0][0], steps[2][0]) != copy


def test_a_match_is_the_one_that_sim_plays_and_its_reward_is_the_score():
    command = "-m botfield sim idle scripted --game robomaster --seed 5 --json"
    result = json.loads(subprocess.check_output([sys.executable, *command.split()]))
    env = parallel_env(opponent="scripted", rewards={"conceded": 1})
    env.reset(seed=5)
    ticks = total = 0
    while env.agents:
        _, rewards, _, _, infos = env.step({})
        ticks += 1
        total += rewards["red_hero"]
    assert (ticks, total) == (result["ticks"], result["teams"][1]["score"])
    assert infos == {name: {"outcome": -1} for name in env.possible_agents}
    with pytest.raises(RuntimeError, match="reset"):
        env.step({})


def test_the_full_picture_has_the_robot_in_its_middle():
    env = parallel_env(game="robomaster", observation="picture", render_mode="rgb_array")
    observations, _ = env.reset(seed=1)
    assert observations["blue_sentry"]["picture"].shape == (600, 600, 3)
    marks = [observations[name]["picture"][300, 300].tolist() for name in env.agents[:3]]
    assert marks == [[0, 0, 0], [0, 255, 0], [255, 0, 255]]
    assert len(np.unique(env.render().reshape(-1, 3), axis=0)) > 10


def test_profiles_apply_and_are_drawn_for_each_match():
    def x_positions(**options):
        batch = Batch(40, **options)
        batch.reset()
        for _ in range(3):
            step = batch.step(np.tile([1, 0, 0], (40, 6, 1)))
        return set(step.observations[:, 0, X_INDEX].round(5))

    lagging = "motor: { lag: 0.5 }\ncommand: { loss: 0 }\n"
    lagging += "camera: { rate: 0, loss: 0, position_noise: 0, angle_noise: 0 }"
    ideal = x_positions()
    slow = x_positions(profile=lagging)
    assert len(ideal) == len(slow) == 1 and ideal != slow
    assert x_positions(profile=["ideal", lagging]) == ideal | slow
    assert len(x_positions(profile=lagging, vary=0.5)) > 20


@pytest.mark.parametrize("count", [1, 2])
def test_sides_change_from_match_to_match(count):
    batch = Batch(count, opponent="idle", swap_sides=True, duration=0.05)
    sides = [batch.reset()[:, 0, SIDE_INDEX].tolist()]
    for _ in range(2):
        step = batch.step(np.zeros((count, 3, 3)))
        sides.append(step.observations[:, 0, SIDE_INDEX].tolist())
    assert sides == [side[:count] for side in ([-1, 1], [1, -1], [-1, 1])]


def test_other_threads_run_while_a_batch_steps():
    batch = Batch(64, repeat=1000, threads=1)
    original_interval = sys.getswitchinterval()
    order = []
    actions = np.ones((64, 6, 3), np.float32)

    def step():
        for _ in range(200):
            if "ours" not in order:
                batch.step(actions)
        order.append("stepped")

    # Python won't preempt a thread for this long, so ours runs only if `step` releases the GIL.
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=step)
        thread.start()
        order.append("ours")
        thread.join()
    finally:
        sys.setswitchinterval(original_interval)
    assert order == ["ours", "stepped"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"game": "chess"}, "the games are"),
        ({"observation": 2}, "from 8 to 1024"),
        ({"opponent": "hunter"}, "idle, random, scripted"),
        ({"agent": "green"}, "red_infantry"),
        ({"rewards": {"fun": 1}}, "score, conceded"),
        ({"settings": {"hero_hpp": 1}}, "did you mean `hero_hp`"),
        ({"duration": -1}, "out of range"),
        ({"map": "nowhere.png"}, "no such file"),
        ({"obsrvation": 32}, "no option `obsrvation`"),
    ],
)
def test_a_bad_option_raises_an_error_that_explains_it(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        gym_env(**options)
