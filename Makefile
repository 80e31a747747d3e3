SHELL := bash
PYTHON ?= python3
MODEL ?= inquiry/ideal
TASK ?= gil
ARGS ?=
BIN := .venv/bin
QUICK_TESTS := $(addprefix tests/,analysis chat datasets environment equations evidence guides lab training)

.PHONY: run test test-all test-quick lint test-model benchmark

# vLLM itself is needed only if Inspect is to start the server, which then listens on loopback alone.
STARTS_VLLM := $(if $(VLLM_BASE_URL)$(findstring base-url,$(ARGS)),,$(filter vllm/%,$(MODEL)))
# Inspect's display ends in a table of every metric. For a reference learner, only its progress is shown.
DISPLAY_FLAG := $(if $(filter inquiry/%,$(MODEL)),--display plain)
PROGRESS_ONLY := $(if $(DISPLAY_FLAG),| awk '/^total time/ {done = 1} !done && NF {print; fflush()}')
LOGS := $(or $(patsubst --log-dir=%,%,$(filter --log-dir=%,$(subst --log-dir ,--log-dir=,$(ARGS)))),$(INSPECT_LOG_DIR),logs)

run: .venv/installed $(if $(STARTS_VLLM),.venv/installed-vllm) $(if $(filter hf/%,$(MODEL)),.venv/installed-hf)
	$(if $(DISPLAY_FLAG),@echo "$(MODEL) is a built-in program that plays in place of a model.")
	@set -o pipefail; PATH="$(CURDIR)/$(BIN):$$PATH" inspect eval inquiry_eval/$(TASK) --model $(MODEL) $(if $(STARTS_VLLM),-M host=127.0.0.1) $(DISPLAY_FLAG) $(ARGS) $(PROGRESS_ONLY)
	@$(BIN)/inquiry summary $(LOGS)
	@echo
	@echo "Read the episodes:  $(BIN)/inspect view --log-dir $(LOGS)"
	@echo "Make a report:      $(BIN)/inquiry report $(LOGS) --out report"
	@echo "Run your own model: make run TASK=$(TASK) MODEL=openai/gpt-4o ARGS='--limit 12'"

test: .venv/installed-test
	$(BIN)/pytest -n auto -m 'not slow and not real_model' $(ARGS)

test-all: test
	$(BIN)/pytest -n auto -m slow $(ARGS)

test-quick: .venv/installed-test
	$(BIN)/pytest -n auto -m 'not slow' $(QUICK_TESTS) $(ARGS)

test-model: .venv/installed-test .venv/installed-hf
	$(BIN)/pytest -m real_model $(ARGS)

lint: .venv/installed-test .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy plugins/*/*.py solvers scorers examples
	$(BIN)/lint-imports

benchmark: .venv/installed-benchmark
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=...")'
	@echo "Installing into .venv. The first time, this takes a few minutes."
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

# vLLM and transformers pin libraries of their own, so the tested versions do not bind them.
.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet $(if $(filter vllm hf,$*),,--constraint constraints.txt) --editable '.[$*]'
	touch $@
