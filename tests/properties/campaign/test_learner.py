"""Which of the user's files make up a learner's version."""

import sys
from importlib import import_module
from pathlib import Path

import pytest

from pacproof.properties.campaign.learner import PortableLearner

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
