"""Lemmas that a proof file has, and that running it does not write. They would be missed in silence."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pacproof.prover.as_written import reached
from pacproof.prover.lemma import Lemma
from pacproof.prover.rewriting import writes_a_result


def lemma_never_written(tree: ast.Module, imported: Sequence[ast.Module], path: str) -> int | None:
    """The line of one in a function that was never called, or a loop that never ran. A branch may go untaken."""
    helpers = _helpers(_definitions([tree, *imported]))

    def missed(call: ast.Call) -> bool:
        if writes_a_result(call):
            return (path, call.lineno, call.col_offset) not in reached
        lines = range(call.lineno, (call.end_lineno or call.lineno) + 1)
        return _called(call) in helpers and all((path, line, -1) not in reached for line in lines)

    def first(node: ast.AST) -> int | None:
        if isinstance(node, ast.Call) and missed(node):
            return node.lineno
        branches = isinstance(node, ast.If | ast.IfExp | ast.ExceptHandler | ast.Match)
        return None if branches else next(filter(None, map(first, ast.iter_child_nodes(node))), None)

    return first(tree)


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "id", getattr(call.func, "attr", "")))


def _helpers(definitions: Mapping[str, Sequence[ast.AST]]) -> set[str]:
    """The user's functions that write a lemma, themselves or through one another."""
    calls = {
        name: [node for body in bodies for node in ast.walk(body) if isinstance(node, ast.Call)]
        for name, bodies in definitions.items()
    }
    found = {name for name in calls if any(map(writes_a_result, calls[name]))}
    while more := {name for name in calls.keys() - found if found.intersection(map(_called, calls[name]))}:
        found |= more
    return found


def _definitions(modules: Sequence[ast.Module]) -> dict[str, list[ast.AST]]:
    definitions: dict[str, list[ast.AST]] = {}
    for node in (node for module in modules for node in ast.walk(module)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            definitions.setdefault(node.name, []).append(node)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            definitions.setdefault(ast.unparse(node.targets[0]), []).append(node.value)
    return definitions


def lemma_under_guard(
    tree: ast.Module, imported: Sequence[ast.Module], namespace: Mapping[str, object], folder: Path
) -> int | None:
    """The line of a guarded statement that writes a lemma or a step, itself or through the user's own code.

    What is under `if __name__ == "__main__"` may do anything, so it is never run.
    """
    definitions = _definitions([tree, *imported])

    def writes(code: ast.AST, seen: set[str]) -> bool:
        for node in ast.walk(code):
            name = node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
            if name == "conclude" or (isinstance(node, ast.Call) and _adds_to_a_proof(node.func, namespace)):
                return True
            if any(b"conclude" in file.read_bytes() for file in _siblings(node, folder)):
                return True
            if name not in seen:
                seen.add(name)
                if any(writes(each, seen) for each in definitions.get(name, ())):
                    return True
        return False

    return next((statement.lineno for statement in _guarded(tree) if writes(statement, set())), None)


def _guarded(tree: ast.Module) -> Iterator[ast.stmt]:
    for node in ast.walk(tree):
        if isinstance(node, ast.If) and "__main__" in (test := ast.unparse(node.test)):
            yield from node.orelse if "!=" in test or "not " in test.partition("__main__")[0] else node.body


def _adds_to_a_proof(function: ast.expr, namespace: Mapping[str, object]) -> bool:
    owner, _, name = ast.unparse(function).rpartition(".")
    on_a_lemma = isinstance(namespace.get(owner), Lemma) and name in ("step", "chain")
    return on_a_lemma or name == "Lemma" or namespace.get(name) is Lemma


def _siblings(node: ast.AST, folder: Path) -> Iterator[Path]:
    """The user's own files that an import names."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        package = getattr(node, "module", None) or ""
        for module in (package, *(f"{package}.{alias.name}".lstrip(".") for alias in node.names)):
            if (file := folder / f"{module.replace('.', '/')}.py").is_file():
                yield file
