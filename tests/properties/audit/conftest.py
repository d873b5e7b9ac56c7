import runpy
from pathlib import Path

import pytest

COLLECTION = runpy.run_path(str(Path(__file__).with_name("collection.py")))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Failures are saved, and settings are read, where the test can see them."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def variant():
    """`variant("never updated", "R1")` is that learner from the collection."""
    named = {each.name: each for each in (*COLLECTION["SOUND"], *COLLECTION["FAULTY"])}
    return lambda name, algorithm="R1": named[name].learner(algorithm)
