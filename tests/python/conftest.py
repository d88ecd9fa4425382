"""Fixtures that every Python test uses."""

import pytest


@pytest.fixture(autouse=True)
def isolated_cache(tmp_path, monkeypatch):
    """Give each test its own cache folder, so that none touches the user's."""
    monkeypatch.setenv("BOTFIELD_CACHE", str(tmp_path / "cache"))
