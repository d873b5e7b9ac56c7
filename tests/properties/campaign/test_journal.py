from pathlib import Path

import pytest

from pacproof.errors import InputError
from pacproof.properties.campaign.journal import Journal
from pacproof.properties.campaign.trials import RunResult

SAMPLE = Path(__file__).with_name("journal-1.jsonl").read_bytes()
IDENTITY = {"algorithm": "R1", "seed": 0}
RESULTS = [RunResult(2, "met", 0.0), RunResult(0, "missed", fault="ValueError: no"), RunResult(1, "unclear", 0.1)]


def test_a_version_1_journal_cut_at_any_byte_resumes_to_the_same_file(tmp_path):
    path = tmp_path / "journal"
    for length in range(len(SAMPLE) + 1):
        path.write_bytes(SAMPLE[:length])
        with Journal(path, IDENTITY) as journal:
            assert list(journal.results.values()) == RESULTS[: max(0, SAMPLE[:length].count(b"\n") - 1)]
            journal.add(RESULTS)
        assert path.read_bytes() == SAMPLE


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SAMPLE.replace(b'"seed":0', b'"seed":1')[:-3], "its seed is 1, not 0"),
        (SAMPLE.replace(b'"version":1', b'"version":2'), "version 2"),
        (b"my notes", "not a campaign's journal"),
        (b"[" * 10**6, "not a campaign's journal"),
        (SAMPLE.replace(b'"met"', b"met"), "line 2 .* is damaged"),
        (SAMPLE.replace(b'"run":1', b'"run":2'), "two results"),
    ],
    ids=range(6),
)
def test_another_file_is_refused_and_left_as_it_is(tmp_path, content, message):
    (tmp_path / "journal").write_bytes(content)
    with pytest.raises(InputError, match=message), Journal(tmp_path / "journal", IDENTITY):
        pass
    assert (tmp_path / "journal").read_bytes() == content
