PYTHON ?= python3
BIN := .venv/bin

.PHONY: check test slow slowest planted lint wheel benchmark compiled

check: .venv/has-core compiled
	$(BIN)/pacproof check

test: .venv/has-test compiled
	$(BIN)/pytest -q -n auto

slow: .venv/has-test compiled
	$(BIN)/pytest -q -n auto -m 'slow and not slowest'

slowest: .venv/has-test compiled
	$(BIN)/pytest -q -n auto -m slowest

planted: .venv/has-test compiled
	PACPROOF_PLANTED=all $(BIN)/pytest -q -n auto -m '' tests/properties/audit/test_collection.py

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel:
	PYTHON=$(PYTHON) .ci/wheel

benchmark: .venv/has-benchmarks compiled
	$(BIN)/python -m benchmarks $(TOPICS)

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
