import runpy
from dataclasses import replace
from pathlib import Path

import pytest

COLLECTION = runpy.run_path(str(Path(__file__).with_name("collection.py")))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Failures are saved, and settings are read, where the test can see them."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def variant():
    """`variant("never updated", "R1")` is that learner from the collection. Any further arguments are more edits."""
    named = {each.name: each for kind in ("SOUND", "FAULTY", "UNREADABLE") for each in COLLECTION[kind]}
    return lambda name, algorithm="R1", *edits: replace(named[name], edits=named[name].edits + edits).learner(algorithm)
