"""The statements that proofs prove and cite. Unlike those for a reader, they have every name that a proof uses."""

from collections.abc import Mapping

from pacproof.prover.checker import rules_of
from pacproof.prover.coq.linked.binders import Lambda, canonical, substituted
from pacproof.prover.coq.linked.notation import OUTCOME, Names, Writer, takes_outcome
from pacproof.prover.coq.linked.statements import LemmaStatement, LemmaStatements
from pacproof.prover.coq.syntax import Expr
from pacproof.prover.lemma import Lemma
from pacproof.prover.terms import Defined, Term


class Unfolding(Writer):
    """Writes abbreviations out, and gives every name a prefix that no lemma of ours has."""

    def __init__(self, values: Mapping[Term, Term], shifted: bool) -> None:
        super().__init__(Names(prefix="v_"), values, shifted)
        self._written_out: dict[Term, Expr] = {}

    def __call__(self, term: Term) -> Expr:
        if term not in self._written_out:
            bodies = {
                self.name(each).head: Lambda(
                    (*map(self.name, each.indices), *[OUTCOME] * takes_outcome(each)), self(each.body)
                )
                for each in term.atoms(Defined)
            }
            self._written_out[term] = substituted(canonical(super().__call__(term)), bodies)
        return self._written_out[term]


class GeneralForms(dict[Lemma, LemmaStatement]):
    """`main` is the Coq module that states the cited theorems, and `modules` are those that prove the others."""

    def __init__(self, statements: LemmaStatements, main: str, modules: Mapping[Lemma, str]) -> None:
        self.statements, self.main, self.modules = statements, main, modules

    def add(self, lemma: Lemma) -> None:
        """After those that it cites."""
        steps, cited = ((), []) if lemma.source else (lemma.steps, lemma.cites)
        inferences = [rule.apply(step) for step in steps for rule in rules_of(step)]
        goals = [*steps, *(goal for each in inferences for goal in each.needs + each.gives)]
        terms = [*lemma.stated, *(each.statement for each in goals)]
        self[lemma] = LemmaStatement(
            lemma, Unfolding(self.statements.values, True), terms, [self[each] for each in cited]
        )
