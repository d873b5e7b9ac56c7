PYTHON ?= python3
BIN := .venv/bin

.PHONY: check test planted certify lint wheel benchmark compiled

check: .venv/has-core compiled
	$(BIN)/pacproof check

test: .venv/has-test compiled
	$(BIN)/pytest -q -n auto

planted: .venv/has-test compiled
	PACPROOF_PLANTED=all $(BIN)/pytest -q -n auto tests/properties/audit/test_collection.py tests/properties/specs/test_zoo.py

certify: .venv/has-test compiled
	PACPROOF_CERTIFY=all $(BIN)/pytest -q tests/prover/coq/test_lemma_certificates.py

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel:
	PYTHON=$(PYTHON) .ci/wheel

benchmark: .venv/has-benchmarks compiled
	$(BIN)/python -m benchmarks

# As pip does for a wheel. Under PYTHONDONTWRITEBYTECODE, every child process would otherwise compile the source again.
compiled: | $(BIN)/python
	$(BIN)/python -m compileall -q cli core impl library properties prover report spec

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
