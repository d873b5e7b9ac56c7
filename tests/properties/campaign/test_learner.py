"""Which of the user's files make up a learner's version."""

import sys
from functools import partial
from importlib import import_module
from pathlib import Path

import pytest

from pacproof import InputError, run_campaign
from pacproof.impl.builtin import built_in
from pacproof.properties.campaign.learner import PortableLearner
from pacproof.spec.schedule import Parameters, schedule_for

ADAPTER = "tools/adapter.py:learn"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for folder in ("project/tools", "project/own_package", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setattr(sys, "path", [str(tmp_path / "elsewhere"), str(tmp_path / "project"), *sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("own_package/__init__.py").write_text("def later():\n    from . import part")
    for file in ("own_library.py", "own_package/part.py", "../elsewhere/own_outsider.py"):
        Path(file).write_text("def learn(task): ...")
    yield
    for name in [name for name in sys.modules if name.startswith("own_") or name.endswith("adapter")]:
        del sys.modules[name]


def changes_version(learner, file):
    before = PortableLearner.of(learner).sources
    Path(file).write_text("def learn(task): return 1")
    return PortableLearner.of(learner).sources != before


@pytest.mark.parametrize(
    ("source", "file"),
    [
        ("from own_library import learn", "own_library.py"),
        ("from own_outsider import learn", "../elsewhere/own_outsider.py"),
        ("def learn(task):\n    import own_library", "own_library.py"),
        ("def learn(task):\n    from own_package import later", "own_package/part.py"),
        ("learn = lambda task: __import__('own_outsider')", "../elsewhere/own_outsider.py"),
        ("import importlib\nlearn = lambda task: importlib.import_module('own_' + 'library')", "own_library.py"),
        ("import sys\ndef learn(task):\n    sys.path.append('own_package')\n    import part", "own_package/part.py"),
    ],
)
def test_a_change_to_any_code_that_it_imports_is_a_new_version(source, file):
    Path("tools/adapter.py").write_text(source)
    assert changes_version(ADAPTER, file)


def test_a_function_object_has_the_version_of_what_it_imports():
    Path("own_adapter.py").write_text("import own_library\ndef learn(task): ...")
    assert changes_version(import_module("own_adapter").learn, "own_library.py")


def test_other_files_and_installed_packages_do_not_count():
    Path("tools/adapter.py").write_text(
        "import sys, numpy, pacproof.impl.learners\nsys.path.append('.')\nfrom own_library import learn"
    )
    assert [name for name, _ in PortableLearner.of(ADAPTER).sources] == ["adapter.py", "own_library.py"]


def test_a_journal_does_not_outlive_code_that_only_a_run_shows_to_be_imported():
    Path("../elsewhere/own_outsider.py").write_text("learn = lambda task: task.oracle(task.draw(0, 9))")
    Path("tools/adapter.py").write_text("learn = lambda task: __import__('own_' + 'outsider').learn(task)")
    schedule = schedule_for("R1", Parameters.of(2, 1, 0.5, 0.5))
    players = built_in("thresholds", 2)
    campaign = partial(run_campaign, players, schedule, learner=ADAPTER, runs=3, workers=1, journal="j")
    assert [campaign().resumed for _ in range(2)] == [0, 3]
    Path("../elsewhere/own_outsider.py").write_text("learn = lambda task: 1")
    with pytest.raises(InputError, match=r"own_outsider\.py, which has changed"):
        campaign()
