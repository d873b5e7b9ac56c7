"""Read a user's proof file. It is Python, and runs with the user's rights."""

import runpy
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path

from pacproof.errors import InputError
from pacproof.prover.lemma import Lemma, lemmas_in, recording


def load_lemmas(path: Path) -> list[Lemma]:
    """Every lemma that the file writes, whether or not it keeps a name for it, and those that they cite."""
    if not path.is_file():
        raise InputError(f"there is no proof file {path}")
    sys.path.insert(0, str(path.resolve().parent))
    try:
        with recording() as written, redirect_stdout(sys.stderr):
            namespace = runpy.run_path(str(path), run_name="__proof__")
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        where = f"{path}, line {lines[-1]}" if lines else str(path)
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{where}: {cause}") from error
    finally:
        del sys.path[0]
    if not (lemmas := lemmas_in([*written, *namespace.values()])):
        raise InputError(f"{path} writes no Lemma, so there is nothing to check")
    return lemmas
