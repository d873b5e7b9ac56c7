"""Check a learning-theory proof, then hold code to it.

Each name is imported when it is first used, so that a command loads only what it needs. The notation for proofs is in
`pacproof.prover.language`.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pacproof.errors import InputError
    from pacproof.properties.audit import Waiver, audit, audit_trace, replay
    from pacproof.properties.audit.testing import clause_tests
    from pacproof.properties.campaign.running import run_campaign
    from pacproof.properties.checking import check
    from pacproof.properties.lemmas import check_runs
    from pacproof.prover.decide import prove
    from pacproof.prover.language import Assumption, Constant, Index, Lemma, define, quantity
    from pacproof.prover.results.steps import try_step
    from pacproof.prover.specification import Call, Choice, Length, Shares, Spec
    from pacproof.results import Report, Result, Status
    from pacproof.spec.results.proofs import verify

_HOMES = {
    "errors": ["InputError"],
    "properties.audit": ["Waiver", "audit", "audit_trace", "replay"],
    "properties.audit.testing": ["clause_tests"],
    "properties.campaign.running": ["run_campaign"],
    "properties.checking": ["check"],
    "properties.lemmas": ["check_runs"],
    "prover.decide": ["prove"],
    "prover.language": ["Assumption", "Constant", "Index", "Lemma", "define", "quantity"],
    "prover.results.steps": ["try_step"],
    "prover.specification": ["Call", "Choice", "Length", "Shares", "Spec"],
    "results": ["Report", "Result", "Status"],
    "spec.results.proofs": ["verify"],
}

__all__ = [
    "Assumption", "Call", "Choice", "Constant", "Index", "InputError", "Lemma", "Length", "Report", "Result",
    "Shares", "Spec", "Status", "Waiver", "audit", "audit_trace", "check", "check_runs", "clause_tests",
    "define", "prove", "quantity", "replay", "run_campaign", "try_step", "verify",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    hint = ": the notation for proofs is in pacproof.prover.language" * (not name.startswith("_"))
    raise AttributeError(f"pacproof has no {name}{hint}")


def __dir__() -> list[str]:
    return __all__


def _typeset_in(shell: Any) -> None:
    """Here, and not by methods of the classes, since the prover may not import what shows it."""

    def bundle(value: Any) -> dict[str, str]:
        from pacproof.report import notebook

        return notebook.bundle(value)

    for name in ("prover.lemma.Lemma", "prover.lemma.Step", "prover.decide.decision.Decision", "results.Report"):
        shell.display_formatter.mimebundle_formatter.for_type(f"{__name__}.{name}", bundle)


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    _typeset_in(_shell)
