"""The files for a linked proof: statements, a proof of each, and one theorem that they all hold."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from pacproof.parallel import available_cores, on_every_core
from pacproof.prover.coq.checking import HEADER, Coq
from pacproof.prover.coq.folder import NOT_INSTALLED, Certification, not_found, rejected
from pacproof.prover.coq.linked.general_forms import GeneralForms
from pacproof.prover.coq.linked.proofs import proof_of
from pacproof.prover.coq.linked.statements import LemmaStatements
from pacproof.prover.lemma import Lemma
from pacproof.prover.proof import Proof, Standing

Certifications = dict[Lemma, Certification]


class LinkedProject:
    """`results` are the lemmas that the reader came for. They stand in Statements.v, after the cited theorems.

    `prefix` starts the name of each file, where several proofs share a folder.
    """

    def __init__(self, proof: Proof, results: Sequence[Lemma], prefix: str = "") -> None:
        self.proof, self.results = proof, results
        self.main, self.auxiliary, self.summary = (prefix + each for each in ("Statements", "Auxiliary", "Certified"))
        self.modules = {each: f"{prefix}Proof{n}" for n, each in enumerate(proof.lemmas, 1) if not each.source}
        self.statements = LemmaStatements(proof.lemmas, proof.values)
        self.forms = GeneralForms(self.statements, self.main, self.modules)

    @property
    def names(self) -> list[str]:
        return [f"{each}.v" for each in (self.main, self.auxiliary, self.summary, *self.modules.values())]

    def certify(self, coq: Coq | None) -> tuple[Certifications, dict[str, str]]:
        """What became of each lemma, and the files."""
        stated, outcomes = self._stated()
        lemmas = [each for each in reversed(stated) if not each.source]  # the longest should not be left to the end
        outcomes |= zip(lemmas, on_every_core(lambda number: self._found(lemmas[number]), len(lemmas)), strict=True)
        outcomes = self._linked(outcomes)
        if coq:
            outcomes = self._audited(coq, self._compiled(coq, self._statement_files(stated), outcomes))
        # A reader must not find a statement there that has no proof. No other statement mentions one.
        files = self._statement_files(
            {each: text for each, text in stated.items() if each.source or outcomes[each].file}
        )
        files |= {each.file: each.text for each in outcomes.values() if each.file}
        return outcomes, files | {f"{self.summary}.v": self._summary(outcomes)}

    def _stated(self) -> tuple[dict[Lemma, str], Certifications]:
        """The statement of each lemma that stands, and why the others have no certificate."""
        stated, outcomes = dict[Lemma, str](), Certifications()
        for lemma in self.proof.lemmas:
            if self.proof.standing(lemma) not in (Standing.PROVED, Standing.TRUSTED):
                outcomes[lemma] = Certification(why_not="it is not proved")
            elif unstated := [each for each in lemma.cites if each not in stated]:
                outcomes[lemma] = _falls_with(unstated[0])
            else:
                try:
                    self.forms.add(lemma)
                    stated[lemma] = self.statements.text(lemma)
                    outcomes[lemma] = Certification(why_not="it is cited, and so a hypothesis of whatever rests on it")
                except Exception as error:
                    outcomes[lemma] = not_found(error)
        return stated, outcomes

    def _found(self, lemma: Lemma) -> Certification:
        try:
            sections = proof_of(lemma, self.forms, self.proof.seconds)
        except Exception as error:
            return not_found(error)
        needed = " ".join([self.main, self.auxiliary, *(self.modules[each] for each in lemma.cites if not each.source)])
        imports = f"From Pacproof Require Import Bounds Calculus Rules.\nFrom Pacproof Require {needed}.\n"
        closing = f"Theorem certified : {self._statement(lemma)}.\nProof. exact stated. Qed.\n"
        text = "\n".join([HEADER, imports, sections, closing])
        return Certification(False, f"{self.modules[lemma]}.v", text, NOT_INSTALLED)

    def _linked(self, outcomes: Mapping[Lemma, Certification]) -> Certifications:
        linked = Certifications()
        for lemma in self.proof.lemmas:
            lacking = [each for each in lemma.cites if not (each.source or linked[each].file)]
            linked[lemma] = _falls_with(lacking[0]) if lacking and outcomes[lemma].file else outcomes[lemma]
        return linked

    def _compiled(self, coq: Coq, statements: Mapping[str, str], outcomes: Certifications) -> Certifications:
        unstated = next(filter(None, (coq.error(name, text) for name, text in statements.items())), "")
        errors: dict[Lemma, Future[str]] = {}

        def error(lemma: Lemma) -> str:
            if any([errors[each].result() for each in lemma.cites if each in errors]):  # noqa: C419 - waits for all
                return ""
            return unstated or coq.error(outcomes[lemma].file, outcomes[lemma].text)

        with ThreadPoolExecutor(available_cores()) as pool:
            for lemma in (each for each in _by_depth(self.proof.lemmas) if outcomes[each].file):
                errors[lemma] = pool.submit(error, lemma)
        return self._linked(outcomes | {lemma: rejected(e.result()) for lemma, e in errors.items() if e.result()})

    def _audited(self, coq: Coq, outcomes: Certifications) -> Certifications:
        """What all the theorems assume is listed at once, since that takes as long as for one."""
        written = {lemma: each for lemma, each in outcomes.items() if each.file}
        if written and (objection := coq.objection(f"{self.summary}.v", self._summary(outcomes))):
            return outcomes | dict.fromkeys(written, rejected(objection))
        return outcomes | {lemma: Certification(True, each.file, each.text) for lemma, each in written.items()}

    def _module_of(self, lemma: Lemma) -> str:
        return self.main if lemma.source or lemma in self.results else self.auxiliary

    def _statement(self, lemma: Lemma) -> str:
        return f"{self._module_of(lemma)}.{self.statements.titles[lemma]}"

    def _statement_files(self, stated: Mapping[Lemma, str]) -> dict[str, str]:
        order = dict.fromkeys([*(each for each in stated if each.source), *stated])
        openings = {
            self.main: "(* The main results, after the cited theorems, which are their hypotheses. *)\n"
            "From Pacproof Require Import Spaces.\n",
            self.auxiliary: f"(* The lemmas on the way. *)\nFrom Pacproof Require Import Spaces {self.main}.\n",
        }
        return {
            f"{module}.v": "\n".join(
                [
                    HEADER,
                    opening,
                    *(stated[each] for each in order if each in stated and self._module_of(each) == module),
                ]
            )
            for module, opening in openings.items()
        }

    def _summary(self, outcomes: Certifications) -> str:
        written = [lemma for lemma, each in outcomes.items() if each.file]
        needed = " ".join([self.main, self.auxiliary, *(self.modules[each] for each in written)])
        lines = [HEADER, f"From Pacproof Require {needed}.", "", "Theorem certified :"]
        lines += [*(f"  {self._statement(each)} /\\" for each in written), "  True.", "Proof."]
        lines += [f"  split; [exact {self.modules[each]}.certified|]." for each in written]
        return "\n".join([*lines, "  exact I.", "Qed.", "", "Print Assumptions certified.", ""])


def _falls_with(lemma: Lemma) -> Certification:
    return Certification(why_not=f"it rests on {lemma.name}, which has no certificate")


def _by_depth(lemmas: Sequence[Lemma]) -> list[Lemma]:
    """Each after those that it cites, and long after, so that a core seldom waits."""
    depths: dict[Lemma, int] = {}
    for lemma in lemmas:
        depths[lemma] = 1 + max((depths[each] for each in lemma.cites), default=0)
    return sorted(lemmas, key=depths.__getitem__)
