"""The library's pages by name. A page is a file, and is imported only when it is asked for."""

from dataclasses import dataclass
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from types import ModuleType

from pacproof.errors import InputError
from pacproof.prover.lemma import Lemma, Step, lemmas_in

_FOLDER = Path(__file__).parent
_NOT_PAGES = ("__init__", "catalog", "results")


def _names(folder: Path) -> tuple[str, ...]:
    return tuple(sorted(file.stem.replace("_", "-") for file in folder.glob("*.py") if file.stem not in _NOT_PAGES))


TOPICS, ALGORITHMS = _names(_FOLDER), _names(_FOLDER / "algorithms")


@dataclass(frozen=True)
class Page:
    name: str
    module: ModuleType

    @property
    def about(self) -> str:
        return (self.module.__doc__ or "").splitlines()[0]

    @property
    def lemmas(self) -> list[Lemma]:
        """Those that are written here, without those that they cite."""
        file = Path(self.module.__file__ or "").name
        return [each for each in lemmas_in(vars(self.module).values()) if each.hypotheses.place.startswith(f"{file}:")]

    @property
    def conclusions(self) -> dict[str, Step]:
        """By the names under which a proof imports them."""
        own = {step for lemma in self.lemmas for step in lemma.conclusions}
        return {name: value for name, value in vars(self.module).items() if isinstance(value, Step) and value in own}


def pages() -> list[Page]:
    return [page(name) for name in (*TOPICS, *ALGORITHMS)]


def page(name: str) -> Page:
    """The page of this name, or else the only one with a conclusion of this name."""
    spelled = name.lower().replace("_", "-")
    if spelled in (*TOPICS, *ALGORITHMS):
        package = "pacproof.library.algorithms" if spelled in ALGORITHMS else "pacproof.library"
        return Page(spelled, import_module(f"{package}.{spelled.replace('-', '_')}"))
    having = [each for each in pages() if spelled.replace("-", "_") in each.conclusions]
    if len(having) == 1:
        return having[0]
    near = [each.name for each in having] or get_close_matches(spelled, (*TOPICS, *ALGORITHMS))
    remedy = f"try {' or '.join(near)}" if near else "`pacproof library` lists them"
    raise InputError(
        f"{name!r} names no one page of the library: {remedy}. Rules, such as union_bound, are in docs/proofs.md"
    )
