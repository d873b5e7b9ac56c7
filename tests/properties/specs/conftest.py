import pytest

from pacproof import audit
from pacproof.properties.specs.loading import FoundSpec
from pacproof.properties.specs.search import tournament
from pacproof.prover.proof import Proof


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tournament, "DRAWS_WORK", 1)


@pytest.fixture
def audited():
    """An audit that takes the theorem as proved."""

    def run(code, spec, **options):
        return audit(code, FoundSpec(spec, proof=Proof([spec.lemma])), **{"profile": "quick", **options})

    return run
