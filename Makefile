PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
RUNTIMES := tensorflow tflm onert

.PHONY: report test lint findings bench

# Status 1 is a finding about a runtime, not a failure of this target.
report: $(VENV)/runtimes.stamp
	@runs=""; for adapter in reference litert $(RUNTIMES); do \
	  if [ -e $(VENV)/$$adapter.missing ]; then \
	    echo "== $$adapter: left out: it could not be installed on this platform ($(VENV)/$$adapter.missing says why)"; \
	    continue; \
	  fi; \
	  echo "== $$adapter"; \
	  $(BIN)/slicecheck run $$adapter $(SELECT) --out reports/$$adapter; \
	  case $$? in 0|1) runs="$$runs reports/$$adapter";; 2) echo "== $$adapter: left out";; *) exit 3;; esac; \
	  echo; \
	done; \
	echo "== all"; $(BIN)/slicecheck report $$runs --out reports/all; [ $$? -le 1 ]

test: lint
	$(BIN)/slicecheck regenerate --check
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

lint: $(VENV)/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

findings: $(VENV)/dev.stamp
	$(BIN)/python reports/findings/generate.py

bench: $(VENV)/dev.stamp
	$(BIN)/python benchmarks/ratios.py

$(VENV)/base.stamp: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	@touch $@

# A runtime without a wheel for this platform is left out. To try again, delete this stamp.
$(VENV)/runtimes.stamp: $(VENV)/base.stamp
	@for extra in $(RUNTIMES); do \
	  echo "Installing $$extra"; \
	  if $(INSTALL) --prefer-binary --editable ".[$$extra]" >$(VENV)/$$extra.missing 2>&1; \
	  then rm $(VENV)/$$extra.missing; \
	  else echo "$$extra has no wheel for this platform, or could not be installed; going on without it"; fi; \
	done
	@touch $@

$(VENV)/dev.stamp: $(VENV)/runtimes.stamp
	$(INSTALL) --editable ".[dev]"
	@$(INSTALL) --only-binary moderngl,glcontext --editable ".[gles]" || echo "moderngl has no wheel for this platform; going on without it"
	@touch $@
