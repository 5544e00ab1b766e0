# Each target makes what it needs in .venv, from a bare Python 3.11+.
#
#   make sweep [SWEEP=thesis] [ARGS=--dry-run]
#   make test  [JOBS=2] [ARGS=tests/hls]
#   make lab
#   make lint
#   make bench [BENCH=benchmarks/search.py]

PYTHON ?= $(shell for each in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$each -c 'import tomllib' 2>/dev/null && echo $$each && break; done)
VENV ?= .venv
SWEEP ?= quick
JOBS ?= logical
BIN := $(VENV)/bin

.PHONY: sweep test lab lint bench

sweep: $(VENV)/.has-search
	$(BIN)/montsweep run "$(SWEEP)" $(ARGS)

test: $(VENV)/.has-test
	$(BIN)/python -m pytest -n $(JOBS) --maxprocesses 8 --dist worksteal $(ARGS)

lab: $(VENV)/.has-lab
	PATH="$$(cd $(BIN) && pwd):$$PATH" jupyter lab --LabApp.default_url=/lab/tree/notebooks $(ARGS)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	git ls-files -z '*.cpp' '*.h' '*.c' | xargs -0 $(BIN)/clang-format --dry-run --Werror
	$(BIN)/lint-imports

bench: $(VENV)/.has-test
	@status=0; for each in $(or $(BENCH),$(filter-out %/random_programs.py %/public_rtl.py,$(wildcard benchmarks/[a-z]*.py))); do \
		echo "== $$each"; PATH="$$(cd $(BIN) && pwd):$$PATH" python $$each || status=1; \
	done; exit $$status

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	@echo "Installing montsweep[$*] in $(VENV); the first time takes a few minutes."
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@

$(BIN)/pip:
	@$(or $(PYTHON),false) -c 'import tomllib' || { echo "Python 3.11+ is needed: make PYTHON=/path/to/python3"; exit 1; }
	$(PYTHON) -m venv $(VENV)
