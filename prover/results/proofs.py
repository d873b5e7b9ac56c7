"""A checked proof, as a report."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pacproof.outputs import Output
from pacproof.prover.lemma import Lemma, Step
from pacproof.prover.proof import Proof, Standing
from pacproof.prover.results.claims import write_obligations
from pacproof.prover.results.statements import statement_blocks, statement_data, statement_text
from pacproof.prover.terms import ForAll, Ind, Mean, Quantity, Term, Total, free_indices, parts, unfold
from pacproof.prover.verdict import Verdict
from pacproof.results import Report, Result, Status
from pacproof.text import counted

STATUS = {
    Standing.PROVED: Status.HOLDS,
    Standing.TRUSTED: Status.NOTED,
    Standing.BROKEN: Status.FAILS,
    Standing.UNKNOWN: Status.UNDECIDED,
}
NOT_A_DISPROOF = "A failed step means that this proof does not show the theorem, which may still be true."
FEW_LEMMAS = 12
NON_SEQUITUR = "does not follow"
FREE_NUMBERS = (
    "the witness takes each sum, probability and quantity for a free number, so the claim may still be true: "
    "name the step or rule that rules these values out"
)
ORDER_OF_TIMES = "times are put in order by declared signs, such as positive=True, and not by hypotheses or constants"
# The rules that a claim with such a part may lack.
RULES: dict[str, Callable[[Term], bool]] = {
    "union_bound": lambda part: isinstance(part, Mean) and part.has(ForAll),
    "inclusion, markov": lambda part: isinstance(part, Mean) and isinstance(part.body, Ind),
    "averaging": lambda part: isinstance(part, Mean) and not isinstance(part.body, Ind),
    "summing, one_term": lambda part: isinstance(part, Total),
    "every, at": lambda part: isinstance(part, ForAll),
}


class Checking(NamedTuple):
    """How `verify` was asked to check a proof."""

    seconds: float  # for each step
    store: Path | None
    smt: Output | None = None
    coq: Output | None = None

    def __call__(self, proof: Proof) -> Proof:
        if self.smt:
            write_obligations(self.smt, proof.obligations())
        return proof.checked(self.store)

    def report(self, proof: Proof, results: Sequence[Lemma], notes: Iterable[str] = ()) -> Report:
        """`results` are the lemmas that the reader came for."""
        report = proof_report(self(proof), results, notes)
        if not self.coq:
            return report
        from pacproof.prover.coq.linked.project import LinkedProject  # most runs need none of this
        from pacproof.prover.results.linked_certificates import with_certificates

        project = LinkedProject(proof, results)
        listed = (each for each in proof.lemmas if proof.standing(each) is not Standing.TRUSTED)
        return with_certificates(report, [(project, each) for each in listed], self.coq)


def proof_report(proof: Proof, results: Sequence[Lemma], notes: Iterable[str] = ()) -> Report:
    """`results` are the lemmas that the reader came for."""
    failures = _failed_steps(proof, proof.lemmas)
    standings = {lemma: proof.standing(lemma) for lemma in proof.lemmas}
    cited = [lemma for lemma in proof.lemmas if lemma.source]
    shown = dict.fromkeys((*results, *cited))
    return Report(
        "verify",
        _headline(proof, results, failures),
        [item for item in proof_items(proof) if item.status is not Status.NOTED],
        [],
        [f"Rules taken on trust: {'; '.join(proof.trusted_rules)}.", *([NOT_A_DISPROOF] if failures else []), *notes],
        {
            "lemmas": [
                {"name": each.name, "verdict": standing, "cites": [c.name for c in each.cites]}
                | statement_data(proof, each)
                for each, standing in standings.items()
            ],
            "failures": [_failure_data(proof, step) | {"falls": _fallen_with(proof, step)} for step in failures],
            "trusted": {"theorems": [f"{each.name}: {each.source}" for each in cited], "rules": proof.trusted_rules},
        },
        [proof],
        statements=statement_blocks(proof, ((_heading(each, standings[each]), each) for each in shown)),
    )


def main_results(proof: Proof) -> list[Lemma]:
    """All of a short proof. Of a long one, the lemmas that no other cites."""
    cited = {lemma for each in proof.lemmas for lemma in each.cites} if len(proof.lemmas) > FEW_LEMMAS else set()
    return [lemma for lemma in reversed(proof.lemmas) if lemma not in cited]


def _heading(lemma: Lemma, standing: Standing) -> str:
    return f"{lemma.name}: " + (f"taken on trust, from {lemma.source}" if standing is Standing.TRUSTED else standing)


def proof_items(proof: Proof) -> list[Result]:
    """One for each lemma."""
    return [lemma_item(proof, lemma) for lemma in proof.lemmas]


def lemma_item(proof: Proof, lemma: Lemma) -> Result:
    standing, own = proof.standing(lemma), _failed_steps(proof, [lemma])
    if own and lemma.source:
        summary = "it cannot be taken on trust as it is stated"
    elif own:
        summary = f"{counted(len(own), 'step')} of its proof {'is' if len(own) == 1 else 'are'} not proved"
    elif failures := proof.failures(*lemma.steps):
        summary = f"falls with {failures[0].name}"
    elif not lemma.conclusions:
        summary = "concludes nothing: end it with conclude(...)"
    else:
        summary = (
            f"taken on trust: {lemma.source}" if lemma.source else f"proved in {counted(len(lemma.steps), 'step')}"
        )
    detail = "\n".join(failure_detail(proof, step) for step in own)
    return Result("proof", lemma.name, STATUS[standing], summary, detail, statement_text(proof, lemma))


def _failed_steps(proof: Proof, lemmas: Iterable[Lemma]) -> list[Step]:
    steps = (step for lemma in lemmas for step in lemma.checks)
    return [step for step in steps if proof.outcome(step).verdict is not Verdict.PROVED]


def _headline(proof: Proof, results: Sequence[Lemma], failures: Sequence[Step]) -> str:
    fallen = [each.name for each in results if STATUS[proof.standing(each)] in (Status.FAILS, Status.UNDECIDED)]
    if not failures and not fallen:
        proved = [lemma for lemma in proof.lemmas if not lemma.source]
        steps, cited = sum(len(lemma.steps) for lemma in proved), len(proof.lemmas) - len(proved)
        trust = f", from {counted(cited, 'cited theorem')}" if cited else ""
        return f"Proved: {counted(len(proved), 'result')} in {counted(steps, 'linked step')}{trust}."
    refuted = [step for step in failures if proof.outcome(step).verdict is Verdict.REFUTED]
    first = next(iter((*refuted, *failures)), None)
    cause = f"{step_verdict(proof, first).capitalize()}: {first.name}." if first else "Unknown."
    return f"{cause} {'No longer' if proof.changes else 'Not'} proved: {', '.join(fallen)}." if fallen else cause


def step_verdict(proof: Proof, step: Step) -> str:
    """ "Refuted" is kept for what is false on a real run."""
    verdict = proof.outcome(step).verdict
    return NON_SEQUITUR if verdict is Verdict.REFUTED and proof.counterexample(step) is None else verdict


def step_witness(proof: Proof, step: Step) -> Mapping[Term, object]:
    return proof.counterexample(step) or proof.outcome(step).witness


def step_reason(proof: Proof, step: Step) -> str:
    outcome = proof.outcome(step)
    if step_verdict(proof, step) != NON_SEQUITUR:
        return outcome.reason
    claim = (outcome.goal or step).claim
    rules = [rule for rule, applies in RULES.items() if any(map(applies, parts(unfold(claim))))]
    remedy = FREE_NUMBERS + f", such as {', '.join(rules)}" * bool(rules)
    return "; ".join(
        filter(None, (outcome.reason, remedy, ORDER_OF_TIMES * any(map(_has_symbolic_time, parts(claim)))))
    )


def _has_symbolic_time(part: Term) -> bool:
    if not isinstance(part, Mean):
        return False
    times = [part.given, *(each.known for each in parts(part.body) if isinstance(each, Quantity))]
    return any(time.free_symbols - free_indices(time) for time in times)


def failure_detail(proof: Proof, step: Step) -> str:
    data = _failure_data(proof, step)
    verdict = step_verdict(proof, step)
    lines = [
        f"{step.name} ({step.place}) " + (f"{verdict} from its reasons" if verdict == NON_SEQUITUR else f"is {verdict}")
    ]
    lines += [f"  {key}: {data[key]}" for key in ("claim", "supposing", "needed for", "reason") if data[key]]
    if witness := witness_text(step_witness(proof, step), proof):
        lines.append(f"  witness: {', '.join(f'{name} = {value}' for name, value in witness.items())}")
    return "\n".join(lines)


def _failure_data(proof: Proof, step: Step) -> dict[str, object]:
    outcome = proof.outcome(step)
    goal = outcome.goal or (step if step.number else None)
    return {
        "step": step.name,
        "place": step.place,
        "verdict": step_verdict(proof, step),
        "claim": proof.shown(goal.claim) if goal else "",
        "supposing": ", ".join(map(proof.shown, goal.supposed)) if goal else "",
        "needed for": outcome.goal.role if outcome.goal else "",
        "reason": step_reason(proof, step),
        "witness": witness_text(step_witness(proof, step), proof),
    }


def _fallen_with(proof: Proof, step: Step) -> list[str]:
    return [lemma.name for lemma in proof.lemmas if step in proof.failures(*lemma.steps)]


def witness_text(witness: Mapping[Term, object], proof: Proof) -> dict[str, str]:
    return {proof.shown(name): str(value) for name, value in witness.items()}
