import os
from pathlib import Path

import pytest

from emberlife.golly.session import Session, session


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Each test has a folder and a home of its own, and its child processes find the package."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EMBERLIFE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
    monkeypatch.setenv("MPLBACKEND", "agg")


@pytest.fixture(autouse=True)
def fresh_golly_session():
    vars(session).update(vars(Session()))
