# Each target sets up what it needs in .venv. Choose a Python with: make test PYTHON=python3.13
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
LOWEST ?= .venv-lowest
PIP = pip install --quiet --disable-pip-version-check
EVERY_EXTRA = [test,dask,spark,sql,delta,stats]
# Idle BLAS threads would spin on the other worker's core. tests/conftest.py makes the groups.
PYTEST = OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(1)/bin/pytest -n 2 --dist loadgroup --no-loadscope-reorder
# The tests compile what they import, and keep the bytecode. Most of what is installed is never used.
test lowest: PIP += --no-compile

.PHONY: demo test lint wheel-check lowest bench

demo: $(VENV)/has-core
	$(BIN)/scorecheck demo

test: $(VENV)/has-test
	$(call PYTEST,$(VENV))

lint: $(VENV)/has-test $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: $(VENV)/has-lint
	bash .ci/check-install $(abspath $(BIN))/python

# The tests that exercise the dependencies. For all of them: make lowest TESTS=tests
lowest: TESTS = tests/sources tests/cli tests/kernels tests/report/test_files.py \
	tests/report/test_word.py tests/report/test_workbook.py \
	tests/promises/test_released_programs.py
lowest: $(LOWEST)/has-floors
	$(call PYTEST,$(LOWEST)) $(TESTS)

bench: $(VENV)/has-test $(VENV)/has-bench
	$(BIN)/python benchmarks/speed.py

# The pip that comes with an older Python takes twice as long to read the index.
$(BIN)/python $(LOWEST)/bin/python:
	$(PYTHON) -m venv $(@:/bin/python=)
	$@ -m pip install --quiet --disable-pip-version-check 'pip>=26'

$(VENV)/has-core: EXTRAS =
$(VENV)/has-test: EXTRAS = $(EVERY_EXTRA)
$(VENV)/has-lint: EXTRAS = [lint]
$(VENV)/has-bench: EXTRAS = [bench]
$(VENV)/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m $(PIP) -c constraints.txt -e '.$(EXTRAS)'
	touch $@

# Each ">=" of pyproject.toml becomes a pin.
$(LOWEST)/has-floors: pyproject.toml | $(LOWEST)/bin/python
	grep -oE '"[a-z0-9-]+(\[[a-z]+\])?>=[0-9.]+' pyproject.toml | grep -v hatchling \
		| sed -E 's/"|\[.*\]//g; s/>=/==/' > $(LOWEST)/pins.txt
	$(LOWEST)/bin/python -m $(PIP) -c $(LOWEST)/pins.txt -e '.$(EVERY_EXTRA)'
	touch $@
