PYTHON ?= python3
BIN := .venv/bin

.PHONY: check test planted certify lint wheel benchmark

check: .venv/has-core
	$(BIN)/pacproof check

test: .venv/has-test
	$(BIN)/pytest -q -n auto

planted: .venv/has-test
	PACPROOF_PLANTED=all $(BIN)/pytest -q -n auto tests/properties/audit/test_collection.py tests/properties/specs/test_zoo.py

certify: .venv/has-test
	PACPROOF_CERTIFY=all $(BIN)/pytest -q tests/prover/coq/test_lemma_certificates.py

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel:
	PYTHON=$(PYTHON) .ci/wheel

benchmark: .venv/has-benchmarks
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
