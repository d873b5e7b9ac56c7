import pytest

from pacproof.prover.coq.checking import FOR_LEMMAS, installed_coq


@pytest.fixture(scope="session")
def coq():
    with installed_coq(FOR_LEMMAS) as found:
        if not found:
            pytest.skip("needs Coq")
        yield found
