"""How a lemma's steps are laid out for a reader, in any format."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from pacproof.prover.inference import Rule
from pacproof.prover.lemma import Step, Transitivity
from pacproof.prover.terms import Term


class Block(NamedTuple):
    """Neighbouring steps that share these suppositions, beyond those of the blocks round them."""

    supposed: tuple[Term, ...]
    inside: "list[Step | Block]"


def outline(steps: Sequence[Step], depth: int = 0) -> list[Step | Block]:
    entries: list[Step | Block] = []
    for supposed, run in groupby(steps, lambda step: step.supposed[depth : depth + 1]):
        block = list(run)
        if not supposed:
            entries += block
            continue
        end = depth + 1
        while len(block[0].supposed) > end and len({step.supposed[end : end + 1] for step in block}) == 1:
            end += 1
        entries.append(Block(block[0].supposed[depth:end], outline(block, end)))
    return entries


def rule_name(rule: Rule) -> str:
    return "the chain" if isinstance(rule, Transitivity) else type(rule).__name__.replace("_", " ").strip().lower()
