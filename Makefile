PYTHON ?= python3
MODEL ?= inquiry/ideal
TASK ?= gil
ARGS ?=
BIN := .venv/bin

.PHONY: run test lint test-model benchmark

# vLLM itself is needed only if Inspect is to start the server, which then listens on loopback alone.
STARTS_VLLM := $(if $(VLLM_BASE_URL)$(findstring base-url,$(ARGS)),,$(filter vllm/%,$(MODEL)))

run: .venv/installed $(if $(STARTS_VLLM),.venv/installed-vllm) $(if $(filter hf/%,$(MODEL)),.venv/installed-hf)
	PATH="$(CURDIR)/$(BIN):$$PATH" inspect eval inquiry_eval/$(TASK) --model $(MODEL) $(if $(STARTS_VLLM),-M host=127.0.0.1) $(ARGS)
	@echo "To open the log, run: $(BIN)/inspect view"

test: .venv/installed-test
	$(BIN)/pytest -n auto $(ARGS)

test-model: .venv/installed-test .venv/installed-hf
	$(BIN)/pytest -m real_model $(ARGS)

lint: .venv/installed-test .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy plugins/*/*.py solvers scorers
	$(BIN)/lint-imports

benchmark: .venv/installed-benchmark
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
