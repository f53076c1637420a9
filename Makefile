PYTHON ?= python3
SEED ?= 1
BIN := .venv/bin
UV := $(BIN)/uv
READY := .venv/.installed

.PHONY: demo check test test-full chaos bench lint format generate lock push down

demo: $(READY)
	@$(BIN)/python examples/flights/demo.py

check: lint
	$(BIN)/pytest -q -n auto --dist loadfile -m "not slow and not server"

test: $(READY)
	$(BIN)/pytest -n 2 --dist loadgroup -m "not slow"

test-full: $(READY)
	$(BIN)/pytest -n 2 --dist loadgroup

chaos: $(READY)
	$(BIN)/python -m tests.chaos.suite --seed $(SEED)
	$(BIN)/python -m tests.chaos.lake_suite --seed $(SEED)

bench: $(READY)
	$(BIN)/python -m benchmarks --json bench.json $(CASES)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m headrace.dev.generate --check

format: $(READY)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

generate: $(READY)
	$(BIN)/python -m headrace.dev.generate

lock: $(UV)
	$(UV) pip compile --quiet pyproject.toml --all-extras --group dev --group operator --group runner --group spark \
	  --universal --python-version 3.11 --generate-hashes --no-annotate --custom-compile-command "make lock" \
	  -o requirements.lock

# Only the values go to standard output: make -s push REGISTRY=… [PLATFORM=linux/arm64] > images.yaml
push: $(READY)
	@test -n "$(REGISTRY)" || { echo "usage: make push REGISTRY=registry.example.com/team" >&2; exit 2; }
	@$(BIN)/headrace dev push "$(REGISTRY)" $(if $(PLATFORM),--platform "$(PLATFORM)")

down: $(READY)
	$(BIN)/headrace dev down

$(UV):
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Headrace needs Python 3.11; set PYTHON")'
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet uv==0.13.15 >&2

$(READY): pyproject.toml requirements.lock | $(UV)
	@echo "Installing the Python packages into .venv" >&2
	@$(UV) pip install --quiet --python .venv --compile-bytecode --require-hashes -c requirements.lock \
	  -r pyproject.toml --extra cluster --extra operator --group dev
	@$(UV) pip install --quiet --python .venv --no-deps --editable .
	@touch $@
