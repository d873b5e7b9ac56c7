"""Imports go one way, and the wheel holds every package."""

import ast
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import pacproof
from pacproof.prover import language
from pacproof.prover.trusted import MODULES

ROOT = Path(__file__).parents[1]
SCHEDULES = ("pacproof.spec.schedule", "pacproof.spec.algorithms")
CORE = tuple(f"pacproof.{file.stem}" for file in (ROOT / "core").glob("*.py"))
MAY_IMPORT = {
    "core": (),
    "prover": (),
    "library": ("pacproof.prover",),
    "spec": ("pacproof.prover", "pacproof.library"),
    "impl": SCHEDULES,
    "properties": ("pacproof.library", "pacproof.prover", "pacproof.spec", "pacproof.impl"),
    "report": ("pacproof.prover", "pacproof.spec", "pacproof.impl", "pacproof.properties"),
    "cli": ("pacproof",),
}


def imports_of(files):
    for file in files:
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((file.name, prefix + alias.name) for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_go_one_way(folder):
    allowed = (f"pacproof.{folder}", *CORE, *MAY_IMPORT[folder])
    files = set((ROOT / folder).rglob("*.py")) - {ROOT / "core" / "__init__.py"}  # it only gives the public names
    ours = [(file, name) for file, name in imports_of(files) if name.startswith("pacproof")]
    assert ours and [(file, name) for file, name in ours if not name.startswith(allowed)] == []


def test_the_pipeline_imports_no_paper():
    own = ROOT / "properties"
    paper = {own / "runs.py", own / "tables.py", *(own / "collaborative").rglob("*.py")}
    theirs = ("pacproof.spec.", "pacproof.impl", "pacproof.properties.collaborative")
    assert [each for each in imports_of(set(own.rglob("*.py")) - paper) if each[1].startswith(theirs)] == []


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    folders = {file.parent.relative_to(ROOT) for top in MAY_IMPORT for file in (ROOT / top).rglob("*.py")}
    names = (".".join(("pacproof", *folder.parts)).replace(".core", "") for folder in folders)
    assert sorted(listed) == sorted(names)


@pytest.mark.skipif((ROOT / "PKG-INFO").exists(), reason="an sdist holds no links")
def test_mypy_sees_every_module():
    linked = {link.resolve() for link in (ROOT / ".typing/pacproof").iterdir()}
    assert linked == {*(ROOT / "core").glob("*.py"), *(ROOT / top for top in MAY_IMPORT if top != "core")}


def test_the_trusted_core_leans_on_nothing_outside_it_but_proposals():
    trusted = tuple(f"pacproof.prover.{name}." for names in MODULES.values() for name in names)
    outside = set()
    for name in trusted:
        place = ROOT.joinpath(*name.split(".")[1:-1])
        files = list(place.rglob("*.py")) if place.is_dir() else [place.with_suffix(".py")]
        for file, imported in imports_of(files):
            inside = imported.rpartition(".")[0] == "pacproof.prover.decide" or f"{imported}.".startswith(trusted)
            if imported.startswith("pacproof.prover") and not inside:
                outside.add((file, "search" if ".search." in imported else imported.split(".")[2]))
    assert outside == {
        (f"{name}.py", "search") for name in ("questions", "asking", "recalling", "goals", "checker", "proof")
    }


def test_no_module_imports_itself_by_way_of_others():
    """Imports inside functions count. Those for the type checker alone do not, nor the lazy public names."""

    def run(node):
        if not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            yield node
            yield from (inner for child in ast.iter_child_nodes(node) for inner in run(child))

    graph = {}
    for file in (file for top in MAY_IMPORT for file in (ROOT / top).rglob("*.py")):
        parts = [part for part in file.relative_to(ROOT).with_suffix("").parts if part not in ("core", "__init__")]
        imports = [node for node in run(ast.parse(file.read_text("utf-8"))) if isinstance(node, ast.ImportFrom)]
        names = {
            name for node in imports for alias in node.names for name in (node.module, f"{node.module}.{alias.name}")
        }
        own = ".".join(["pacproof", *parts])
        graph[own] = names - {"pacproof", own}
    assert len(list(TopologicalSorter(graph).static_order())) > len(graph)  # it raises CycleError


@pytest.mark.parametrize("module", [pacproof, language])
def test_every_public_name_has_a_docstring_of_its_own(module):
    def described(name):
        thing = getattr(module, name)
        text = vars(thing).get("__doc__") if isinstance(thing, type) else thing.__doc__
        return text and not text.startswith(f"{name}(")  # a dataclass makes up its signature

    assert [name for name in module.__all__ if not described(name)] == []
