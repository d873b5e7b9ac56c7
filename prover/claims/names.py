"""What each word of a claim stands for, which depends on the claim's other words: is xy a variable, or x times y?"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache
from itertools import pairwise

from pacproof.prover.claims.functions import ALSO_VARIABLES, function_named
from pacproof.prover.claims.tokens import GREEK, POWERS, Token

# Whether to take the second of two natural readings. The argument tells one such place from another.
Choose = Callable[[object], bool]

# Names longer than this are words, and are not tried as products.
LONGEST_PRODUCT = 24
LONGEST_GUESS = 3  # letters, of which only some are known as variables
_GLUED = re.compile(r"(.*?)(ln|log|sqrt|exp|sinh?|cosh?|tanh?)(_[0-9]+)?([0-9]*)([^\W\d_]\w*)?")
# Words, and functions that are not known here. None is ever a factor.
NOT_VARIABLES = (
    *("all", "any", "are", "is", "an", "no", "iff", "nan", "zoo", "pi"),
    *("cot", "sec", "csc", "lg", "sgn", "sign"),
)
_ALWAYS = ("π", "pi")
_AROUND_A_SIDE = ("", "<", "<=", ">", ">=", "==", "!=", ",", "and", "in", "for", "given", "if", "all", "=>")


class Vocabulary:
    def __init__(self, assumptions: Sequence[Sequence[Token]], claim: Sequence[Token], declared: Set[str]) -> None:
        """`declared` are variables for certain: those named as integers, and SymPy's symbols."""
        texts = (*assumptions, claim)
        self.declared = declared
        self.words = declared | {each.text for tokens in texts for each in tokens if each.kind == "name"}
        self.defined = {
            each.text
            for tokens in (*assumptions, _conditions(claim))
            for place, each in enumerate(tokens)
            if tokens[place - 1].text in _AROUND_A_SIDE and tokens[(place + 1) % len(tokens)].text in _AROUND_A_SIDE
        }
        followed = [(each, after.text) for tokens in texts for each, after in pairwise(tokens) if each.kind == "name"]
        self.raised = {each.text for each, after in followed if after in (*POWERS, "!")}
        self.unraised = {each.text for each, after in followed if after not in POWERS}
        self.unapplied = {each.text for each, after in followed if after not in ("(", "[")}
        counts = Counter(each.text for each, _ in followed)
        self.applied = {name for name in counts.keys() - self.unapplied if counts[name] > 1}
        self.typeset = {each.text for each, _ in followed if each.typeset}
        self.has_e = any(
            each.text in ("e", "E") and tokens[place + 1].text not in POWERS
            for tokens in texts
            for place, each in enumerate(tokens)
        )

    def resolved(self, tokens: Sequence[Token], choose: Choose) -> list[Token]:
        """The tokens, with what was typed as one but stands for several taken apart."""
        resolved = []
        for place, token in enumerate(tokens):
            if tokens[place - 1].text in self.applied:  # a space does not make products of H (p + q) and H (2p)
                token = token._replace(spaced=False)
            pieces = [token.text]
            if token.kind == "gap":
                pieces = [] if choose(token) else pieces
            elif token.kind == "number" and self._may_hold_e(token.text) and choose(token.text):
                pieces = re.split(r"([eE])([-+])", token.text)
            elif token.kind == "name":
                pieces = self._pieces(token.text, tokens[place + 1], choose)
            if pieces == [token.text]:
                resolved.append(token)
            else:
                resolved += (
                    token._replace(kind=_kind(text), text=text, spaced=token.spaced and not n)
                    for n, text in enumerate(pieces)
                )
        return resolved

    def _may_hold_e(self, number: str) -> bool:
        """2e+1 may be twice e, plus 1. Nobody writes 1e for e."""
        found = re.fullmatch(r"([\d.]+)[eE]([-+])([1-9]\d*)", number)
        if not found or found[1] == "1":
            return False
        return self.has_e or (found[1].isdigit() and (found[3] == "1" or (found[2] == "+" and len(found[3]) == 1)))

    def _pieces(self, name: str, after: Token, choose: Choose) -> list[str]:
        if name in self.declared or name in NOT_VARIABLES or function_named(name) or len(name) > LONGEST_PRODUCT:
            return [name]
        if name in ALSO_VARIABLES and after.text in ("(", "["):
            return [name]
        if (stem := re.match(r"[a-zA-Z]*", name)) and stem[0] in GREEK:
            spelled = GREEK[stem[0]] + name[stem.end() :]
            return [spelled if spelled in self.words else name]
        if stem and function_named(stem[0]):  # max_i is never m times a times x_i
            return self._with_function(name, after.text == "(", choose) or [name]
        if pieces := self._product(name, ("e",) * (after.text in POWERS)):
            doubtful = name in self.defined or len(set(pieces)) < len(pieces)  # nobody writes rr for a square
            return [name] if doubtful and choose(name) else pieces
        if pieces := self._with_function(name, after.text == "(", choose):
            return pieces
        pieces = self._guessed(name)
        return pieces if pieces and not choose(name) else [name]

    def _guessed(self, name: str) -> list[str]:
        """The factors of a name that may as well be a product: ax beside x, or n2 in n2^n."""
        if numbered := re.fullmatch(r"(\D+)([2-9]|[1-9][0-9]+)", name):
            factors = [] if name in self.unraised else self._factors(numbered[1])
            return factors and [*factors, numbered[2]]
        if not (run := re.fullmatch(r"([^\W\d_]{2,})(_.*|'*)", name)):
            return []
        letters = [*run[1][:-1], run[1][-1] + run[2]]
        if name.isupper() and name in self.defined:  # such as SX > 0, where S is no variable
            return []
        if name in self.typeset and (run[1].islower() or name in self.raised):
            return letters
        mixed = len({letter.isascii() for letter in run[1]}) > 1
        suspect = mixed or any(each in self.words for each in letters)
        if len(letters) > LONGEST_GUESS and not mixed:
            last = [word for word in self.words if len(word) > 1 and name[1:] == word]
            return [name[0], *last] if last and name in self.raised else []
        if name in self.defined or not (name.isalpha() and name.islower()):
            # Only a power tells the two apart: it takes the last letter of a product, and all of a name.
            return letters if suspect and name in self.raised else []
        return letters if suspect or (len(name) == 2 and name in self.raised) else []

    def _with_function(self, name: str, bracketed: bool, choose: Choose) -> list[str]:
        """Such as nlogn, ln2x or xsqrt(...)."""
        if not (glued := _GLUED.fullmatch(name)):
            return []
        left, function, base, digits, argument = glued.groups("")
        outside, inside = self._factors(left), self._factors(argument) if argument else []
        known_enough = (outside or len(left) <= 1) and (inside or len(argument) <= 1)
        if not known_enough or bracketed == bool(digits or argument) or not (left or argument or digits):
            return []
        wordlike = function[:3] in ("sin", "cos", "tan") and argument not in ("", "x", "y", "θ")  # such as cost
        if wordlike and not inside:
            return []
        if function == "log" and digits in ("2", "10") and argument and not choose((name, "base")):
            base, digits = f"_{digits}", ""
        applied = [*(outside or left), function + base, *filter(None, [digits]), *(inside or argument)]
        usual = name not in self.defined and not wordlike and (inside or not argument)
        return applied if usual or not choose(name) else [name]

    def _factors(self, name: str) -> list[str]:
        return self._product(name, ()) or [name] * (name in self.words)

    def _product(self, name: str, more: Sequence[str]) -> list[str]:
        """The most other variables that spell the name, if any do."""
        known = {word for word in (*self.words, *_ALWAYS, *more) if word != name and not function_named(word)}

        @cache
        def split(start: int) -> tuple[str, ...] | None:
            return max(ways(start), key=len, default=None) if start < len(name) else ()

        def ways(start: int) -> Iterator[tuple[str, ...]]:
            for end in range(start + 1, len(name) + 1):
                if name[start:end] in known and (rest := split(end)) is not None:
                    yield (name[start:end], *rest)

        return list(split(0) or ())


def _conditions(claim: Sequence[Token]) -> Sequence[Token]:
    """Roughly: all of a claim that has any."""
    return claim if any(token.text in ("for", "given", "if", "=>") for token in claim) else ()


def _kind(text: str) -> str:
    return "symbol" if text in ("+", "-") else "number" if text[0] in "0123456789." else "name"
