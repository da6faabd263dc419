# dbt reads vars.yml by itself. The vars in site.yml, or in `make build SETTINGS=path`, override it.
SETTINGS ?= $(wildcard site.yml)
PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
PAPER_DATA ?= data/paper/omop
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n 2 --dist loadfile
DBT := $(if $(SETTINGS),$(BIN)/wardcast dbt '$(SETTINGS)',$(BIN)/dbt)
CHECK_VERSION := -c 'import sys; sys.exit(not sys.version.startswith("$(PYTHON_VERSION).") and "wardcast needs Python $(PYTHON_VERSION). Delete .venv if it exists, and run make with PYTHON set to that version.")'

.PHONY: build score audit docs paper benchmark test test-core test-unit test-sql test-e2e test-integration test-acceptance lint lock

build: .venv/installed $(SETTINGS)
	$(DBT) build

score: .venv/installed $(SETTINGS)
	$(BIN)/wardcast score $(if $(SETTINGS),'$(SETTINGS)')

audit: .venv/installed $(SETTINGS)
	$(DBT) build --select +path:models/quality

docs: .venv/installed $(SETTINGS)
	$(DBT) docs generate
	$(BIN)/dbt docs serve

paper: .venv/installed | $(PAPER_DATA)
	$(BIN)/python benchmarks/paper.py '$(PAPER_DATA)'

data/paper/omop: | .venv/installed
	$(BIN)/wardcast import physionet2012 $@ --sets a b

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/scale.py

# The linters run beside the tests. docs/developing.md describes each tier.
test: .venv/installed-dev
	$(MAKE) --jobs 2 --output-sync lint test-core

test-core: .venv/installed-dev
	$(PYTEST) tests/python/e2e tests/python/sql tests/python/unit

test-unit test-sql test-e2e test-integration test-acceptance: test-%: .venv/installed-dev
	$(PYTEST) tests/python/$*

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	WARDCAST_DB=:memory: $(BIN)/sqlfluff lint --processes 2 models tests analyses

lock: .venv/installed-dev
	$(BIN)/uv pip compile -q --universal --no-header --no-annotate pyproject.toml --extra dev -o requirements-dev.txt
	$(BIN)/uv pip compile -q --universal --no-header --no-annotate pyproject.toml \
		-c requirements-dev.txt -o requirements.txt

$(BIN)/python:
	@$(PYTHON) $(CHECK_VERSION)
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	@$(BIN)/python $(CHECK_VERSION)
	$(BIN)/python -m pip install -q -r requirements.txt -e .
	touch $@

.venv/installed-dev: requirements-dev.txt pyproject.toml | $(BIN)/python
	@$(BIN)/python $(CHECK_VERSION)
	$(BIN)/python -m pip install -q -c requirements-dev.txt uv
	$(BIN)/uv pip install -q --python $(BIN)/python -r requirements-dev.txt -e .
	touch $@ .venv/installed
