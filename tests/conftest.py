import json
import sys
from dataclasses import dataclass

import pytest

from pacproof.cli.main import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def pacproof(capfd, monkeypatch):
    """Run the command in this process: `pacproof("plan", "-k", 8, ...)`."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["pacproof", *map(str, arguments)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(int(stop.value.code or 0), *capfd.readouterr())

    return run
