"""Tests that a match's seed also seeds NumPy in a Python strategy."""

import sys

from support import result

RANDOM_EXPRESSIONS = ["np.random.uniform(0, 1, 2)", "np.random.default_rng().uniform(0, 1, 2)"]


def test_numpy_random_numbers_follow_from_the_match_seed(tmp_path, monkeypatch):
    monkeypatch.setenv("BOTFIELD_PYTHON", sys.executable)
    for expression in RANDOM_EXPRESSIONS:
        source = f"import numpy as np\ndef move(world):\n    world.me.drive(*{expression})\n"
        (tmp_path / "mine.py").write_text(source)
        match = "botfield sim mine.py idle --duration 1 --seed 5"
        first, second = (result(tmp_path, match) for _ in range(2))
        assert first["teams"][0]["verdict"] == "ok" and first == second
