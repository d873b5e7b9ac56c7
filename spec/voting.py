"""The error of a majority vote, from the errors of its good rounds."""

from pacproof.prover.language import Count, Eq, Ind, Lemma, Mean, Pr, Step, Term, Total, averaging, eq, le, summing
from pacproof.spec.setting import ERRORS, MAJORITY, SIZES, TRUE_ERROR, err, final_error, i, r, t, wrong

VOTING = [SIZES, ERRORS, TRUE_ERROR, MAJORITY]


def majority_bound(lemma: Lemma, good: Term) -> Step:
    """A mistake of the majority is a mistake of at least t/2 − (bad rounds) good rounds, however ties are broken."""
    mistakes, margin = Total(wrong(r, i), r), t / 2 - Count(~good, r)
    good_mistakes = Total(Ind(good) * wrong(r, i), r)
    counted = lemma.step(
        margin * Ind(mistakes >= t / 2) <= good_mistakes,
        summing(wrong(r, i) <= Ind(good) * wrong(r, i) + Ind(~good), r),
        summing(Ind(good) * wrong(r, i) >= 0, r),
    )
    with lemma.suppose(margin >= 0):
        return lemma.chain(
            margin * final_error(i),
            le(margin * Pr(mistakes >= t / 2, t)),
            le(Mean(good_mistakes, t), averaging(counted, t)),
            eq(
                Total(Ind(good) * err(r, i), r), summing(Eq(Ind(good) * Mean(wrong(r, i), t), Ind(good) * err(r, i)), r)
            ),
        )
