PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile
export OMP_NUM_THREADS := 1
export OPENBLAS_NUM_THREADS := 1

.PHONY: demo test test-slow lint bench browser course notebook-diffs

demo: .venv/has-pengrade
	$(BIN)/pengrade demo

test: .venv/has-tools browser
	$(PYTEST) -m "not slow"

# These need a container engine and base images: see docs/developing.md.
test-slow: .venv/has-tools browser
	$(PYTEST) -m slow

lint: .venv/has-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Refresh each homework's copies of the shared files, and then the handouts.
course: .venv/has-pengrade
	$(BIN)/pengrade refresh
	$(BIN)/pengrade release

notebook-diffs: .venv/has-pengrade
	git config diff.jupytext.textconv '$(BIN)/jupytext --quiet --from ipynb --to py:percent --output - <'

bench: .venv/has-tools
	$(BIN)/python -m tests.bench.throughput

browser: .venv/has-tools
	@command -v chromium >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium && chromium --version; } \
	|| $(BIN)/playwright install chromium

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "pengrade needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/has-pengrade: pyproject.toml requirements.txt autograder/requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable .
	touch $@

.venv/has-tools: .venv/has-pengrade requirements-dev.txt
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	touch $@
