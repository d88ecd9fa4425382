"""Tests of the Ray support. Those that need a cluster are in `cluster_checks.py`."""

import os
import subprocess
import sys
from pathlib import Path


def test_ray_in_a_network_namespace_with_only_loopback():
    """Ray is cut off from the network, since it looks for an address and for cloud metadata."""
    checks = Path(__file__).with_name("cluster_checks.py")
    script = 'ip link set lo up && exec "$0" -m pytest -q -p no:cacheprovider "$1"'
    namespace = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc"]
    environment = {**os.environ, "RAY_USAGE_STATS_ENABLED": "0"}
    subprocess.run(
        [*namespace, "sh", "-c", script, sys.executable, checks], env=environment, check=True
    )


def test_exiting_keeps_the_status_when_standard_output_is_closed():
    script = "import ray, botfield.cluster; botfield.cluster.leave(2)"
    assert subprocess.run(["sh", "-c", '"$0" -c "$1" >&-', sys.executable, script]).returncode == 2
