# Every target sets up what it needs in .venv. Python 3.14+ and Rust 1.100+ are all that must be there.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SOURCES := pyproject.toml Cargo.toml Cargo.lock $(shell find rust -name '*.rs' -o -name Cargo.toml)

.PHONY: demo test test-oldest test-newest lint bench coverage nightly reference wheel

demo: $(VENV)/.built
	$(BIN)/python docs/examples/diabetes.py

# The test workers fill the cores, so the libraries' own threads would only wait for each other.
test: $(VENV)/.built $(VENV)/.group-test
	cargo test --locked -p bootscore-core
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist loadgroup

# Each in an environment of its own, with the package installed as a user would.
test-oldest: PINS = -c tests/oldest.txt
test-newest: PINS = --upgrade --upgrade-strategy eager
test-oldest test-newest: test-%:
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/pip install -q 'pip>=25.1'
	.venv-$*/bin/pip install -q $(PINS) --group test .
	.venv-$*/bin/pytest -q -n auto --dist loadgroup tests

lint: $(VENV)/.built $(VENV)/.group-test $(VENV)/.group-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	cargo fmt --check
	PYO3_PYTHON=$(abspath $(BIN)/python) cargo clippy --locked --all-targets -- -D warnings

bench: $(VENV)/.built $(VENV)/.group-test $(VENV)/.group-bench
	$(BIN)/pytest -q benches --benchmark-quiet $(ARGS)

coverage: $(VENV)/.built $(VENV)/.group-coverage
	$(BIN)/python benches/coverage_study.py $(ARGS)

nightly: $(VENV)/.built $(VENV)/.group-test
	$(BIN)/python benches/nightly_job.py

reference: $(VENV)/.built
	$(BIN)/python docs/make_reference.py

# Zig links against an old glibc, so the wheel runs on any Linux since 2014, without Rust.
wheel: $(VENV)/.group-wheel
	PATH="$(abspath $(BIN)):$$PATH" maturin build -q --release --locked --zig --compatibility manylinux2014 --out dist
	$(BIN)/maturin sdist --out dist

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
