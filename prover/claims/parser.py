"""Parse a statement as people type it: comparisons, ranges, connectives, and conditions before and after a claim."""

from collections.abc import Callable
from itertools import product

from pacproof.prover.claims.syntax import Tree, compared, joined
from pacproof.prover.claims.term_parser import COMPARISONS, TYPE_WORDS, TermParser

# A list such as x, y, z > 0 makes a relation for each name.
MAX_RELATIONS = 1000

_ZERO = Tree("number", text="0")
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">="}
_SETS = {"ℝ": "ℝ", "R": "ℝ", "Reals": "ℝ", "ℤ": "ℤ", "Z": "ℤ", "Integers": "ℤ", "ℕ": "ℕ", "N": "ℕ"}


class Parser(TermParser):
    def assumption(self) -> Tree:
        self.take("for", "given")
        return self.ended(joined("and", self.conditions()))

    def claim(self) -> tuple[list[Tree], Tree]:
        """The conditions that words put before and after the claim, and the claim."""
        before: list[Tree] = []
        if self.take("if"):
            before = [self.implication(until="then")]
            self.take(",")
            if not self.take("then"):
                self.expected("'then'")
        while self.take("for", "given"):
            before += self.leading_conditions()
        claim = self.clauses()
        after: list[Tree] = []
        while self.condition_follows():
            self.take(",", ";")
            self.take("for", "given", "if")
            self.take("that")
            after += self.conditions()
        return [*before, *after], self.ended(claim)

    def ended(self, tree: Tree) -> Tree:
        self.take(",", ";")
        return tree if self.next.kind == "end" else self.expected("an operator or the end")

    def condition_follows(self) -> bool:
        after = self.tokens[self.index + 1] if self.next.text in (",", ";") else self.next
        return after.text in ("for", "given", "if") or self.opens_statement()

    def conditions(self) -> list[Tree]:
        self.take("all", "every", "each", "any")
        return self.clauses(names_alone=True).conjuncts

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
        end = (
            ends[-2]
            if len(ends) > 1 and not colon and self.is_compound(*ends[-2:]) and self.other_reading("end")
            else ends[-1]
        )
        self.tokens[end] = self.tokens[end]._replace(text=":")
        found = self.conditions()
        return found if self.take(":") else self.expected("a comma or a colon")

    def is_compound(self, start: int, stop: int) -> bool:
        return any(token.text in ("+", "*", "^", "**", "raised", "(", "frac") for token in self.tokens[start:stop])

    def clauses(self, *, names_alone: bool = False) -> Tree:
        parts = [self.implication(names_alone=names_alone)]
        while not self.condition_follows() and self.tokens[self.index + 1 :][1:] and self.take(";"):
            parts.append(self.implication(names_alone=names_alone))
        return joined(",", parts)

    def implication(self, until: str = "", *, names_alone: bool = False) -> Tree:
        parts = [self.disjunction(until, names_alone)]
        while self.take("=>"):
            parts.append(self.disjunction(until, names_alone))
            self.deeper()
        self.depth -= len(parts) - 1
        if len(parts) > 2 and self.other_reading("implications"):  # a => b => c, as a proof writes its steps
            return Tree("and", tuple(Tree("=>", (parts[n], parts[n + 1])) for n in range(len(parts) - 1)))
        while len(parts) > 1:
            parts[-2:] = [Tree("=>", tuple(parts[-2:]))]
        return parts[0]

    def disjunction(self, until: str, names_alone: bool) -> Tree:
        parts = [self.conjunction(until, names_alone)]
        while self.take("or"):
            parts.append(self.conjunction(until, False))
        return joined("or", parts)

    def conjunction(self, until: str, names_alone: bool) -> Tree:
        """A comma binds as `and` does, and also lists names that share a relation."""
        groups: list[list[Tree]] = [[]]
        while True:
            groups[-1].append(self.listed(names_alone))
            after = self.tokens[min(self.index + 1, len(self.tokens) - 1)]
            if self.next.text == "," and (self.condition_follows() or after.text in (until, "")):
                break
            if self.take(",") and not self.take("and"):
                groups.append([])
            elif self.tokens[self.index - 1].text != "and" and not self.take("and"):
                break
        return joined(",", [joined("and", group) for group in groups])

    def listed(self, names_alone: bool) -> Tree:
        """One relation, where each side may be a list of names: 0 < p, q < 1."""
        if self.take("not"):
            return Tree("not", (self.nested(lambda: self.listed(False)),))
        if self.opens_statement():
            self.index += 1
            inner = self.nested(self.clauses)
            closed = Tree("and", inner.parts) if inner.kind == "," else inner
            return closed if self.take(")") else self.expected("')'")
        kind = self.type_words()
        names_alone |= bool(kind)
        sides, signs = [self.side([], None)], []
        declared = [each for name in sides[0] for each in kind(name)] if kind else []
        if self.take("in"):
            return joined("and", [*declared, *self.members(sides[0])])
        if kind := self.type_words():
            return joined("and", [*declared, *(each for name in sides[0] for each in kind(name))])
        while sign := self.take(*COMPARISONS):
            signs.append(sign)
            sides.append(self.side(signs, sides[-1][-1]))
        if signs.count("!=") > 1:
            self.fail("a != b != c may or may not mean that a != c: write each relation out")
        if not signs and not (all(name.kind == "name" for name in sides[0]) and names_alone):
            self.expected("an operator or a comparison such as <=")
        if len(sides[0]) * max(map(len, sides)) ** (len(sides) - 1) > MAX_RELATIONS:
            self.fail(f"these lists make more than {MAX_RELATIONS:,} relations: write fewer at a time")
        chains = [Tree("chain", terms, " ".join(signs)) for terms in product(*sides)] if signs else []
        return joined("and", [*declared, *chains])

    def side(self, signs: list[str], left: Tree | None) -> list[Tree]:
        terms = [self.sum()]
        while terms[-1].kind == "name" and self.name_is_listed(terms, signs, left):
            self.index += 1
            terms.append(self.primary())
        return terms

    def name_is_listed(self, terms: list[Tree], signs: list[str], left: Tree | None) -> bool:
        comma, name, after, beyond = (*self.tokens[self.index : self.index + 4], *[self.tokens[-1]] * 3)[:4]
        if comma.text != "," or name.kind != "name" or any(term.text == name.text for term in terms):
            return False
        if left is None:
            return after.text in (*COMPARISONS, *TYPE_WORDS, ",", ":", "in", "")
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
        if self.take("is", "are"):
            self.take("a", "an")
        sign, noun = self.take(*_SIGNS), self.take("real", "reals", "integer", "integers")
        alone = self.next.text in (*COMPARISONS, "+", "-", "*", "/", "^", "**")
        if not (sign or noun) or alone:  # then it is a variable of that name
            self.index = start
            return None
        self.take("number", "numbers")
        return lambda name: [
            *([Tree("integer", (name,))] if noun.startswith("integer") else []),
            *([compared(name, _SIGNS[sign], _ZERO)] if sign else []),
        ]

    def members(self, terms: list[Tree]) -> list[Tree]:
        if numbers := _SETS.get(self.next.text):
            self.index += 1
            least = Tree("number", text="1" if numbers == "ℕ" and self.other_reading("from 1") else "0")
            whole = [Tree("integer", (term,)) for term in terms if numbers != "ℝ"]
            return whole + [compared(term, ">=", least) for term in terms if numbers == "ℕ"]
        if self.take("{", "set"):
            values = [self.nested(self.sum)]
            while self.take(","):
                values.append(self.nested(self.sum))
            if not self.take("}"):
                self.expected("'}'")
            return [joined("or", [compared(term, "==", value) for value in values]) for term in terms]
        opening = self.take("(", "[") or self.expected("an interval such as (0, 1], or a set")
        low = self.end("-")
        if not self.take(","):
            self.expected("a comma between the ends")
        high = self.end("+")
        closing = self.take(")", "]") or self.expected("')' or ']'")
        signs = ["<" if opening == "(" else "<="] * bool(low) + ["<" if closing == ")" else "<="] * bool(high)
        return [Tree("chain", tuple(filter(None, (low, term, high))), " ".join(signs)) for term in terms if signs]

    def end(self, sign: str) -> Tree | None:
        """None for an infinite one."""
        start = self.index
        if (self.take(sign) or sign == "+") and self.take("∞"):
            return None
        self.index = start
        return self.nested(self.sum)
