"""The examples in the docs run, and their links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(<!-- not run: [^\n]*\n)?^```(\w*)\n(.*?)^```", re.M | re.S)


def blocks(page, language):
    return [code for skipped, kind, code in BLOCK.findall(page.read_text("utf-8")) if kind == language and not skipped]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python") or blocks(page, "console")], ids=lambda page: page.name
)
def test_examples(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(command, status):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == status, f"{command}\n{done.stdout}\n{done.stderr}"

    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    run([sys.executable, "page.py"], 0)
    for block in blocks(page, "console"):
        for line in re.findall(r"^\$ (pacproof .*)", block.replace("\\\n", " "), re.M):
            expected = re.search(r"# exits (\d+)$", line)
            run(["bash", "-c", line], int(expected[1]) if expected else 0)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")] == []
