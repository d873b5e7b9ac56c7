"""Hold both versions of the learner to the proof: `python examples/weighted_majority/check.py`."""

from hypothesis import strategies as st
from learner import weighted_majority
from proof import theorem

from pacproof.properties.lemmas import check_runs


@st.composite
def runs(draw, buggy):
    experts, rounds = draw(st.integers(1, 6)), draw(st.integers(1, 30))
    rows = st.lists(st.integers(0, 1), min_size=experts + 1, max_size=experts + 1)
    table = draw(st.lists(rows, min_size=rounds, max_size=rounds))
    return weighted_majority([row[1:] for row in table], [row[0] for row in table], buggy=buggy)


if __name__ == "__main__":
    for buggy in (False, True):
        checked = check_runs(theorem, runs(buggy))
        print(f"{'With the bug' if buggy else 'As proved'}: {'passed' if checked.passed else 'FAILED'}\n{checked}\n")
