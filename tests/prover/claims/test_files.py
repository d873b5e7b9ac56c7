import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pacproof.errors import InputError
from pacproof.prover.claims.files import MAX_BYTES, read_claims

CLAIMS = [
    {"id": "a", "claim": "ε < 1", "assume": ["ε < 0"], "note": [1]},
    {"id": 7, "claim": "n > 0", "integer": ["n"]},
]
LINES = "".join(json.dumps(claim, ensure_ascii=False) + "\n" for claim in CLAIMS)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("claims") / "claims.jsonl"

    def entries(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [entry[:4] for entry in read_claims(path)]

    return entries


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.replace("\n", "\r\n\r\n"),
        LINES.replace('"assume"', '"Assume"').replace('["n"]', '"n"'),
        json.dumps(CLAIMS, indent=2),
    ],
    ids=["plain", "bom", "utf-16", "crlf", "typed", "list"],
)
def test_a_file_reads_alike_however_it_was_saved(read, content):
    assert read(content) == [("a", "ε < 1", ("ε < 0",), ()), (7, "n > 0", (), ("n",))]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n", "no claims"),
        (LINES + "x > 0", "line 3: column 1"),
        ('{"claim": "x > 0"\n' + LINES, "line 1: the object is not closed"),
        ('"x > 0"', "expected an object"),
        ('{"id": 1}', '"claim" is missing'),
        ('{"claim": "x > 0", "assume": "x > 1", "assume": "x < 2"}', "given twice"),
        ('{"claim": "x > 0", "assumptions": ["x > 1"]}', "would be ignored"),
        ('{"claim": "x > 0", "assume": [1]}', "list of text"),
        ('{"claim": ' + "[" * 10**5, "nested too deeply"),
        ('{"claim": "é > 0"}'.encode("latin-1"), "not UTF-8"),
        (b" " * (MAX_BYTES + 1), "over the limit"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.integers(0, len(LINES)), st.integers(0, 8), st.binary(max_size=3))
def test_a_damaged_file_is_read_or_refused(read, start, length, noise):
    data = LINES.encode()
    try:
        entries = read(data[:start] + noise + data[start + length :])
    except InputError as error:
        assert "claims.jsonl" in str(error)
    else:
        assert all(isinstance(claim, str) for _, claim, _, _ in entries)


@pytest.mark.parametrize("key", ["integers", "int", "given", "asume", "Assumptions", "hypothesis", "sideConditions"])
def test_a_near_miss_of_a_key_is_refused(tmp_path, key):
    (file := tmp_path / "claims.jsonl").write_text(f'{{"claim": "n > 0", "source": "a book", "{key}": ["n"]}}')
    with pytest.raises(InputError, match=f'(?i)"{key}" would be ignored'):
        read_claims(file)
