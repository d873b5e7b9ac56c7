"""The proof of one lemma: a section that proves its general form step by step, and one that derives its statement."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from pacproof.prover.checker import rules_of
from pacproof.prover.citing import Citation
from pacproof.prover.coq.linked.citing import Application
from pacproof.prover.coq.linked.facts import Fact, Place, Proved
from pacproof.prover.coq.linked.general_forms import GeneralForms, Unfolding
from pacproof.prover.coq.linked.inequalities import Inequalities
from pacproof.prover.coq.linked.rules import Derivation
from pacproof.prover.coq.linked.section import Section
from pacproof.prover.coq.linked.setting import LemmaSection
from pacproof.prover.coq.syntax import ZERO, Lacking
from pacproof.prover.inference import Goal
from pacproof.prover.lemma import Lemma, Step


def proof_of(lemma: Lemma, forms: GeneralForms, seconds: float) -> str:
    """The text of its two sections. Raises `Lacking` if no proof is found."""
    inequalities = Inequalities(Section(), seconds)
    setting = LemmaSection(forms[lemma], forms, inequalities)
    general = setting.text("general", list(_Steps(setting).conclusions()))
    stated = forms.statements.written(lemma, Unfolding(forms.statements.values, shifted=False))
    setting = LemmaSection(stated, forms, inequalities)
    return "\n".join([general, setting.text("stated", list(_at_time_zero(setting)))])


def _at_time_zero(setting: LemmaSection) -> Iterator[str]:
    """The conclusions of a lemma as it is stated, by citing its general form."""
    application = Application(setting.goals, setting.place, setting.cited(setting.statement.lemma, {}, {}, ZERO))
    for number, clause in enumerate(setting.statement.concluding):
        place = replace(setting.place, given=(application.conclusion(number),))
        yield setting.closed(clause, setting.proved(place, clause))


class _Steps:
    def __init__(self, setting: LemmaSection) -> None:
        self.setting, self.goals = setting, setting.goals
        self.facts: dict[Step, Fact] = {}
        self.reasons: dict[Step, tuple[Fact, ...]] = {}  # all that each step rests on

    def conclusions(self) -> Iterator[str]:
        for step in self.setting.statement.lemma.steps:
            try:
                yield from self._concluded(step, self._with_its_reasons(step))
            except Lacking as lacking:
                raise Lacking(f"{lacking}, at {step.name} ({step.place})") from None

    def _concluded(self, step: Step, place: Place) -> Iterator[str]:
        setting, stated = self.setting, self.setting.statement
        self.facts[step] = setting.proved(place, stated.clause(Goal(step.claim, step.supposed)), step.name)
        if step in stated.conclusions:
            *conditions, conclusion = stated.conclusions[step]
            yield from (setting.closed(each, setting.proved(place, each)) for each in conditions)
            yield setting.closed(conclusion, self.facts[step])

    def _with_its_reasons(self, step: Step) -> Place:
        setting, earlier = self.setting, [each for each in step.named if each.lemma is step.lemma]
        self.goals.begin(fact for each in (*earlier, *step.recalled) for fact in self.reasons[each])
        background = (*setting.place.background, *(self.facts[each] for each in step.recalled))
        place = replace(setting.place, named=tuple(self.facts[each] for each in earlier), background=background)
        for rule in rules_of(step):
            gives, defined = rule.apply(step).gives[0], list[Fact]()
            if isinstance(rule, Citation):
                *defined, fact = self._cited(place, rule, gives)
            else:
                fact = setting.fact(place, gives.supposed, Derivation(self.goals, setting.write, step, rule, gives).at)
            place = replace(place, named=(*place.named, fact), background=(*place.background, *defined))
        self.reasons[step] = (*self.goals.earlier, *place.named, *place.background[len(background) :])
        return place

    def _cited(self, place: Place, citation: Citation, gives: Goal) -> list[Fact]:
        """That the terms of the cited conclusion are defined, and then that it holds."""
        setting, instance, lemma = self.setting, citation.instance, citation.conclusion.lemma
        theirs, values, indices = setting.general[lemma], {}, {}
        if instance:
            names = (
                each for each in (*theirs.parameters, *theirs.quantities) if {each, type(each)} & set(instance.values)
            )
            values, indices = {each: instance.of(each) for each in names}, instance.indices
        cited = setting.cited(lemma, values, indices, place.at(setting.write.time(citation.time)))
        applications: list[Application] = []

        def conclusion(number: int, inner: Place) -> Proved:
            applications.extend(() if applications else [Application(self.goals, inner, cited)])
            return applications[0].conclusion(number)

        numbers = (theirs.concluding.index(each) for each in theirs.conclusions[citation.conclusion])
        return [setting.fact(place, gives.supposed, partial(conclusion, number)) for number in numbers]
