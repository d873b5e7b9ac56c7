import pytest

from pacproof.prover.coq.checking import installed_coq


@pytest.fixture(scope="session")
def coq():
    with installed_coq() as found:
        if not found:
            pytest.skip("needs Coq")
        yield found
