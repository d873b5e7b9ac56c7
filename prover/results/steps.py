"""One step on its own: where it stands, and trying one without keeping it."""

from dataclasses import replace

from pacproof.errors import InputError
from pacproof.prover.inference import Rule
from pacproof.prover.lemma import Lemma, Step
from pacproof.prover.proof import Proof
from pacproof.prover.results.proofs import failure_detail, step_verdict
from pacproof.prover.terms import Term
from pacproof.prover.verdict import STEP_SECONDS, Verdict
from pacproof.results import Report, Result, Status


def try_step(lemma: Lemma, claim: Term, *by: Step | Rule, seconds: float = STEP_SECONDS) -> Report:
    """Check what `lemma.step(claim, *by)` would add, and leave the lemma as it is."""
    if not isinstance(lemma, Lemma):
        raise InputError(f"{lemma!r} is no Lemma: write try_step(lemma, claim, *reasons)")
    lemma.step(claim, *by)
    step = replace(lemma.steps.pop(), place="try_step")
    return step_report(Proof([lemma], seconds=seconds), step)


def step_report(proof: Proof, step: Step) -> Report:
    status, standing = step_standing(proof, step)
    detail = "\n".join(failure_detail(proof, each) for each in proof.failures(step))
    statement = proof.shown(step.statement)
    result = Result("step", step.name, status, standing, detail, statement)
    # Nobody should take what was never checked for a pass.
    results = [replace(result, status=Status.UNDECIDED) if status is Status.NOTED else result]
    return Report("step", f"{standing}: {statement}", results, exhibits=[proof, step])


def step_standing(proof: Proof, step: Step) -> tuple[Status, str]:
    """ "Proved" needs all that it rests on. Unlike a lemma's standing, it does not wait for a conclusion."""
    failures = proof.failures(step)
    if not failures:
        return (Status.NOTED, "taken on trust") if step.lemma.source else (Status.HOLDS, "proved")
    refuted = any(proof.outcome(each).verdict is Verdict.REFUTED for each in failures)
    standing = step_verdict(proof, step) if step in failures else f"falls with {failures[0].name}"
    return Status.FAILS if refuted else Status.UNDECIDED, standing
