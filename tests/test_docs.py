"""The examples in the docs run and print what is shown, and their links lead somewhere.

Each page has a folder of its own. A Python block that starts with `# NAME.py` is saved there, and the others run as one
script. Then each `$` line runs, and must exit with 0 or as its `# exits N` says. Any output that is shown is compared,
and `...` stands for anything: within a line, or for any lines if it is alone. A comment before a block exempts it:
`<!-- not run: WHY -->`, or `<!-- from: FILE -->` for an extract, whose lines must be in that file.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pacproof

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
JOBS = ["prove.md", "proofs.md", "audit.md", "specs.md", "paper.md"]
BLOCK = re.compile(r"(?:<!-- ((?:not run|from): [^\n]*) -->\n)?^```(\w*)\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.M)


def blocks(page, language):
    return [code for exempt, kind, code in BLOCK.findall(page.read_text("utf-8")) if kind == language and not exempt]


def commands(page):
    """Each command, with the output that is shown under it."""
    return [each for block in blocks(page, "console") for each in COMMAND.findall(block.replace("\\\n", " "))]


def shows(shown, printed):
    pattern = "".join(
        r"(?:.*\n)*" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in shown.splitlines()
    )
    return re.fullmatch(pattern, printed) is not None


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.name not in JOBS))
        for page in PAGES
        if blocks(page, "python") or blocks(page, "console")
    ],
)
def test_examples(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(command, status):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == status, f"{command}\n{done.stdout}\n{done.stderr}"
        return done.stderr if status == 2 else done.stdout

    script = []
    for block in blocks(page, "python"):
        if saved := re.match(r"# (\w+\.py)\n", block):
            (tmp_path / saved[1]).write_text(block, "utf-8")
        else:
            script.append(block)
    if script:
        (tmp_path / "page.py").write_text("\n".join(script), "utf-8")
        run([sys.executable, "page.py"], 0)
    for line, shown in commands(page):
        expected = re.search(r"# exits (\d+)$", line)
        printed = run(["bash", "-c", line], int(expected[1]) if expected else 0)
        assert not shown or shows(shown, printed), f"$ {line}\nshows\n{shown}but prints\n{printed}"


def test_only_dots_stand_for_other_output():
    assert shows("a ... c\n  ...\nz\n", "a b c\nx\ny\nz\n")
    assert not any(shows("a.c\n", printed) for printed in ("abc\n", "a.c d\n", "a.c\nz\n", "z\na.c\n"))


@pytest.mark.parametrize("name", JOBS)
def test_each_job_has_a_tutorial_that_shows_its_output(name):
    page = ROOT / "docs" / name
    assert "tutorial" in anchors(page)
    assert any(shown for _, shown in commands(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_extracts(page):
    for exempt, _, code in BLOCK.findall(page.read_text("utf-8")):
        if exempt.startswith("from: "):
            source = (ROOT / exempt.removeprefix("from: ")).read_text("utf-8")
            assert [line for line in code.splitlines() if line.strip() not in source] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", BLOCK.sub("", page.read_text("utf-8"))):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")] == []


def test_the_api_page_has_every_public_name():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in pacproof.__all__ if not re.search(f"`{name}[`(]", page)] == []
