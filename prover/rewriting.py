"""Rewrite a proof file's syntax, so that each operator, test and call in it goes through `as_written`."""

import ast
import re
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from types import CodeType
from typing import Any

HOOKS = "__pacproof__"  # the global under which a rewritten file finds `as_written`
# A decimal with a larger exponent is left a float, and so is refused in a term.
MAX_EXPONENT = 4000

_ARITHMETIC = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod",
    ast.Pow: "pow", ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.RShift: "rshift", ast.LShift: "lshift",
}  # fmt: skip
_COMPARISONS = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne"}
_ASSUMPTION = re.compile(r"is_(extended_)?(non)?(positive|negative|zero|integer|even|odd|rational|prime)")
# Text in an f-string is no statement, and the others are not ordinary expressions.
_LEFT_ALONE = (ast.JoinedStr, ast.pattern, ast.arg)


def rewritten(source: str, path: str) -> CodeType:
    tree = _Rewriter(source, path).visit(ast.parse(source, path))
    code: CodeType = compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)
    return code


def writes_a_result(call: ast.Call) -> bool:
    return getattr(call.func, "id", getattr(call.func, "attr", "")) in ("Lemma", "conclude")


def _hook(name: str, place: Any, *args: Any) -> ast.expr:
    function = ast.Attribute(ast.Name(HOOKS, ast.Load()), name, ast.Load())
    values = [arg if isinstance(arg, ast.expr) else ast.Constant(arg) for arg in args]
    return ast.copy_location(ast.Call(function, values, []), place)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, source: str, path: str) -> None:
        self.lines, self.path = source.encode().splitlines(), path

    def visit(self, node: Any) -> Any:
        if isinstance(node, _LEFT_ALONE) or _is_compiled(node):
            return node
        annotations = {name: getattr(node, name) for name in ("annotation", "returns") if hasattr(node, name)}
        vars(node).update(dict.fromkeys(annotations))
        exponent = isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor) and self._is_small(node.right)
        self.generic_visit(node)
        vars(node).update(annotations)
        match node:
            case ast.Constant(value=float()):
                return self._decimal(node)
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _ARITHMETIC:
                return _hook("operate", node, "caret" if exponent else _ARITHMETIC[type(operator)], left, right)
            case ast.AugAssign(op=operator) if type(operator) in _ARITHMETIC:
                return self._assignment(node)
            case ast.Compare():
                return self._comparison(node)
            case ast.Call():
                writes = writes_a_result(node)
                node.func = _hook("callee", node, node.func)
                if writes:
                    node.func = _hook("ran", node, (self.path, node.lineno, node.col_offset), node.func)
            case ast.Attribute(ctx=ast.Load()) if _ASSUMPTION.fullmatch(node.attr):
                return _hook("asked", node, node.value, node.attr)
            case ast.If() | ast.While() | ast.IfExp() | ast.Assert():
                node.test = _hook("truth", node.test, node.test)
            case ast.UnaryOp(op=ast.Not()):
                node.operand = _hook("truth", node, node.operand)
            case ast.BoolOp():
                node.values[:-1] = [_hook("truth", each, each) for each in node.values[:-1]]
            case ast.comprehension():
                node.ifs = [_hook("truth", each, each) for each in node.ifs]
            case ast.Match():
                node.subject = _hook("matched", node, node.subject)
        return node

    def _spelling(self, node: ast.expr) -> str:
        return self.lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode(errors="replace")

    def _is_small(self, node: Any) -> bool:
        """As the 6 of 10^6 is, and a mask for a bitwise ^ seldom."""
        return (digits := self._spelling(node).strip("(-)")).isdecimal() and len(digits) <= 3

    def _decimal(self, node: ast.Constant) -> ast.expr:
        with suppress(InvalidOperation):
            typed = Decimal(self._spelling(node))
            if float(typed) == node.value and abs(typed.adjusted()) <= MAX_EXPONENT:
                return _hook("decimal", node, node.value, str(typed))
        return node

    def _assignment(self, node: ast.AugAssign) -> list[ast.stmt]:
        """The parts of the target are worked out once, as Python does."""
        statements: list[ast.stmt] = []
        target: Any = node.target
        for part in () if isinstance(target, ast.Name) else ("value", "slice"):
            if hasattr(target, part):
                statements.append(ast.Assign([ast.Name(f"{HOOKS}{part}__", ast.Store())], getattr(target, part)))
                setattr(target, part, ast.Name(f"{HOOKS}{part}__", ast.Load()))
        present = type(target)(**{**vars(target), "ctx": ast.Load()})
        value = _hook("operate", node, _ARITHMETIC[type(node.op)], present, node.value, True)
        return [ast.copy_location(each, node) for each in (*statements, ast.Assign([target], value))]

    def _comparison(self, node: ast.Compare) -> ast.expr:
        left, operator, right = node.left, node.ops[0], node.comparators[0]
        if len(node.ops) > 1:
            node.left, *node.comparators = (_hook("chained", node, each) for each in (left, *node.comparators))
        elif type(operator) in _COMPARISONS:
            return _hook("operate", node, _COMPARISONS[type(operator)], left, right)
        elif isinstance(operator, ast.In | ast.NotIn):
            inside = _hook("is_in", node, left, right)
            return inside if isinstance(operator, ast.In) else ast.copy_location(ast.UnaryOp(ast.Not(), inside), node)
        return node


def _is_compiled(node: Any) -> bool:
    """Numba could not compile the hooks, and such a function never sees a term."""
    return any(
        word in ast.unparse(each) for each in getattr(node, "decorator_list", ()) for word in ("jit", "vectorize")
    )
