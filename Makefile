# Each target sets up what it needs in .venv. It takes Python 3.11 or later, and Rust.
PYTHON ?= python3
BIN := .venv/bin
SOURCES := Cargo.toml Cargo.lock pyproject.toml $(shell find src -name '*.rs')

.PHONY: demo test browser-test lint wheel-check bench

demo: .venv/built
	$(BIN)/convexgroups demo

test: .venv/built .venv/group-test
	cargo test --locked
	$(BIN)/pytest

# Needs `chromium` on the PATH.
browser-test: .venv/built .venv/group-test .venv/group-browser
	$(BIN)/pytest -m browser

lint: .venv/built .venv/group-test .venv/group-lint
	cargo fmt --check
	PYO3_PYTHON=$(abspath $(BIN)/python) cargo clippy --locked --all-targets --all-features -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest convexgroups._core

# Builds the sdist, the wheel from that, and runs the demo from a clean install elsewhere.
wheel-check: .venv/group-lint
	rm -rf dist
	$(BIN)/python -m build
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(PYTHON) -m venv "$$away/env"; "$$away/env/bin/pip" install --quiet dist/*.whl; \
	cd "$$away"; env/bin/convexgroups demo; test -s convexgroups-demo/*.jpg

# Two of the peers come with OpenCV's contrib build, which cannot share a home with the plain one.
bench:
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet 'pip>=25.1'
	.venv-bench/bin/pip install --quiet --group bench
	.venv-bench/bin/pip install --quiet --no-deps .
	.venv-bench/bin/python benches/speed.py $(DATA)

.venv/created:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet 'pip>=25.1'
	touch $@

.venv/built: .venv/created $(SOURCES)
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/group-%: .venv/created pyproject.toml
	$(BIN)/pip install --quiet --group $*
	touch $@
