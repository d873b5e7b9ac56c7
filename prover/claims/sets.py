"""Parse what follows "in": an interval, a set of numbers such as ℕ or ℝ₊, or a list of values."""

from pacproof.prover.claims.sums import SumParser
from pacproof.prover.claims.syntax import ONE, ZERO, Tree, compared, joined
from pacproof.prover.claims.tokens import POWERS

_SETS = {"ℝ": "ℝ", "R": "ℝ", "Reals": "ℝ", "ℤ": "ℤ", "Z": "ℤ", "Integers": "ℤ", "ℕ": "ℕ", "N": "ℕ"}
_MARKS = {
    **dict.fromkeys(("+", "++", "*", ">0"), (">", ZERO)),
    **dict.fromkeys(("0", ">=0"), (">=", ZERO)),
    ">=1": (">=", ONE),
}


class SetParser(SumParser):
    def declaration(self, kind: str, term: Tree) -> Tree:
        if kind == "real":
            self.context.reals.update(term.names)
        return Tree(kind, (term,))

    def members(self, terms: list[Tree]) -> list[Tree]:
        if numbers := _SETS.get(self.next.text):
            self.index += 1
            whole = [self.declaration("real" if numbers == "ℝ" else "integer", term) for term in terms]
            least = self.lower_end(numbers)
            return whole + [compared(term, *least) for term in terms if least]
        if self.take("{", "set"):
            return self.listed_values(terms)
        opening = self.take("(", "[", "]") or self.expected("an interval such as (0, 1], or a set")
        low = self.end("-")
        if low and opening == "[" and self.take("]"):  # [n] is 1 to n
            return self.whole_range(terms, ONE, low)
        if not self.take(","):
            self.expected("a comma between the ends")
        high = self.end("+")
        closing = self.take(")", "]", "[") or self.expected("')' or ']'")
        self.context.reals.update(term.text for term in terms if term.kind == "name")  # an interval is of reals
        signs = ["<=" if opening == "[" else "<"] * bool(low) + ["<=" if closing == "]" else "<"] * bool(high)
        return [
            Tree("chain", tuple(filter(None, (low, term, high))), " ".join(signs)) if signs else Tree("real", (term,))
            for term in terms
        ]

    def lower_end(self, numbers: str) -> tuple[str, Tree] | None:
        """What ℕ, or a mark such as that of ℝ₊ or ℤ_{≥0}, says."""
        if not self.take(*POWERS):
            return (">=", ONE if self.other_reading("from 1") else ZERO) if numbers == "ℕ" else None
        start, braced = self.index, self.take("{")
        while self.take("+", "*", ">", ">=", "0", "1") and braced:
            pass
        mark = "".join(token.text for token in self.tokens[start + bool(braced) : self.index])
        if mark not in _MARKS or (mark in ("*", "0") and numbers != "ℕ") or (braced and not self.take("}")):
            self.fail("write this set's condition out, as in x > 0", self.tokens[start])
        lowered = self.source.text[self.tokens[start - 1].column] in "_₊"
        may_have_zero = mark == "+" and (numbers == "ℝ" or (numbers == "ℤ" and lowered))
        return _MARKS[">=0" if may_have_zero and self.other_reading("with 0") else mark]

    def listed_values(self, terms: list[Tree]) -> list[Tree]:
        values = [self.nested(self.sum)]
        while self.take(","):
            if self.take("…"):
                steps = [int(each.text) - n for n, each in enumerate(values) if each.text.isdecimal()]
                if len(steps) < len(values) or len(set(steps)) > 1:
                    self.fail("only a run of whole numbers can be left out, as in {1, 2, …, n}")
                last = self.nested(self.sum) if self.take(",") else None
                return self.whole_range(terms, values[0], last) if self.take("}") else self.expected("'}'")
            values.append(self.nested(self.sum))
        if not self.take("}"):
            self.expected("'}'")
        return [joined("or", [compared(term, "==", value) for value in values]) for term in terms]

    def whole_range(self, terms: list[Tree], first: Tree, last: Tree | None) -> list[Tree]:
        ends = [compared(term, "<=", last) for term in terms] if last else []
        whole = [*terms, *([last] if last and last.kind == "name" else [])]
        return [*(Tree("integer", (each,)) for each in whole), *(compared(t, ">=", first) for t in terms), *ends]

    def end(self, sign: str) -> Tree | None:
        """None for an infinite one."""
        start = self.index
        if (self.take(sign) or sign == "+") and self.take("∞"):
            return None
        self.index = start
        return self.nested(self.sum)
