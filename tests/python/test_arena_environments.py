"""Tests of the learning environments on the virtual rig, and on a site with pretend robots."""

import os
import signal
import threading
import time

import numpy as np
import pytest
from botfield.rl import Batch, gym_env, parallel_env
from stable_baselines3 import PPO
from support import result, run

FORWARD = np.array([0.5, 0.5, 0], np.float32)


def test_a_trained_policy_runs_two_episodes_on_the_rig(tmp_path):
    train = "botfield.rl train run --game duel --observation vector --episode 5 --eval-matches 1"
    result(tmp_path, f"{train} --steps 1000")
    policy = PPO.load(tmp_path / "run/latest.zip")
    env = gym_env(game="duel", virtual=True, duration=2, repeat=4)
    simulated = gym_env(game="duel", duration=2, repeat=4)
    for seed in (1, 2):
        observation, _ = env.reset(seed=seed)
        # The robot has been brought to the start that the simulator gives this seed.
        np.testing.assert_allclose(observation[:4], simulated.reset(seed=seed)[0][:4], atol=0.15)
        steps, is_done = 0, False
        while not is_done:
            observation, _, is_done, _, info = env.step(policy.predict(observation)[0])
            steps += 1
        assert steps == 25
        assert "outcome" in info
    with pytest.raises(RuntimeError, match="call reset"):
        env.step(FORWARD)
    env.close()
    with pytest.raises(RuntimeError, match="closed"):
        env.reset()


def test_a_game_in_a_file_is_played_on_the_virtual_rig():
    env = gym_env(game="football", virtual=True, duration=0.4, repeat=10, rewards="shaped")
    simulated = gym_env(game="football", duration=0.4, repeat=10)
    # The robots and the ball have been brought to the starts that the simulator gives this seed.
    np.testing.assert_allclose(env.reset(seed=2)[0], simulated.reset(seed=2)[0], atol=0.2)
    assert [env.step([0.5, 0.5])[2] for _ in range(2)] == [False, True]
    env.close()


@pytest.fixture
def site(tmp_path):
    """Return a site of two pretend robots, whose driver logs each command."""
    run(tmp_path, "botfield new driver")
    run(tmp_path, "botfield new site --robots python")
    driver = tmp_path / "driver.py"
    log = (
        f"        with open({str(tmp_path / 'log')!r}, 'a') as log: print(left, right, file=log)\n"
    )
    text = driver.read_text().replace("None = None", "None = 0.25")
    drive = "        self.pretend.set_wheels("
    driver.write_text(text.replace(drive, log + drive))
    (tmp_path / "log").touch()
    return tmp_path / "site.yaml"


def commands(site):
    return site.with_name("log").read_text().split("\n")[:-1]


def wait_until_stopped(site):
    """Wait until the last fifty commands are stops."""
    deadline = time.monotonic() + 60
    while commands(site)[-50:] != ["0.0 0.0"] * 50:
        assert time.monotonic() < deadline, commands(site)[-50:]
        time.sleep(0.05)


def test_on_a_site_a_script_that_pauses_stops_the_robots_and_can_go_on(site):
    env = parallel_env(game="duel", site=site)
    wait_until_stopped(site)
    assert set(commands(site)) == {"0.0 0.0"}, "nothing moves before a reset"
    env.reset(seed=1)
    for _ in range(2):
        sent = len(commands(site))
        for _ in range(10):
            env.step({"a_0": np.array([-0.5, 0.5, 0])})
        assert any(line.startswith("-0.4") for line in commands(site)[sent:])
        wait_until_stopped(site)
    env.close()


def test_ctrl_c_ends_a_reset_and_stops_the_robots(site):
    def interrupt_once_moving():
        while set(commands(site)) <= {"0.0 0.0"}:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    # A test run in the background inherits an ignored Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    env = gym_env(game="duel", site=site)
    threading.Thread(target=interrupt_once_moving, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        env.reset(seed=1)
    wait_until_stopped(site)
    env.close()


@pytest.mark.parametrize(
    ("count", "options", "cause"),
    [
        (2, {"game": "duel"}, "one match at a time"),
        (1, {"game": "duel", "vary": 0.1}, "no `vary`"),
        (1, {"game": "duel", "site": "site.yaml"}, "exclude each other"),
        (1, {"game": "fish-polo"}, "only simulated"),
    ],
)
def test_what_an_arena_cannot_do_is_refused(count, options, cause):
    with pytest.raises(ValueError, match=cause):
        Batch(count, virtual=True, **options)


def test_a_robot_that_disobeys_ends_the_episode_and_the_next_one_begins(site):
    driver, crossed = site.with_name("driver.py"), site.with_name("crossed")
    wheels = "        self.pretend.set_wheels("
    cross = (
        f"        if __import__('os').path.exists({str(crossed)!r}): left, right = right, left\n"
    )
    driver.write_text(driver.read_text().replace(wheels, cross + wheels))
    env = gym_env(game="duel", site=site, opponent="idle")
    env.reset(seed=1)
    crossed.touch()
    with pytest.raises(RuntimeError, match="robot"):
        for step in range(5000):
            env.step(np.array([0.6, 0.1, 0]) * (1 if step // 30 % 2 else -1))
    crossed.unlink()
    env.reset(seed=1)
    env.step(FORWARD)
    env.close()
