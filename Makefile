# Newest first. Every pinned library has wheels for each.
VERSIONS := 3.15 3.14 3.13 3.12 3.11
# A name on the PATH is not enough: pyenv lists Pythons that are off, and Debian's may lack venv.
PYTHON ?= $(shell for version in $(VERSIONS); do for name in python$$version python3; do \
	$$name -c "import ensurepip, sys; sys.exit(not sys.version.startswith('$$version.'))" \
	2>/dev/null && echo $$name && exit; done; done)
VENV ?= .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile
export OMP_NUM_THREADS := 1
export OPENBLAS_NUM_THREADS := 1

.PHONY: demo test test-slow test-grading lint bench browser hub-proxy course notebook-diffs

demo: $(VENV)/has-pengrade
	$(BIN)/pengrade demo

test: $(VENV)/has-tools browser
	$(PYTEST) -m "not slow"

# These need a container engine and base images: see docs/developing.md.
test-slow: $(VENV)/has-libraries browser hub-proxy
	$(PYTEST) -m slow

# Grading alone, which is what most depends on Python's version.
test-grading: $(VENV)/has-pengrade
	$(BIN)/python -m pip install --quiet --constraint requirements-dev.txt hypothesis pytest pytest-xdist
	$(PYTEST) -m "not slow" tests/sandbox tests/grading tests/stored

lint: $(VENV)/has-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Refresh each homework's copies of the shared files, and then the handouts.
course: $(VENV)/has-pengrade
	$(BIN)/pengrade refresh
	$(BIN)/pengrade release

notebook-diffs: $(VENV)/has-pengrade
	git config diff.jupytext.textconv '$(BIN)/jupytext --quiet --from ipynb --to py:percent --output - <'

bench: $(VENV)/has-tools
	$(BIN)/python -m tests.bench.throughput

browser: $(VENV)/has-tools
	@command -v chromium >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium && chromium --version; } \
	|| $(BIN)/playwright install chromium

# JupyterHub's proxy is a Node.js program.
hub-proxy:
	@command -v configurable-http-proxy >/dev/null \
	|| { apt-get update -qq && apt-get install -y -qq --no-install-recommends node-configurable-http-proxy; }

$(BIN)/python:
	$(if $(PYTHON),,$(error Found none of Python $(VERSIONS) with its venv module. Install one, or name it: make PYTHON=PATH))
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-pengrade: pyproject.toml requirements.txt autograder/requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable .
	touch $@

$(VENV)/has-tools: $(VENV)/has-pengrade requirements-dev.txt
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	touch $@

$(VENV)/has-libraries: $(VENV)/has-tools tests/libraries/requirements.txt
	$(BIN)/python -m pip install --quiet --constraint requirements-dev.txt --requirement tests/libraries/requirements.txt
	touch $@
