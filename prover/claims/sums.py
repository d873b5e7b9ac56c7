"""Parse a sum or a product over an index, typeset or written as a call."""

from collections.abc import Callable

from pacproof.prover.claims.syntax import ONE, Tree
from pacproof.prover.claims.term_parser import BRACKETS, COMPARISONS, TermParser
from pacproof.prover.claims.tokens import POWERS, Token


class SumParser(TermParser):
    def typeset_sum(self, token: Token, kind: str) -> Tree:
        """Over i = a up to a raised b, over a <= i <= b, or over i >= a."""
        linear = kind == "sum" and self.index - 1 in self.linear
        opening = self.take("{", "(") or self.expected("limits, as in \\sum_{i=1}^{n}")
        sides, signs = [self.sum()], []
        while sign := self.take(*COMPARISONS):
            signs.append(sign)
            sides.append(self.sum())
        if not self.take(BRACKETS[opening]):
            self.expected(repr(BRACKETS[opening]))
        if signs == ["=="] and self.take(*POWERS):
            if self.take("{"):
                sides += self.upper_limit(self.sum)
                self.close("}")
            else:
                sides += self.upper_limit(self.bare_limit)
        elif signs == ["<=", "<="]:
            sides[:2] = sides[1::-1]
        elif signs != [">="]:
            self.fail("give both limits, as in \\sum_{i=1}^{n}", token)
        return self.summed(token, kind, self.body(sides[0].text, linear=linear), *sides)

    def bare_limit(self) -> Tree:
        """TeX takes one sign for the limit in ^n-1 and ^2n, but people mean more."""
        limit = self.primary()
        runs_on = self.next.text in ("+", "-", "*", "/", *POWERS) or (limit.kind, self.next.kind) == ("number", "name")
        if runs_on and not self.next.spaced and not self.function_follows():
            self.fail("this may belong to the upper limit: put the limit in braces, as in ^{n-1}")
        return limit

    def body(self, index: str, *, linear: bool) -> Tree:
        """The product that follows a sum or product sign. Its last factors may lie outside, if they lack the index."""
        tokens = list(self.tokens)  # reading \frac12 changes them
        factors = self.factors(linear=linear)
        if factors[-1].product == ONE and self.next.text in ("+", "-") and not linear:
            self.fail("a product of 1 alone is hardly meant: put its body in brackets")
        last = max((n for n, factor in enumerate(factors) if index in factor.tree.names), default=0)
        if linear and all(tokens[factor.end].text != "//" for factor in factors[last:]):
            return factors[-1].product
        for factor in factors[last:-1]:
            if self.context.choose((self.source, factor.end, "end of body", index)):
                self.index, self.tokens[factor.end :] = factor.end, tokens[factor.end :]
                return factor.product
        return factors[-1].product

    def called_sum(self, token: Token, kind: str) -> Tree:
        """sum(body, i, a, b). SymPy and Mathematica put the last three in brackets of their own."""
        outer, self.in_bars = self.in_bars, False
        opening, parts = self.take("(", "["), [self.sum()]
        self.close(",")
        inner = self.take("(", "{")
        for _ in range(2):
            parts.append(self.sum())
            self.close(",")
        parts += self.upper_limit(self.sum)
        for bracket in filter(None, (inner, opening)):
            self.close(BRACKETS[bracket])
        self.in_bars = outer
        return self.summed(token, kind, *parts)

    def close(self, text: str) -> None:
        if not self.take(text):
            self.expected(f"{text!r}, as in sum(1/i, i, 1, n)")

    def upper_limit(self, finite: Callable[[], Tree]) -> list[Tree]:
        if self.next.text == "+" and self.tokens[self.index + 1].text == "∞":
            self.index += 1
        return [] if self.take("∞") else [finite()]

    def summed(self, token: Token, kind: str, body: Tree, index: Tree, *limits: Tree) -> Tree:
        if index.kind != "name":
            self.fail("the index must be a name, and not that of a constant", token)
        if any(index.text in part.indices for part in (body, *limits)):
            self.fail(f"two sums, one within the other, have the index {index.text}: rename one", token)
        may_be_p_i = index.text == "i" and "i" not in body.names and any(each.text == "pi" for each in body.walk())
        for name in sorted(body.names - {index.text}) + ["pi"] * may_be_p_i:
            glued = name.endswith(index.text) and (len(name) == len(index.text) + 1 or index.text not in body.names)
            if glued or index.text in name.partition("_")[2]:
                self.fail(
                    f"{name} seems to vary with {index.text}: a claim has no sequences, but a proof file has", token
                )
        return Tree(kind, (body, index, *limits))
