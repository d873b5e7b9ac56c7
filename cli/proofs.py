"""A checked proof, as a report."""

from collections.abc import Iterable, Mapping, Sequence

from pacproof.cli.report import Item, Report, Status, Table
from pacproof.prover.lemma import Lemma, Step
from pacproof.prover.proof import Proof, Standing
from pacproof.prover.terms import Term
from pacproof.prover.verdict import Verdict

STATUS = {
    Standing.PROVED: Status.HOLDS,
    Standing.TRUSTED: Status.NOTED,
    Standing.BROKEN: Status.FAILS,
    Standing.UNKNOWN: Status.UNDECIDED,
}
NOT_A_DISPROOF = "A failed step is not a false theorem: it means that this proof no longer shows it."


def proof_report(proof: Proof, results: Sequence[Lemma], notes: Iterable[str] = ()) -> Report:
    """`results` are the lemmas that the reader came for."""
    failures = _failed_steps(proof, proof.lemmas)
    standings = {lemma: proof.standing(lemma) for lemma in proof.lemmas}
    cited = [f"{lemma.name}: {lemma.source}" for lemma in proof.lemmas if lemma.source]
    return Report(
        "verify",
        _headline(proof, results, failures),
        [item for item in proof_items(proof) if item.status is not Status.NOTED],
        [
            Table("", ("result", "verdict", "says"), [(each.name, standings[each], each.says) for each in results]),
            Table("", ("taken on trust",), [(each,) for each in (*cited, f"Rules: {'; '.join(proof.trusted_rules)}")]),
        ],
        [*([NOT_A_DISPROOF] if failures else []), *notes],
        {
            "lemmas": [
                {"name": each.name, "verdict": standing, "says": each.says, "cites": [c.name for c in each.cites]}
                for each, standing in standings.items()
            ],
            "failures": [_failure_data(proof, step) | {"falls": _fallen_with(proof, step)} for step in failures],
            "trusted": {"theorems": cited, "rules": proof.trusted_rules},
        },
        [proof],
    )


def proof_items(proof: Proof) -> list[Item]:
    """One for each lemma."""
    return [_lemma_item(proof, lemma) for lemma in proof.lemmas]


def _lemma_item(proof: Proof, lemma: Lemma) -> Item:
    standing, own = proof.standing(lemma), _failed_steps(proof, [lemma])
    if own:
        summary = f"{_count(len(own), 'step')} of its proof {'is' if len(own) == 1 else 'are'} not proved"
    elif failures := proof.failures(*lemma.steps):
        summary = f"falls with {failures[0].name}"
    elif not lemma.conclusions:
        summary = "concludes nothing: end it with conclude(...)"
    else:
        summary = f"taken on trust: {lemma.source}" if lemma.source else f"proved in {_count(len(lemma.steps), 'step')}"
    return Item("proof", lemma.name, STATUS[standing], summary, "\n".join(failure_detail(proof, step) for step in own))


def _failed_steps(proof: Proof, lemmas: Iterable[Lemma]) -> list[Step]:
    steps = (step for lemma in lemmas for step in lemma.checks)
    return [step for step in steps if proof.outcome(step).verdict is not Verdict.PROVED]


def _headline(proof: Proof, results: Sequence[Lemma], failures: Sequence[Step]) -> str:
    fallen = [each.name for each in results if STATUS[proof.standing(each)] in (Status.FAILS, Status.UNDECIDED)]
    if not failures and not fallen:
        proved = [lemma for lemma in proof.lemmas if not lemma.source]
        steps, cited = sum(len(lemma.steps) for lemma in proved), len(proof.lemmas) - len(proved)
        trust = f", from {_count(cited, 'cited theorem')}" if cited else ""
        return f"Proved: {_count(len(proved), 'result')} in {_count(steps, 'linked step')}{trust}."
    refuted = [step for step in failures if proof.outcome(step).verdict is Verdict.REFUTED]
    cause = f"Refuted: {refuted[0].name}." if refuted else f"Unknown: {failures[0].name}." if failures else "Unknown."
    return f"{cause} No longer proved: {', '.join(fallen)}." if fallen else cause


def failure_detail(proof: Proof, step: Step) -> str:
    data = _failure_data(proof, step)
    lines = [f"{step.name} ({step.place}) is {proof.outcome(step).verdict}"]
    lines += [f"  {key}: {data[key]}" for key in ("claim", "supposing", "needed for", "reason") if data[key]]
    if witness := witness_text(proof.outcome(step).witness, proof):
        lines.append(f"  witness: {', '.join(f'{name} = {value}' for name, value in witness.items())}")
    return "\n".join(lines)


def _failure_data(proof: Proof, step: Step) -> dict[str, object]:
    outcome = proof.outcome(step)
    goal = outcome.goal or (step if step.number else None)
    return {
        "step": step.name,
        "place": step.place,
        "verdict": outcome.verdict,
        "claim": proof.shown(goal.claim) if goal else "",
        "supposing": ", ".join(map(proof.shown, goal.supposed)) if goal else "",
        "needed for": outcome.goal.role if outcome.goal else "",
        "reason": outcome.reason,
        "witness": witness_text(outcome.witness, proof),
    }


def _fallen_with(proof: Proof, step: Step) -> list[str]:
    return [lemma.name for lemma in proof.lemmas if step in proof.failures(*lemma.steps)]


def witness_text(witness: Mapping[Term, object], proof: Proof) -> dict[str, str]:
    return {proof.shown(name): str(value) for name, value in witness.items()}


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
