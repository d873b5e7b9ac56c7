from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pacproof.cli.options import Profile, ScheduleKind
from pacproof.errors import InputError
from pacproof.properties.collaborative.check import results as checking
from pacproof.properties.collaborative.options import paper_options
from pacproof.results import Report
from pacproof.settings import CHOICES, KEYS, MAX_BYTES, Settings, project_settings
from pacproof.spec.results import proofs as verifying

FILE = Path("pyproject.toml")
TEAM = '[tool.pacproof]\nprofile = "Quick"\nseed = 7\nworkers = 1\nset.r1.rounds = 6.1\nset."test.samples" = "65/2"\n'


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check(pacproof, monkeypatch):
    """What `check` is asked to do, without the work."""

    def asked(options, strictly, workers, _):
        changes = paper_options(options, strictly).constants
        return Report("check", "", data={"asked": [changes, options.profile, options.seed, workers]})

    monkeypatch.setattr(checking, "check_report", asked)
    return lambda *flags: pacproof("check", "--json", *flags).json["asked"]


def test_a_flag_wins_over_a_setting_and_a_setting_over_the_default(check):
    assert check() == [{}, "default", 0, None]
    FILE.write_text(TEAM)
    assert check() == [{"r1.rounds": "61/10", "test.samples": "65/2"}, "quick", 7, 1]
    flags = ("--seed", 0, "--profile", "default", "--workers", 2, "--set", "r2.rounds=160")
    assert check(*flags) == [{"r2.rounds": "160"}, "default", 0, 2]


def test_the_seed_is_printed_first(pacproof, check):
    FILE.write_text(TEAM)
    assert pacproof("check").out.startswith("seed 7\n")


def test_a_setting_reaches_plan(pacproof):
    FILE.write_text("[tool.pacproof.set]\nr1.rounds = 6\n")
    outcome = pacproof("plan", "-k", 8, "-d", 1, "--epsilon", 0.1, "--delta", 0.1, "--algorithm", "R1", "--json")
    assert outcome.json["plans"][0]["rounds"] == 18


def test_verify_checks_the_paper_whatever_the_settings(pacproof, monkeypatch):
    FILE.write_text(TEAM)
    monkeypatch.setattr(verifying, "paper", lambda changes, *_: Report("verify", f"changes: {changes}"))
    assert pacproof("verify").out == "changes: []\n"


@pytest.mark.parametrize("command", [["verify"], ["tighten", "--proof"]])
def test_constants_that_are_not_applied_are_named(pacproof, command):
    FILE.write_text("[tool.pacproof]\nset.ratio = 2")
    outcome = pacproof(*command, Path(__file__).parents[2] / "examples/weighted_majority/proof.py")
    assert outcome.status == 0 and "NOT applied here. To check under them, add --set ratio=2" in outcome.out


def test_the_nearest_file_is_read_and_no_other(tmp_path, monkeypatch):
    FILE.write_text(TEAM)
    (tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir("a/b")
    assert project_settings().seed == 7
    (tmp_path / "a" / FILE).write_text('[project]\nname = "other"\n')
    assert project_settings() == Settings(tmp_path.resolve() / "a" / FILE)


def test_a_file_saved_on_windows_reads_the_same():
    FILE.write_text(TEAM)
    clean = project_settings()
    FILE.write_text(TEAM, "utf-8-sig", newline="\r\n")
    assert project_settings() == clean


def test_the_choices_are_those_of_the_flags():
    assert CHOICES == {"profile": tuple(Profile), "schedule": tuple(ScheduleKind)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[tool.pacproof]\nprofil = "quick"', "no key 'profil': did you mean profile?"),
        ("[tool.pacproof]\nSEED = 1", "did you mean seed"),
        ("[tool.pacproof]\nzzz = 1", "the keys are profile, "),
        ('[tool.pacproof]\nprofile = "fast"', "none of quick, default, thorough"),
        ("[tool.pacproof]\nseed = true", "whole number"),
        ("[tool.pacproof]\nworkers = 0", "from 1 up"),
        ('[tool.pacproof]\nset = ["r1.rounds=6"]', "must be a table"),
        ("[tool.pacproof.set]\nr1.round = 6", "the nearest are r1.rounds"),
        ("[tool.pacproof.set]\nr1.rounds = nan", "not a finite number"),
        ('[tool.pacproof.set]\nr1.rounds = 6\n"r1.rounds" = 7', "both 6 and 7"),
        ("[tool.PacProof]\nseed = 1", "write [tool.pacproof]"),
        ("[[tool.pacproof]]", "one table"),
        ("[tool.pacproof]\nprofile = quick", "line 2"),
        ("a = " + "[" * 100_000, "nested too deeply"),
        ("#" * (MAX_BYTES + 1), "larger than the limit"),
        (TEAM.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_bad_setting_is_refused_with_its_file_and_its_cause(pacproof, text, message):
    FILE.write_bytes(text if isinstance(text, bytes) else text.encode())
    outcome = pacproof("check")
    assert outcome.status == 2 and message in outcome.err and "pyproject.toml" in outcome.err


VALUES = st.recursive(
    st.sampled_from(["1", "-1", "1.5", "inf", "true", '""', '"quick"', '"tuned"', "2020-01-01"]),
    lambda inner: inner.map("[{}]".format) | inner.map("{{a = {}}}".format),
)


@settings(derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2))
def test_any_value_is_read_as_its_type_or_refused(table):
    FILE.write_text("[tool.pacproof]\n" + "".join(f"{key} = {value}\n" for key, value in table.items()))
    try:
        read = project_settings()
    except InputError as error:
        assert any(key in str(error) for key in table)
    else:
        assert read.seed in (None, 1) and read.workers in (None, 1) and read.profile in (None, "quick")
