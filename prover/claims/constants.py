"""Whether e, E and Pi are the constants or variables, which depends on what the conditions say of them."""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import pairwise

from pacproof.errors import InputError
from pacproof.prover.claims.names import Choose
from pacproof.prover.claims.syntax import Tree

CONSTANTS = {"E": "E", "pi": "pi", "π": "pi"}
_USUALLY = {"e": "E", "Pi": "pi", "PI": "pi"}


def constants_in(conditions: Sequence[Tree], claim: Tree | None, declared: Set[str], choose: Choose) -> dict[str, str]:
    """The trees were read with only `CONSTANTS` as constants."""
    variables = {*declared, *(name for each in conditions for name in _bounded(each))}
    return CONSTANTS | {
        name: value
        for name, value in _USUALLY.items()
        if name not in variables and (not _may_be_variable(name, conditions, claim) or choose(name))
    }


def refuse_bounded_constants(conditions: Sequence[Tree]) -> None:
    """Whoever assumes E > 0 means a variable, and a proof about 2.718... would mislead them."""
    declared = (each.parts for each in conditions if each.kind in ("integer", "real"))
    for sides in (*declared, *(sides for each in conditions for sides in _links(each))):
        if not any(each.names for each in sides):
            _refuse_constants(sides)


def refuse_defined_constants(conditions: Sequence[Tree], claim: Tree | None) -> None:
    """So does whoever assumes E = a - b, or assumes E <= b for a claim about E alone."""
    _refuse_constants(each.parts[0] for each in conditions if (each.kind, each.text) == ("chain", "=="))
    if claim and not claim.names:
        about = set(claim.walk())
        _refuse_constants(side for each in conditions for sides in _links(each) for side in sides if side in about)


def refuse_imaginary_unit(conditions: Sequence[Tree], claim: Tree | None, declared: Set[str]) -> None:
    """In e^(iπ) or exp(ix), an i of which nothing else is said is no real variable."""
    if not claim or "i" in {*declared, *claim.indices, *(name for each in conditions for name in each.names)}:
        return
    for part in claim.walk():
        of_e = part.kind == "^" and part.parts[0].kind == "constant"
        exponent = part.parts[-1].walk() if of_e or (part.kind, part.text) == ("call", "exp") else ()
        if any(each.kind == "*" and "i" in each.names for each in exponent):
            raise InputError(
                "i may be the imaginary unit here, and claims are about real numbers: "
                "if it is a variable, assume 'i real' or 'i integer'"
            )


def _refuse_constants(sides: Iterable[Tree]) -> None:
    if side := next((each for each in sides if each.kind == "constant"), None):
        raise InputError(f"an assumption bounds {side.text}, which is a constant: give the variable another name")


def _bounded(condition: Tree) -> Iterator[str]:
    """The names that it compares with numbers, or declares."""
    for left, right in _links(condition):
        yield from names if len(names := left.names | right.names) == 1 else ()
    yield from condition.names if condition.kind in ("integer", "real") else ()


def _may_be_variable(name: str, conditions: Sequence[Tree], claim: Tree | None) -> bool:
    """Whether a condition constrains it, and something else uses it. Not so in "log x >= 1 for x >= e"."""
    trees = [*conditions, *filter(None, [claim])]
    if name == "e" and set("abcde") <= {each for tree in trees for each in tree.names}:
        return True
    constraining = [each for each in conditions if _stands_alone(name, each)]
    used = claim is None or _stands_alone(name, claim, in_logs=True)
    if len(constraining) + used < 2:
        return False
    logarithmic = name != "e" or any(_is_log_or_exp(part) for tree in trees for part in tree.walk())
    subjects = claim.names - {name} if claim else set()
    return not (logarithmic and all(_only_limits(name, each, subjects) for each in constraining))


def _stands_alone(name: str, tree: Tree, *, in_logs: bool = False) -> bool:
    """Anywhere but in e^x or, unless `in_logs`, a product under a logarithm: those are the constant's own places."""
    if tree.kind == "^" and tree.parts[1].names and tree.parts[0].text == name:
        return _stands_alone(name, tree.parts[1], in_logs=in_logs)
    if tree.kind == "call" and tree.text.startswith("log") and tree.parts[0].kind != "+" and not in_logs:
        return False
    return (tree.kind, tree.text) == ("name", name) or any(_stands_alone(name, p, in_logs=in_logs) for p in tree.parts)


def _only_limits(name: str, condition: Tree, subjects: Set[str]) -> bool:
    """As in x >= e or 1/e <= x <= 1, where the condition is about a variable of the claim."""
    if condition.kind != "chain" or any(part.text == "abs" and name in part.names for part in condition.walk()):
        return False
    subject = condition.parts[len(condition.parts) > 2]
    return name not in subject.names and not subject.names.isdisjoint(subjects)


def _is_log_or_exp(tree: Tree) -> bool:
    if tree.kind == "^":
        return bool(tree.parts[1].names)
    return tree.kind == "call" and tree.text.startswith(("log", "exp", "factorial", "binomial", "lambertw"))


def _links(tree: Tree) -> Iterator[tuple[Tree, Tree]]:
    return (pair for part in tree.walk() if part.kind == "chain" for pair in pairwise(part.parts))
