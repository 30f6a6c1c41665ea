# make run    serve the dashboard; Streamlit's flags go in ARGS, as in: make run ARGS="--server.port 8600"
# make test   the linters, then the tests; pytest's flags go in ARGS
PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# Python compiles the few modules that are used when it first imports them, far sooner than pip does all.
# It must be free to keep them, or every process would spend five seconds compiling them again.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --no-compile --quiet

.PHONY: run test lint pytest format install

run: $(VENV)/.run-ready
	$(BIN)/python -m streamlit run app.py $(ARGS)

test: lint pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# There is a worker on each core, so BLAS threads would only get in one another's way.
pytest: install
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

format: install
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

install: $(VENV)/.test-ready

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15))' || \
		{ echo "gridscan needs Python 3.15 or later. Name one, as in: make run PYTHON=python3.15"; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run-ready: requirements.txt | $(VENV)/pyvenv.cfg
	@echo "Installing the dependencies into $(VENV). This happens once, and takes a minute or so."
	$(INSTALL) -r requirements.txt
	@touch $@

$(VENV)/.test-ready: requirements.txt pyproject.toml | $(VENV)/pyvenv.cfg
	$(INSTALL) --editable ".[test]"
	@touch $(VENV)/.run-ready $@
