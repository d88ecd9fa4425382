import sys

from support import result

DRAWS = ["np.random.uniform(0, 1, 2)", "np.random.default_rng().uniform(0, 1, 2)"]


def test_numpys_chance_follows_from_the_matchs_seed(tmp_path, monkeypatch):
    monkeypatch.setenv("BOTFIELD_PYTHON", sys.executable)
    for draw in DRAWS:
        source = f"import numpy as np\ndef move(world):\n    world.me.drive(*{draw})\n"
        (tmp_path / "mine.py").write_text(source)
        match = "botfield sim mine.py idle --duration 1 --seed 5"
        first, second = (result(tmp_path, match) for _ in range(2))
        assert first["teams"][0]["verdict"] == "ok" and first == second
