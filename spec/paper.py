"""The whole linked proof, in reading order."""

from functools import cache

from pacproof.prover.lemma import Lemma, Step, lemmas_in
from pacproof.spec import (
    chernoff, cited, control, lemma_b1, lemmas_b2_b3, realizable, sample_sizes, screening, theorem_1, theorem_2,
    theorems_3_to_6, weights,
)  # fmt: skip

THEOREMS: dict[str, Step] = {
    "R1": theorem_1.theorem_1,
    "R2": theorem_2.theorem_2,
    "NR1": theorems_3_to_6.theorem_3,
    "NR2": theorems_3_to_6.theorem_4,
    "NR1-AVG": theorems_3_to_6.theorem_5,
    "NR2-AVG": theorems_3_to_6.theorem_6,
}

_PAGES = (
    cited, chernoff, screening, weights, realizable, theorem_1, theorem_2, lemma_b1, sample_sizes, lemmas_b2_b3,
    control,    theorems_3_to_6,
)  # fmt: skip
LEMMAS: list[Lemma] = lemmas_in(value for page in _PAGES for value in vars(page).values())


@cache
def lemmas_behind(algorithm: str) -> list[Lemma]:
    """An algorithm's theorem and every lemma that it rests on."""
    needed = {THEOREMS[algorithm].lemma}
    for lemma in reversed(LEMMAS):
        if lemma in needed:
            needed.update(lemma.cites)
    return [lemma for lemma in LEMMAS if lemma in needed]
