PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,physics]"
	touch $@

demo: .venv/installed
	$(BIN)/sitesmith demo

test: .venv/installed
	$(BIN)/pytest

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python benchmarks/pwm_scan.py
	$(BIN)/python benchmarks/rbf_scan.py
	$(BIN)/python benchmarks/grid_search.py
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/physics_energy.py
