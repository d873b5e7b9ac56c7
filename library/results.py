"""The library as reports: its contents, one page, and the check of all its proofs."""

from pacproof.library.catalog import ALGORITHMS, Page, page, pages
from pacproof.prover.proof import Proof
from pacproof.prover.results.proofs import Checking
from pacproof.prover.results.statements import statement_blocks, statement_data
from pacproof.results import Report, Table


def contents() -> Report:
    everything = pages()
    topics = [(each.name, ", ".join(each.conclusions)) for each in everything if each.name not in ALGORITHMS]
    algorithms = [(each.name, each.about) for each in everything if each.name in ALGORITHMS]
    return Report(
        "library",
        f"The library has {len(topics)} pages of lemmas and {len(algorithms)} algorithms.",
        tables=[Table("", ("lemmas", "to cite"), topics), Table("", ("algorithm", "what it is"), algorithms)],
        notes=["`pacproof library NAME` shows one, and `pacproof verify --library` checks all their proofs."],
        data={"pages": [_page_data(each) for each in everything]},
    )


def shown_page(name: str) -> Report:
    found = page(name)
    proof = Proof(found.lemmas)
    to_import = {
        lemma: [name for name, step in found.conclusions.items() if step.lemma is lemma] for lemma in found.lemmas
    }
    blocks = statement_blocks(proof, ((lemma.name, lemma) for lemma in found.lemmas))
    return Report(
        "library",
        found.about,
        data=_page_data(found) | {"lemmas": [{"name": each.name} | statement_data(proof, each) for each in to_import]},
        statements=[
            f"{block}\n  cite   from {found.module.__name__} import {', '.join(names)}"
            for block, names in zip(blocks, to_import.values(), strict=True)
        ],
    )


def checked_library(how: Checking) -> Report:
    everything = pages()
    proof = Proof((lemma for each in everything for lemma in each.lemmas), seconds=how.seconds)
    return how.report(proof, [each.module.theorem for each in everything if each.name in ALGORITHMS])


def _page_data(found: Page) -> dict[str, object]:
    return {
        "name": found.name,
        "kind": "algorithm" if found.name in ALGORITHMS else "lemmas",
        "about": found.about,
        "module": found.module.__name__,
        "conclusions": list(found.conclusions),
    }
