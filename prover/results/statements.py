"""What was checked, as lines of text: each result's formal hypotheses and conclusions, at the constants in force."""

from collections.abc import Iterable, Iterator

from pacproof.prover.lemma import Lemma
from pacproof.prover.proof import Proof


def statement_text(proof: Proof, lemma: Lemma) -> str:
    return "\n".join(_lines(proof, lemma, {}))


def statement_blocks(proof: Proof, headed: Iterable[tuple[str, Lemma]]) -> list[str]:
    """A named hypothesis that an earlier block has spelled out is given by its name."""
    earlier: dict[tuple[str, str], str] = {}
    return ["\n".join([heading, *(f"  {line}" for line in _lines(proof, lemma, earlier))]) for heading, lemma in headed]


def statement_data(proof: Proof, lemma: Lemma) -> dict[str, object]:
    stated = proof.statement(lemma)
    return {
        "says": proof.prose(lemma),
        "variables": stated.variables,
        "hypotheses": [{"name": name, "statement": text} for name, text in stated.hypotheses],
        "definitions": stated.definitions,
        "conclusions": [{"label": label, "statement": text} for label, text in stated.conclusions],
    }


def _lines(proof: Proof, lemma: Lemma, earlier: dict[tuple[str, str], str]) -> Iterator[str]:
    stated = proof.statement(lemma)
    repeated: dict[str, list[str]] = {}
    for name, text in stated.hypotheses:
        if (name, text) in earlier:
            repeated.setdefault(earlier[name, text], []).append(name)
    unnamed = "; ".join(text for name, text in stated.hypotheses if not name)
    named = [(name, text) for name, text in stated.hypotheses if name and (name, text) not in earlier]
    earlier |= dict.fromkeys(named, lemma.name)
    sections = {
        "for": ["; ".join(stated.variables)],
        "given": [
            unnamed,
            *(f"{name}: {text}" for name, text in named),
            *(f"{', '.join(names)}: as in {source}" for source, names in repeated.items()),
        ],
        "where": stated.definitions,
        "then": [f"{label}: {text}" if label else text for label, text in stated.conclusions],
        "says": [proof.prose(lemma)],
    }
    for word, lines in sections.items():
        for place, line in enumerate(filter(None, lines)):
            yield f"{'' if place else word:5}  {line}"
