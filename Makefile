# `make demo` and `make test` need only Python 3.11 or later. Each sets up .venv from the pinned versions.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# Each core has a worker, so BLAS needs no threads. Processes that tests start need not compile the source again.
IN_PARALLEL := OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest \
	--numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder --ignore tests/flows

.PHONY: demo test test-slow test-flows docs-check lint wheel-check constraints

demo: $(VENV)/.product
	$(BIN)/empath demo --out empath-demo

# Leaves out the slow tests, unless ARGS names a place under tests/.
test: $(VENV)/.development
	$(IN_PARALLEL) $(if $(filter tests/% ./tests/% $(CURDIR)/tests/%,$(ARGS)),,-m 'not slow') $(ARGS)

# The sweeps, the simulations and the stories of many nights. pyproject.toml says which tests are marked so.
test-slow: $(VENV)/.development
	$(IN_PARALLEL) -m slow $(ARGS)

# The tests that start Prefect and Dask servers. Most of their time is those servers' start-up.
test-flows: $(VENV)/.development
	$(BIN)/python -m pytest tests/flows $(ARGS)

# Runs the commands in the README and the manual, and follows their links.
docs-check: $(VENV)/.development
	$(BIN)/python -m pytest tests/docs/check_docs.py $(ARGS)

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

# Builds the wheel, installs it outside the checkout and runs the demo there.
wheel-check: $(VENV)/.development
	set -e; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; \
	$(BIN)/python -m build --quiet --outdir "$$work" .; \
	$(PYTHON) -m venv "$$work/venv"; \
	"$$work/venv/bin/python" -m pip install --quiet --constraint constraints.txt "$$work"/*.whl; \
	cd "$$work"; venv/bin/empath demo --out demo; test -s demo/published/2026-Q1/r1/report.html

# Pins whatever is installed in the environment.
constraints: $(VENV)/.development
	$(BIN)/python -m pip list --format freeze --exclude empath-audit --exclude pip --exclude setuptools > constraints.txt

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Empath Audit in $(VENV); the first time takes a few minutes."
	$(INSTALL) --editable .
	touch $@

$(VENV)/.development: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Empath Audit and its test tools in $(VENV); the first time takes a few minutes."
	$(INSTALL) --editable '.[dev]'
	touch $@ $(VENV)/.product
