"""Parse a statement as people type it: comparisons, ranges, connectives, and conditions before and after a claim."""

import re
from collections.abc import Callable, Sequence, Set
from itertools import pairwise, product

from pacproof.prover.claims.functions import function_named
from pacproof.prover.claims.sets import SetParser
from pacproof.prover.claims.syntax import ZERO, Tree, compared, joined
from pacproof.prover.claims.term_parser import COMPARISONS, TYPE_WORDS
from pacproof.prover.claims.tokens import POWERS, PREFIXES

# A list such as x, y, z > 0 makes a relation for each name.
MAX_RELATIONS = 1000

_WEDGE = "∧ and ∨ may be a minimum and a maximum here: write min(a, b) or max(a, b), or else 'and' or 'or'"
_OPERATIONS = ("+", "*", "(", "!", "⌈", "⌊", *POWERS, *PREFIXES)
_COUNT = re.compile(r"[i-nKMNT](?![a-zA-Z]).*")
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">="}


def is_bound(tree: Tree) -> bool:
    """Such as x > 0, 1 <= k <= n, |x| < 1 or n integer."""
    if tree.kind != "chain":
        return tree.kind in ("integer", "real") or (tree.kind in ("and", "or") and all(map(is_bound, tree.parts)))
    varying = [part.parts[0] if part.text == "abs" and part.parts else part for part in tree.parts if part.names]
    return 0 < len(varying) < len(tree.parts) and all(part.kind == "name" for part in varying)


def _defines(tree: Tree) -> bool:
    """Such as n >= log(1/δ)/ε."""
    first, *rest = tree.parts
    return tree.kind == "chain" and first.kind == "name" and all(first.text not in part.names for part in rest)


def _has_ranges_of_two_claims(parts: Sequence[Tree]) -> bool:
    """Such as a < b, x > 0, c < d, x < 1, where a bound on x comes both before and after the second claim."""
    claims = [place for place, part in enumerate(parts) if not is_bound(part)]

    def bounded(some: Sequence[Tree]) -> set[str]:
        return {name for part in some if is_bound(part) for name in part.names}

    seconds = [place for place in claims[1:] if not _defines(parts[place])]
    return any(bounded(parts[claims[0] : place]) & bounded(parts[place:]) for place in seconds[:1] + seconds[-1:])


def _may_be_one_chain(first: Tree, second: Tree) -> bool:
    """Such as 0 <= a ∧ b <= 1."""
    (low, *_, left), (right, *_, high) = first.parts, second.parts
    onwards = first.text[0] == second.text[0] and first.text[0] in "<>"
    return onwards and not (low.names or high.names) and left.names.isdisjoint(right.names)


class Parser(SetParser):
    latest: Tree | None = None  # the last chain of comparisons that was read

    def assumption(self) -> Tree:
        return self.ended(joined("and", self.conditions()) if self.take("for", "given") else self.clauses())

    def claim(self) -> tuple[list[Tree], Tree]:
        """The conditions that words put before and after the claim, and the claim."""
        conditions: list[Tree] = []
        if any(token.text == "then" for token in self.tokens) and self.take("if", "given"):
            conditions = [self.implication(until="then")]
            self.take(",")
            if not self.take("then"):
                self.expected("'then'")
            self.take(":")
        while self.take("for", "given", "if"):
            conditions += self.leading_conditions()
        claims = [self.clauses()]
        in_order = claims[0].conjuncts
        while self.condition_follows():
            if self.next.text == "(" and not self.next.spaced:
                self.fail("a claim has no indicators or probabilities: for a condition, put a comma before the bracket")
            self.take(",", ";")
            word = self.take("for", "given", "if")
            first, *rest = self.conditions()
            in_order += [first, *(rest if word != "given" else filter(is_bound, rest))]
            # In "a < b for x > 0, and c < d", c < d may be a second claim.
            doubtful = [each for each in rest if not is_bound(each) and not _defines(each)]
            foreign = rest and rest[-1].names.isdisjoint(name for each in (*claims, first) for name in each.names)
            if (doubtful or foreign) and self.condition_follows():
                self.fail("this may start the conditions of a second claim: give one claim at a time")
            if doubtful and word != "given" and self.other_reading("second claim"):
                claims, rest = [*claims, *doubtful], [each for each in rest if each not in doubtful]
            conditions += [first, *rest]
        if _has_ranges_of_two_claims(in_order):
            self.fail("each of these claims may have its own range: give one claim at a time", self.tokens[0])
        return conditions, self.ended(joined("and", claims))

    def ended(self, tree: Tree) -> Tree:
        self.take(",", ";")
        return tree if self.next.kind == "end" else self.expected("an operator or the end")

    def condition_follows(self) -> bool:
        after = self.tokens[self.index + 1] if self.next.text in (",", ";") else self.next
        return after.text in ("for", "given", "if") or self.opens_statement()

    def conditions(self) -> list[Tree]:
        self.take("that")
        self.take("all", "every", "each", "any")
        start, names = (
            self.index,
            self.side([], None) if self.next.kind == "name" and self.next.text not in TYPE_WORDS else [],
        )
        if all(name.kind == "name" for name in names) and names and self.next.text in ("", ":", ",", "given", "if"):
            self.refuse_prose(start)
            if self.next.text != "," or self.condition_follows():
                return [Tree("real", (name,)) for name in names]
            self.index += 1
            self.take("and")
            return [*(Tree("real", (name,)) for name in names), *self.clauses().conjuncts]
        self.index = start
        return self.clauses().conjuncts

    def refuse_prose(self, start: int) -> None:
        """In "with equality when x = 1", the word is no variable, and what follows it is no assumption."""
        used = {token.text for before, token in pairwise(self.tokens) if before.text not in ("for", "given")}
        for token in self.tokens[start : self.index]:
            if self.has_long_name(token) and token.text not in used | {self.tokens[0].text}:
                self.fail(
                    f"{token.text!r} is no variable of the claim: leave out this remark, or prove it apart", token
                )

    def leading_conditions(self) -> list[Tree]:
        """Up to a colon or, without one, to the last comma that leaves a claim after it."""
        depth, ends = 0, []
        for place, token in enumerate(self.tokens[self.index :], self.index):
            depth += (token.text in ("(", "[", "{", "set")) - (token.text in (")", "]", "}"))
            if not depth and token.text in (":", "for", "given", "if", "=>"):
                ends += [place] * (token.text == ":")
                break
            ends += [place] * (not depth and token.text == "," and self.tokens[place + 1].kind != "end")
        if not ends:
            self.fail("end the conditions with a comma or a colon, as in: for all x > 0, log(x) < x")
        colon = self.tokens[ends[-1]].text == ":"
        # In "for x > 0, a < b, c < d", a < b may be a condition or a claim.
        first = (
            None if colon else next((start for start, stop in pairwise(ends) if self.is_compound(start, stop)), None)
        )
        end = first if first and self.other_reading("end") else ends[-1]
        self.tokens[end] = self.tokens[end]._replace(text=":")
        found = self.conditions()
        return found if self.take(":") else self.expected("a comma or a colon")

    def is_compound(self, start: int, stop: int) -> bool:
        """Whether a relation is more than a bound."""
        tokens = self.tokens[start:stop]
        names = [token.text for token in tokens if token.kind == "name" and token.text not in TYPE_WORDS]
        is_range = any(token.text == "in" for token in tokens[:3]) and not any(map(function_named, names))
        calls = any(function_named(name.partition("_")[0]) for name in names) or len(set(names)) < len(names)
        return not is_range and (calls or any(token.text in _OPERATIONS for token in tokens))

    def clauses(self) -> Tree:
        parts = [self.implication()]
        while not self.condition_follows() and self.tokens[self.index + 1 :][1:] and self.take(";"):
            parts.append(self.implication())
        return joined(",", parts)

    def implication(self, until: str = "") -> Tree:
        parts = [self.disjunction(until)]
        arrow = self.next
        while self.take("=>"):
            parts.append(self.disjunction(until))
            self.deeper()
        self.depth -= len(parts) - 1
        if any(part.kind in ("and", ",") for part in parts[1:-1]):
            self.fail("these may be two implications: put each in brackets, or give one claim at a time", arrow)
        if len(parts) > 2 and self.other_reading("implications"):  # a => b => c, as a proof writes its steps
            return Tree("and", tuple(Tree("=>", (parts[n], parts[n + 1])) for n in range(len(parts) - 1)))
        while len(parts) > 1:
            parts[-2:] = [Tree("=>", tuple(parts[-2:]))]
        return parts[0]

    def disjunction(self, until: str) -> Tree:
        parts = [self.conjunction(until)]
        while self.take("or"):
            parts.append(self.conjunction(until))
        return joined("or", parts)

    def conjunction(self, until: str) -> Tree:
        """A comma binds as `and` does, and also lists names that share a relation."""
        groups: list[list[Tree]] = [[]]
        while True:
            groups[-1].append(self.listed())
            after = self.tokens[min(self.index + 1, len(self.tokens) - 1)]
            if self.next.text == "," and (self.condition_follows() or after.text in (until, "")):
                break
            if self.take(",") and not self.take("and"):
                groups.append([])
            elif self.tokens[self.index - 1].text != "and" and not self.take("and"):
                break
        return joined(",", [joined("and", group) for group in groups])

    def listed(self) -> Tree:
        """One relation, where each side may be a list of names: 0 < p, q < 1."""
        if self.take("not"):
            return Tree("not", (self.nested(self.listed),))
        if self.opens_statement():
            self.index += 1
            inner = self.nested(self.clauses)
            closed = Tree("and", inner.parts) if inner.kind == "," else inner
            return closed if self.take(")") else self.expected("')'")
        start, kind = self.index, self.type_words()
        words = {token.text for token in self.tokens[start : self.index]}
        sides, signs = [self.side([], None)], list[str]()
        cut = self.end_of_list(start, words, len(sides[0]))
        declared = [each for name in sides[0][:cut] for each in kind(name)] if kind else []
        if sides[0][cut:]:
            declared += [Tree("real", (name,)) for name in sides[0]]
            kind, sides[0] = None, sides[0][cut:]
        if self.take("in"):
            return joined("and", [*declared, *self.members(sides[0])])
        while sign := self.take(*COMPARISONS):
            if sign[0] in "<>" and any(earlier[0] == "><"[sign[0] == ">"] for earlier in signs):
                self.fail("this chain goes both up and down: write each relation out", self.tokens[self.index - 1])
            signs.append(sign)
            place = self.index - 1
            sides.append(self.side(signs, sides[-1][-1]))
            if sign == "!=" and self.may_be_factorial(place, sides[-2][-1], sides[-1][0]):
                cause = "this may be a factorial and an equation: put spaces round != or round ="
                self.fail(cause, self.tokens[place])
        if kind and signs:
            declared = [each for name in self.typed(sides, plural="integers" in words) for each in kind(name)]
        if kind := self.type_words():
            named = [name for side in sides for name in side if name.names]
            last_only = (
                signs and named[1:] and self.tokens[self.index - 1].text == "integer" and self.other_reading("type")
            )
            declared += [each for name in (named[-1:] if last_only else named) for each in kind(name)]
        if signs.count("!=") > 1:
            self.fail("a != b != c may or may not mean that a != c: write each relation out")
        if not signs and not declared:
            if self.is_wedge(self.index) or self.is_wedge(start - 1):
                self.fail(_WEDGE)
            self.expected("an operator or a comparison such as <=")
        if len(sides[0]) * max(map(len, sides)) ** (len(sides) - 1) > MAX_RELATIONS:
            self.fail(f"these lists make more than {MAX_RELATIONS:,} relations: write fewer at a time")
        chains = [Tree("chain", terms, " ".join(signs)) for terms in product(*sides)] if signs else []
        if chains and self.latest and self.is_wedge(start - 1) and _may_be_one_chain(self.latest, chains[0]):
            self.fail(_WEDGE, self.tokens[start - 1])
        self.latest = chains[-1] if chains else None
        return joined("and", [*declared, *chains])

    def typed(self, sides: list[list[Tree]], *, plural: bool) -> list[Tree]:
        """What a word such as "integers" before a chain is said of: the chain's subject, or each of its names."""
        named = [side for side in sides if all(each.kind == "name" for each in side)]
        if not named or (sides[0] not in named and sides[0][0].names and len(sides) == 2):
            return sides[0]
        every = [name for side in named for name in side]
        are_counts = plural and all(_COUNT.fullmatch(name.text) for name in every)
        if named[1:] and (are_counts or self.other_reading("each name")):
            return every
        return named[len(named) > 2 and not self.other_reading("first name")]

    def end_of_list(self, start: int, words: Set[str], length: int) -> int:
        """How many of the names just read belong to the `words` before them, and not to the relation that follows.

        In "integer n, x > 0" and in "x and t > 0", what is said of one name may or may not be said of the other.
        """
        joints = [token.text for token in self.tokens[start : self.index] if token.text in (",", "and")]
        related = self.next.text in (*COMPARISONS, "in")
        parted = "and" in joints or not words.isdisjoint(_SIGNS) or (words and self.next.text == "in")
        if length > 1 and (words & {"integer", "real"} or (related and parted)) and self.other_reading("type"):
            return length - joints[::-1].index("and") - 1 if "and" in joints else 1
        return length

    def is_wedge(self, place: int) -> bool:
        """Whether the token is a sign that means a minimum or a maximum between terms."""
        return self.source.text.startswith(("∧", "∨", r"\wedge", r"\vee", r"\land", r"\lor"), self.tokens[place].column)

    def may_be_factorial(self, place: int, left: Tree, right: Tree) -> bool:
        """Whether the != at this place may be as in n!=2^n, rather than as in code's x!=0."""
        sign = self.tokens[place]
        if sign.spaced or self.source.text.startswith(("≠", r"\ne"), sign.column):
            return False
        if self.tokens[place - 1].kind == "number" or any(token.text == "!" for token in self.tokens):
            return True
        if right == ZERO or (right.kind == "-" and not right.names):  # no factorial has such a value
            return False
        if self.source.is_latex or any(part.kind == "prod" or part.text == "gamma" for part in right.walk()):
            return True
        counts = any(_COUNT.fullmatch(name) for name in left.names)
        if not right.parts:  # an assumption such as n!=1 or i!=j rules out a case
            return counts and not self.source.role
        return counts or not left.names.isdisjoint(right.names)

    def side(self, signs: list[str], left: Tree | None) -> list[Tree]:
        terms = [self.sum()]
        while terms[-1].kind == "name" and self.name_is_listed(terms, signs, left):
            self.index += 1
            terms.append(self.primary())
        return terms

    def name_is_listed(self, terms: list[Tree], signs: list[str], left: Tree | None) -> bool:
        comma, name, after, beyond = (*self.tokens[self.index : self.index + 4], *[self.tokens[-1]] * 3)[:4]
        if (
            comma.text not in (",", "and" if left is None else ",")
            or self.is_wedge(self.index)
            or name.kind != "name"
            or name.text.removesuffix("s") in ("integer", "real")
            or any(term.text == name.text for term in terms)
        ):
            return False
        if left is None:
            return after.text in (*COMPARISONS, *TYPE_WORDS, ",", "and", ":", "in", "given", "")
        if name.text in left.names:
            return False
        if after.text in COMPARISONS:  # 0 < p, q < 1 may be one relation or two
            onwards = len(signs) == 1 and signs[0][0] == after.text[0] and after.text[0] in "<>"
            return onwards and (len(terms) > 1 or (beyond.text != terms[0].text and self.other_reading("list")))
        if after.text == ",":  # in a < b, c, d > 0 the names go with what follows
            rest = self.tokens[self.index :]
            sign = next(token.text for token in rest if token.kind != "name" and token.text != ",")
            return sign not in (*COMPARISONS, "in") or (sign[0] == signs[-1][0] and len(signs) == 1)
        return after.text in ("", ":", ";", ")", "and", "or", "=>")

    def type_words(self) -> Callable[[Tree], list[Tree]] | None:
        """Such as "positive integer" or "is real", as what they say of a name."""
        start = self.index
        self.take("is", "are", "be")
        if self.article_follows():
            self.index += 1
        sign, noun = self.take(*_SIGNS), self.take("real", "reals", "integer", "integers")
        signed = self.next.text == "-" and (noun not in ("", "real") or not self.tokens[self.index + 1].spaced)
        alone = self.next.text in (*COMPARISONS, "+", "-", "*", "/", "^", "**") and not (signed and self.next.spaced)
        if not (sign or noun) or alone:  # then it is a variable of that name
            self.index = start
            return None
        self.take("number", "numbers")
        return lambda name: [
            *([self.declaration(noun.removesuffix("s"), name)] if noun else []),
            *([compared(name, _SIGNS[sign], ZERO)] if sign else []),
        ]
