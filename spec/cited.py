"""The two theorems that the proof takes from elsewhere."""

from pacproof.prover.language import Lemma, Pr, define
from pacproof.spec.algorithms import RELATIVE_VC_FAILURE, VC_FAILURE
from pacproof.spec.setting import CONSISTENT, FROM_CLASS, SIZES, accuracy, alpha1, d, eps1, err_mix, err_S, m, r

learns = define("learns", err_mix(r) <= accuracy, r)

vc = Lemma(
    "VC theorem",
    "A classifier that fits a large sample has a small error.",
    given=[SIZES, FROM_CLASS, CONSISTENT, d >= 1, m >= d, accuracy > 0, m >= 8 / accuracy],
    source="Blumer, Ehrenfeucht, Haussler and Warmuth 1989, with Sauer's lemma; not checked against the original",
)
vc_bound = vc.conclude(Pr(~learns(r), r - 1) <= VC_FAILURE)


generalises = define("generalises", err_mix(r) <= (1 + alpha1) * err_S(r) + eps1, r)

relative_vc = Lemma(
    "Relative VC theorem",
    "No classifier's error is much above its error on a large sample.",
    given=[SIZES, FROM_CLASS, d >= 1, m >= d, eps1 > 0, alpha1 > 2 * eps1, alpha1 <= 1],
    source="Anthony and Bartlett, Neural Network Learning, Theorems 5.7 and 3.7, as the appendix quotes them",
)
relative_vc_bound = relative_vc.conclude(Pr(~generalises(r), r - 1) <= RELATIVE_VC_FAILURE)
