PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

.PHONY: run travel test test-all lint

run: .venv/.runtime
	$(BIN)/python app.py --open

travel:
	SWITCHBOARD_SPECIALISTS=examples/travel_desk/specialists.json $(MAKE) run

test: .venv/.development
	$(PYTEST) -m "not heavy"

test-all: .venv/.development
	$(PYTEST)

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/deptry agent knowledge

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.runtime: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

.venv/.development: requirements-dev.txt requirements-tracing.txt .venv/.runtime
	$(BIN)/python -m pip install -r requirements.txt -r requirements-dev.txt -r requirements-tracing.txt
	touch $@
