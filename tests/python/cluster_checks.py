"""Tests on two Ray nodes. `test_cluster.py` runs them where there is no network but loopback."""

import json
import signal
import socket
import subprocess
import sys
import time

import pytest
import ray
from ray.cluster_utils import Cluster
from support import result, run, without_cpu_time

assert [name for _, name in socket.if_nameindex() if name != "lo"] == [], "run test_cluster.py"

# Only the node that the test removes has MARKER_FILE set. The first match there creates that file,
# and then blocks until the node is gone.
BLOCKING_STRATEGY = """
import os, time
if os.environ.get("MARKER_FILE") and not os.path.exists(os.environ["MARKER_FILE"]):
    open(os.environ["MARKER_FILE"], "w").close()
    while not os.path.exists(os.environ["MARKER_FILE"] + ".gone"):
        time.sleep(0.05)
    raise SystemExit("an answer from a node that is gone must not count")
def move(world):
    for robot in world.mine:
        robot.drive(1, 0.2)
        robot.attack()
"""

# Ray's shutdown sometimes exits with status 1 if calls are under way. This makes it always do so.
FAILING_SHUTDOWN = """
import atexit, os, sys
atexit.register(lambda: "ray" in sys.modules and os._exit(1))
"""


@pytest.fixture(autouse=True)
def rays_shutdown_always_fails(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text(FAILING_SHUTDOWN)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


@pytest.fixture(scope="module")
def cluster():
    cluster = Cluster(
        True,
        head_node_args={"num_cpus": 1, "include_dashboard": False, "object_store_memory": 10**8},
    )
    yield cluster
    ray.shutdown()
    cluster.shutdown()


def test_a_league_gives_the_local_result_although_a_node_is_lost(cluster, tmp_path, monkeypatch):
    (tmp_path / "held.py").write_text(BLOCKING_STRATEGY)
    (tmp_path / "rules.yaml").write_text("time: 12\nlimits: { start: 600, any_move: 600 }")
    league = "botfield league held.py scripted random --game robomaster --config rules.yaml"
    league += " --profile typical --matches 4 --list"
    local = result(tmp_path, league)
    with monkeypatch.context() as patch:
        patch.setenv("MARKER_FILE", str(tmp_path / "reached"))
        node = cluster.add_node(num_cpus=1, object_store_memory=10**8)
    command = f"-m {league} --ray {cluster.address} --replay replays --json"
    process = subprocess.Popen(
        [sys.executable, *command.split()], cwd=tmp_path, stdout=subprocess.PIPE
    )
    while not (tmp_path / "reached").exists():
        assert process.poll() is None
        time.sleep(0.05)
    cluster.remove_node(node, allow_graceful=False)
    (tmp_path / "reached.gone").touch()
    remote = json.loads(process.communicate(timeout=600)[0], object_hook=without_cpu_time)
    assert remote == local
    assert len(list((tmp_path / "replays").iterdir())) == 12
    run(tmp_path, "botfield replay replays/match-11.mcap --verify")


def test_the_probes_clients_start_on_the_cluster(cluster, tmp_path):
    planned = result(tmp_path, "botfield probe plan --tries 1 --out .")
    flags = ["--data", ".", "--out", ".", "--reset", "--json"]
    serve = [sys.executable, "-m", "botfield", "probe", "serve", *flags]
    for placement in (f"--ray {cluster.address}", "--clients 2"):
        with subprocess.Popen(serve, cwd=tmp_path, stdout=subprocess.PIPE) as server:
            address = json.loads(server.stdout.readline())["address"]
            try:
                run(tmp_path, f"botfield probe launch --server {address} {placement}")
                assert json.loads(server.stdout.readline())["targets"] == planned["targets"]
            finally:
                server.kill()


def test_training_takes_its_rollouts_from_both_nodes(cluster, tmp_path):
    cluster.add_node(num_cpus=1, object_store_memory=10**8)
    (tmp_path / "rules.yaml").write_text("time: 5")
    train = "botfield.rl train run --observation 16 --config rules.yaml --profile typical --envs 1"
    trained = result(tmp_path, f"{train} --ray {cluster.address} --workers 2 --steps 3000")
    assert trained["steps"] == 2 * 2 * 3 * 256
    assert (tmp_path / "run/latest.py").read_text() != (tmp_path / "run/step-0.py").read_text()
    assert result(tmp_path, f"{train} --steps 3100")["steps"] == 3072 + 768
    refused = run(tmp_path, f"{train} --ray {cluster.address} --workers 9", 2)
    assert "9 workers need a core each" in refused.stderr


def test_training_goes_on_when_a_workers_node_is_replaced(cluster, tmp_path):
    def count_checkpoints():
        return len(list(tmp_path.glob("run/step-*.zip")))

    def wait_for_checkpoints(count):
        while count_checkpoints() < count:
            assert process.poll() is None
            time.sleep(0.05)

    if not cluster.worker_nodes:
        cluster.add_node(num_cpus=1, object_store_memory=10**8)
    command = f"-m botfield.rl train run --observation vector --ray {cluster.address} --workers 2"
    command += " --steps 1000000000 --checkpoint-steps 1 --eval-matches 0"
    with (tmp_path / "stdout.txt").open("w") as output:
        process = subprocess.Popen([sys.executable, *command.split()], cwd=tmp_path, stdout=output)
    wait_for_checkpoints(2)
    cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)
    cluster.add_node(num_cpus=1, object_store_memory=10**8)
    wait_for_checkpoints(count_checkpoints() + 3)
    cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=600) == 0
    assert "Play it: botfield sim run/latest.py" in (tmp_path / "stdout.txt").read_text()
