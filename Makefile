# Every target sets up what it needs in .venv. Python 3.11+ and Rust are all that must be there.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SOURCES := pyproject.toml Cargo.toml Cargo.lock $(shell find rust -name '*.rs' -o -name Cargo.toml)
export PYO3_PYTHON := $(abspath $(BIN)/python)

.PHONY: demo test lint bench coverage nightly reference

demo: $(VENV)/.built
	$(BIN)/python docs/examples/diabetes.py

test: $(VENV)/.built $(VENV)/.group-test
	cargo test --locked -p bootscore-core
	$(BIN)/pytest -q -n auto --dist loadgroup

lint: $(VENV)/.built $(VENV)/.group-test $(VENV)/.group-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

bench: $(VENV)/.built $(VENV)/.group-test $(VENV)/.group-bench
	$(BIN)/pytest -q benches --benchmark-quiet $(ARGS)

coverage: $(VENV)/.built
	$(BIN)/python benches/coverage_study.py $(ARGS)

nightly: $(VENV)/.built $(VENV)/.group-test
	$(BIN)/python benches/nightly_job.py

reference: $(VENV)/.built
	$(BIN)/python docs/make_reference.py

$(VENV)/.tools:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q 'pip>=25.1' 'maturin>=1.9.4,<2'
	touch $@

$(VENV)/.built: $(VENV)/.tools $(SOURCES)
	VIRTUAL_ENV=$(abspath $(VENV)) $(BIN)/maturin develop -q --release --locked
	touch $@

$(VENV)/.group-%: $(VENV)/.tools pyproject.toml
	$(BIN)/pip install -q --group $*
	touch $@
