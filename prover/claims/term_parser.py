"""Parse a term as people type it. Text is never evaluated, and where it has two natural readings, both are offered."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

from pacproof.prover.claims.cursor import Context, Cursor
from pacproof.prover.claims.functions import ALSO_VARIABLES, FUNCTIONS, function_named
from pacproof.prover.claims.names import NOT_VARIABLES
from pacproof.prover.claims.powers import TOO_LARGE, is_absurd
from pacproof.prover.claims.syntax import ONE, SUMS, Tree, joined
from pacproof.prover.claims.tokens import GREEK, POWERS, PREFIXES, Source, Token

MAX_DIGITS = 2000  # of a number as typed, and of its exponent's value

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
TYPE_WORDS = ("real", "reals", "integer", "integers", "is", "are", "be", "positive", "negative", "nonnegative")
_ARTICLES = {"a": ("real", "positive", "negative", "nonnegative"), "an": ("integer",)}
BRACKETS = {"(": ")", "[": "]", "{": "}", "set": "}", "|": "|", "⌈": "⌉", "⌊": "⌋"}
_BRACKET_FUNCTIONS = {"|": "abs", "⌈": "ceil", "⌊": "floor"}
_USUAL_FUNCTIONS = ("E", "P", "Pr", "Γ", "Φ", "ζ", "Gamma", "Phi")
_OF_AN_ANGLE = ("sin", "cos", "tan")
_USUAL_RATES = ("2/3", "3/4", "3/2")  # as in a regret of T^2/3


class _Factor(NamedTuple):
    tree: Tree
    product: Tree  # of the factors up to this one
    end: int  # the place of the token after it


class TermParser(Cursor, ABC):
    def __init__(self, source: Source, tokens: Sequence[Token], context: Context) -> None:
        super().__init__(source, tokens, context)
        self.in_bars = False
        self.linear: set[int] = set()  # the places of factors that are only multiplied by the rest

    def opens_statement(self) -> bool:
        """Whether a bracket opens here with a comparison inside it. One that is never closed is a term's."""
        depth, braces, compares = 0, 0, False
        for token in self.tokens[self.index :] if self.next.text == "(" else ():
            depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
            braces += (token.text in ("{", "set")) - (token.text == "}")  # the limits of a sum are in them
            compares |= not braces and token.text in (*COMPARISONS, "in", "integer")
            if depth <= 0:
                return compares
        return False

    def sum(self) -> Tree:
        parts = [self.product()]
        while sign := self.take("+", "-"):
            parts.append(self.product() if sign == "+" else Tree("-", (self.product(),)))
        return joined("+", parts)

    def product(self) -> Tree:
        return self.factors(linear=True)[-1].product

    def factors(self, *, linear: bool) -> list[_Factor]:
        """With `linear`, a factor that does not vary may move out of a sum among them, and change nothing."""

        def multiplier(read: Callable[[], Tree]) -> Tree:
            if linear:
                self.linear.add(self.index + (self.next.text in ("+", "-")))
            return read()

        parts, depth = [multiplier(self.signed)], self.depth
        found = [_Factor(parts[0], parts[0], self.index)]
        while (sign := self.take("*", "/", "//")) or self.factor_follows():
            if sign in ("/", "//"):
                factor = Tree("/", (self.reaching(self.signed(), "divisor"),))
            else:
                factor = multiplier(self.signed if sign else self.power)
            parts.append(factor)
            if sign == "//":
                parts = [Tree("call", (Tree("*", tuple(parts)),), "floor")]
                self.deeper()
            found.append(_Factor(factor, joined("*", parts), self.index))
        self.depth = depth
        return found

    def factor_follows(self) -> bool:
        """Whether a factor comes next, with no sign before it."""
        token, before = self.next, self.tokens[self.index - 1]
        if token.text == "|":
            return not self.in_bars
        if before.text == "|" and not function_named(token.text):
            return False  # or |2|x| - 1| would be a product
        if token.spaced and (self.is_word(before) or self.is_word(token)):
            return False  # or the words of "for fixed x" would multiply
        if token.kind == "name":
            return token.text not in TYPE_WORDS and not self.article_follows() and not token.text.startswith("_")
        if token.kind == "number":  # as in n 2^n
            return before.kind == "name" and self.tokens[self.index + 1].text in POWERS
        if token.text == "(":
            return not self.opens_statement()
        latex = ("{", "[", "set") if self.source.is_latex else ()
        return token.text in ("⌈", "⌊", *PREFIXES, *latex)

    def article_follows(self) -> bool:
        return self.next.text in _ARTICLES and self.tokens[self.index + 1].text in _ARTICLES[self.next.text]

    def is_word(self, token: Token) -> bool:
        return self.has_long_name(token) and token.text not in self.context.variables

    def has_long_name(self, token: Token) -> bool:
        stem = re.split(r"[_'\d\u0300-\u036f]", token.text)[0]
        return token.kind == "name" and len(stem) > 1 and not (stem in GREEK or function_named(stem))

    def reaching(self, operand: Tree, what: str, *, usually: bool = False) -> Tree:
        """The operand alone or, as in 1/2x, with the factors that follow it."""
        if not self.factor_follows() or not (usually or self.other_reading(what)):
            return operand
        factors = [operand, self.nested(self.power)]
        while self.factor_follows() and not self.function_follows():
            factors.append(self.nested(self.power))
        return Tree("*", tuple(factors))

    def function_follows(self) -> bool:
        return self.next.kind == "name" and bool(function_named(self.next.text.partition("_")[0]))

    def signed(self) -> Tree:
        if sign := self.take("+", "-"):
            return self.nested(self.signed) if sign == "+" else Tree("-", (self.nested(self.signed),))
        return self.power()

    def power(self) -> Tree:
        return self.raised(self.primary())

    def raised(self, base: Tree) -> Tree:
        if self.take("!"):
            base = Tree("call", (base,), "factorial")
        token = self.next
        if token.text not in POWERS:
            return base
        start, exponent = self.index, self.exponent(base)
        inverse = [each.text for each in self.tokens[start : start + 4]] == ["^", "-", "1", "("]
        if base.kind == "name" and (inverse or self.lone_argument_follows()):
            self.fail(f"{base.text} is not a function that is known here; a product is written with *", token)
        if is_absurd(base, exponent):
            self.fail(TOO_LARGE, token)
        return Tree("^", (base, exponent))

    def exponent(self, base: Tree) -> Tree:
        sign = self.take(*POWERS)
        if sign == "raised":
            return self.nested(self.primary)
        ahead = [token.text for token in self.tokens[self.index : self.index + 5]]
        if ahead[:2] + ahead[3:] == ["{", "(", ")", "}"] and base.kind == "name":
            self.fail("this may be an index or a power: write x_t for the one, and x^t for the other")
        if sign == "^" and self.next.text in ("+", "-"):
            after = self.tokens[self.index + 1]
            if self.next.text == "+" or after.spaced or after.text in ("+", "-"):
                self.fail("this may be a positive or negative part: write max(x, 0), or put the exponent in brackets")
        start, exponent = self.index, self.nested(self.signed)
        # As in x^1/2, e^-x/2 and e^x^2/2, where the brackets round the whole exponent may have been left out.
        hasty = sign == "^" and (exponent.kind in ("-", "^") or exponent == ONE) and not self.is_one_group(start)
        if self.tokens[self.index - 1].text in (")", "}", "]") and not hasty:
            return exponent
        # As in a polynomial: x^2(1 - x) and x^2y^2, but not 2^2n or x^2n.
        monomial = base.kind not in ("number", "constant") and base.text != "e" and exponent.kind == "number"
        ends = self.source.is_latex or self.next.kind != "name" or self.function_follows()
        if not self.next.spaced and not (monomial and (ends or self.tokens[self.index + 1].text in POWERS)):
            exponent = self.reaching(exponent, "exponent")
        rate = base.text in ("T", "n") and "".join(ahead[:3]) in _USUAL_RATES
        hasty |= sign == "^" and (exponent.kind == "*" or rate)
        if hasty and self.next.text == "/" and not self.next.spaced and self.other_reading("fraction"):
            self.index += 1
            divisor = self.nested(self.power)
            return Tree("*", (exponent, Tree("/", (self.reaching(divisor, "divisor", usually=not self.next.spaced),))))
        return exponent

    def is_one_group(self, start: int) -> bool:
        """Whether one pair of brackets holds all that was read from `start` on."""
        steps = ((t.text in ("(", "[", "{")) - (t.text in (")", "]", "}")) for t in self.tokens[start : self.index])
        *inside, _ = accumulate(steps)
        return bool(inside) and all(inside)

    def primary(self) -> Tree:
        token, start = self.next, self.index
        if opening := self.take(*BRACKETS):
            outer, self.in_bars = self.in_bars, opening == "|"
            inner = self.nested(self.sum)
            if self.take("choose"):
                inner = Tree("call", (inner, self.nested(self.sum)), "binomial")
            elif opening == "{" and self.take("over"):
                inner = Tree("*", (inner, Tree("/", (self.nested(self.sum),))))
            if not self.take(BRACKETS[opening]):
                self.expected(f"{BRACKETS[opening]!r} to close the bracket of column {token.column + 1}")
            self.in_bars = outer
            plain = opening == "{" and not self.source.is_latex and self.tokens[start - 1].text not in (*POWERS, "√")
            doubtful = plain or opening in ("[", "set")
            if doubtful and inner.kind != "+" and not self.has_brackets(start):  # they group nothing
                if opening != "[":
                    self.fail("braces may mean the fractional part: write x - floor(x), or round brackets", token)
                opening = "⌊" if self.tokens[start - 1].text != "root" and self.other_reading("floor") else opening
            return Tree("call", (inner,), _BRACKET_FUNCTIONS[opening]) if opening in _BRACKET_FUNCTIONS else inner
        if self.take("√"):
            return Tree("call", (self.nested(self.radicand),), "sqrt")
        if command := self.take("frac", "binom", "root"):
            return self.nested(lambda: self.command(command))
        if sign := self.take("∑", "∏"):
            return self.nested(lambda: self.typeset_sum(token, "sum" if sign == "∑" else "prod"))
        if token.text == "∞" or token.text.lower() in ("nan", "zoo"):
            self.fail("this is not a real number: leave out a bound that is infinite")
        if token.kind not in ("number", "name"):
            self.expected("a number, a name or '('")
        self.index += 1
        return self.number(token) if token.kind == "number" else self.named(token)

    @abstractmethod
    def typeset_sum(self, token: Token, kind: str) -> Tree: ...

    @abstractmethod
    def called_sum(self, token: Token, kind: str) -> Tree: ...

    def has_brackets(self, start: int) -> bool:
        return any(token.text == "(" for token in self.tokens[start : self.index])

    def radicand(self) -> Tree:
        bracketed, inner = self.next.text in BRACKETS, self.primary()
        if bracketed:
            return self.raised(inner) if self.next.text == "!" and self.other_reading("power") else inner
        if inner == ONE:
            self.fail("the root of 1 alone is hardly meant: put the argument in brackets")
        if self.next.text in ("!", *POWERS) and self.other_reading("power"):
            inner = self.raised(inner)
        return inner if self.next.spaced else self.reaching(inner, "root")

    def command(self, name: str) -> Tree:
        degree = self.primary() if name == "root" and self.next.text == "[" else None
        first = self.argument()
        if name == "root":
            return (
                Tree("^", (first, Tree("*", (ONE, Tree("/", (degree,)))))) if degree else Tree("call", (first,), "sqrt")
            )
        second = self.argument()
        return (
            Tree("call", (first, second), "binomial") if name == "binom" else Tree("*", (first, Tree("/", (second,))))
        )

    def argument(self) -> Tree:
        """As TeX reads it: a group or one character, so that \\frac12 is a half."""
        token = self.next
        if token.kind == "number" and token.text.isdecimal() and len(token.text) > 1:
            self.tokens[self.index] = token._replace(text=token.text[1:], column=token.column + 1)
            return Tree("number", text=token.text[0])
        return self.primary()

    def number(self, token: Token) -> Tree:
        text = token.text.replace("_", "")
        if len(text) > MAX_DIGITS or abs(int(text.lower().partition("e")[2] or 0)) > MAX_DIGITS:
            self.fail(f"this number has more than {MAX_DIGITS:,} digits: write it as a power", token)
        if re.match(r"\d,0\d", self.source.text[max(0, token.column - 2) :]) and token.text.startswith("0"):
            self.fail("a comma inside a number: write 1000 or 1_000, and a point before decimals", token)
        ahead = [each.text for each in self.tokens[self.index : self.index + 7]]
        if (
            re.match(r"frac (\{ \d+ \} \{ \d+ \}|\d\d)", " ".join(ahead))
            and self.tokens[self.index - 2].text not in POWERS
        ):
            self.fail("this could be a sum or a product: write + or \\cdot")
        return Tree("number", text=text)

    def named(self, token: Token) -> Tree:
        name, (stem, _, base) = token.text, token.text.partition("_")
        shared = name not in self.context.variables and self.next.text in ("(", "[") and ALSO_VARIABLES.get(name)
        if shared in SUMS:
            return self.nested(lambda: self.called_sum(token, str(shared)))
        if function := function_named(name) or shared:
            return self.nested(lambda: self.application(token, function, None))
        if function_named(stem) == "log" and re.fullmatch(r"\d+|\w", base) and self.operand_follows():
            own = Tree("number", text=base) if base.isdecimal() else self.variable(base)
            return self.nested(lambda: self.application(token, "log", own))
        known = name in self.context.variables or self.context.constants.get(name) == "pi"
        bracket, after = self.next, self.tokens[min(self.index + 1, len(self.tokens) - 1)]
        signed = name.endswith("_") and bracket.text in ("+", "-") and not bracket.spaced
        if signed or (base in ("{+}", "{-}") and stem in self.context.variables):
            self.fail("this may be a positive or negative part: write max(x, 0), or another name", token)
        grouped = bracket.text == "{" and after.text == "("  # as SymPy prints f{(x)}
        opens = bracket.text in ("(", "[", "set") and (token.typeset or not bracket.spaced)
        applied = opens and not self.opens_statement() and (not known or name in _USUAL_FUNCTIONS)
        indexed = base and function_named(stem) and (token.typeset or not base[1:].isalpha())  # unlike max_iter
        unknown = (name in NOT_VARIABLES and name != "pi") or indexed
        if applied or grouped or self.lone_argument_follows() or (unknown and self.operand_follows()):
            self.fail(
                f"{name} is not a function that is known here ({', '.join(FUNCTIONS)}); a product is {name}*(...)",
                token,
            )
        return self.variable(name)

    def lone_argument_follows(self) -> bool:
        """Nobody writes a(n) for a product."""
        bracket, inside, closing = (*self.tokens[self.index : self.index + 3], *[self.tokens[-1]] * 2)[:3]
        return bracket.text in ("(", "[") and inside.kind != "symbol" and closing.text in (")", "]")

    def variable(self, name: str) -> Tree:
        constant = self.context.constants.get(name)
        return Tree("constant", text=constant) if constant else Tree("name", text=name)

    def operand_follows(self) -> bool:
        return self.next.kind in ("number", "name") or self.next.text in (*BRACKETS, *PREFIXES, *POWERS)

    def application(self, token: Token, name: str, base: Tree | None) -> Tree:
        if not self.operand_follows():
            self.fail(f"{token.text} is a function: put its argument in brackets, as in {name}(x)", token)
        power = None
        if self.take(*POWERS):  # log^2 x
            start, power = self.index, self.argument() if self.source.is_latex else self.bare_exponent()
            if power.kind != "number" or any(each.text in ("(", "[") for each in self.tokens[start : self.index]):
                self.fail(f"this power may be an inverse or an iterate: write {name}(x)^k for a power", token)
        bracket, arguments = self.next, self.arguments(token)
        if len(arguments) == 1 and (bracket.text == "(" or (self.source.is_latex and bracket.text in BRACKETS)):
            arguments = [self.beyond_bracket(name, arguments[0], bracket)]
        if token.text == "Log" and len(arguments) == 2 and self.tokens[self.index - 1].text == "]":
            arguments.reverse()  # Mathematica gives the base first
        arguments += [base] if base else []
        _, fewest, most = FUNCTIONS[name]
        if not fewest <= len(arguments) <= (most := 1 if token.text.lower() == "ln" else most):
            count = fewest if fewest == most else f"{fewest} to {most}"
            self.fail(f"{token.text} takes {count} argument{'s' * (most > 1)}, not {len(arguments)}", token)
        if name == "pow" and is_absurd(*arguments):
            self.fail(TOO_LARGE, token)
        applied = Tree("^", tuple(arguments)) if name == "pow" else Tree("call", tuple(arguments), name)
        return Tree("^", (applied, power)) if power else applied

    def beyond_bracket(self, function: str, argument: Tree, bracket: Token) -> Tree:
        """Logarithms and functions of an angle need no brackets, so these may hold only the start of the argument.

        That is so in ln(1 + 1/n)^n and sin(n + 1)θ. Brackets that show round one name can only be the function's.
        """
        unseen = bracket.text == "{"
        if self.next.text == "!" and function.startswith(("log", "sqrt")) and self.other_reading("factorial"):
            return self.raised(argument)
        if self.next.text == "/" and unseen and function.startswith(("log", *_OF_AN_ANGLE)):
            return self.bare_argument(argument)
        if not (argument.parts or unseen) or bracket.text in _BRACKET_FUNCTIONS:
            return argument
        if function.startswith("log"):
            power = self.next.text in POWERS and self.next.text != "**"
            by_name = power and not self.tokens[self.index + 1 + (self.next.text == "raised")].text.isdecimal()
            typeset = (self.source.is_latex or bracket.spaced) and self.next.text in (*POWERS, *["("] * (not unseen))
            if (by_name or typeset) and self.other_reading("log"):
                return self.reaching(self.raised(argument), "log", usually=self.next.text == "(")
        angle = function.startswith(_OF_AN_ANGLE)
        if angle and unseen and self.next.text in POWERS and self.other_reading("angle"):  # it is set as sin x²
            return self.bare_argument(self.raised(argument))
        if angle and self.factor_follows() and not self.function_follows() and self.other_reading("angle"):
            return self.bare_argument(self.reaching(argument, "angle", usually=True))
        return argument

    def bare_exponent(self) -> Tree:
        return self.signed() if self.next.text == "-" else self.primary()

    def arguments(self, function: Token) -> list[Tree]:
        if not (opening := self.take("(", "[", "{", "set")):
            return [self.bare_argument(self.power())]
        outer, self.in_bars = self.in_bars, False
        arguments = [self.sum()]
        while self.take(","):
            arguments.append(self.sum())
        if not self.take(BRACKETS[opening]):
            self.expected(f"{BRACKETS[opening]!r} to close {function.text}")
        self.in_bars = outer
        return arguments

    def bare_argument(self, argument: Tree) -> Tree:
        """log 2x is log(2x), log x log y is a product of two, and log n/δ may be either."""
        if argument == ONE and self.next.text in ("+", "-"):
            self.fail("a function of 1 alone is hardly meant: put the argument in brackets")
        if not self.function_follows():
            argument = self.reaching(argument, "argument", usually=self.next.kind == "name" and not self.next.spaced)
        if self.next.text == "/" and (
            argument == ONE or (self.may_divide(argument) and self.other_reading("quotient"))
        ):
            self.index += 1
            return Tree("*", (argument, Tree("/", (self.reaching(self.power(), "divisor"),))))
        return argument

    def may_divide(self, argument: Tree) -> bool:
        """Whether what follows the slash may belong to the argument. Not so in log x / x, or in log n / log 2."""
        divisor, after = (*self.tokens[self.index + 1 : self.index + 3], self.tokens[-1])[:2]
        is_itself = (argument.kind, argument.text) == ("name", divisor.text) and after.text not in POWERS
        return not (is_itself or (self.next.spaced and function_named(divisor.text.partition("_")[0])))
