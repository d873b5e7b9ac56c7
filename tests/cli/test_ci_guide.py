"""What docs/ci.md asks a team to paste must be accepted."""

import re
import shlex
from pathlib import Path

from typer.main import get_command

from pacproof.cli.main import app
from pacproof.properties.audit.session import Options
from pacproof.properties.audit.waivers import waivers_for
from pacproof.properties.catalog import driver_for
from pacproof.settings import KEYS, project_settings

GUIDE = (Path(__file__).parents[2] / "docs" / "ci.md").read_text("utf-8")


def fenced(language):
    return re.search(f"```{language}\n(.*?)```", GUIDE, re.DOTALL)[1]


def test_the_commands_of_the_job_parse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [shlex.split(line) for line in re.findall("run: pacproof (.*)", fenced("yaml"))]
    parsed = [get_command(app).commands[name].make_context(name, flags).params for name, *flags in lines]
    assert [each["junit"].path.name for each in parsed] == ["audit.xml", "check.xml"]


def test_the_settings_are_read_and_every_key_is_listed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pyproject.toml").write_text(fenced("toml"))
    assert project_settings().changes == {"r1.rounds": "6"}
    assert [waiver.clause for waiver in waivers_for(driver_for("R1", Options()), "learner.py:learn", None)] == [
        "test-size"
    ]
    assert all(f"\n| `{key}` |" in GUIDE for key in KEYS)
