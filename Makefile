PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP_INSTALL := install --quiet --disable-pip-version-check
INSTALL := $(BIN)/python -m pip $(PIP_INSTALL) --constraint constraints.txt
RUNTIMES := tensorflow tflm onert
# `make report` neither installs nor runs these.
MORE_RUNTIMES := openvino onnxruntime tvm opencv vela
OLD_LITERT := 1.2.0

.PHONY: report scoreboard findings quick test test-environments lint bench

# Edition 1 and no experiments keep this quick. SELECT takes more flags of `slicecheck run`.
# Status 1 is a finding about a runtime, not a failure of this target.
report: $(VENV)/runtimes.stamp
	@runs=""; for adapter in reference litert $(RUNTIMES); do \
	  if [ -e $(VENV)/$$adapter.missing ]; then \
	    echo "== $$adapter: left out: it could not be installed on this platform ($(VENV)/$$adapter.missing says why)"; \
	    continue; \
	  fi; \
	  echo "== $$adapter"; \
	  $(BIN)/slicecheck run $$adapter --edition 1 --no-experiments $(SELECT) --out reports/$$adapter; \
	  case $$? in 0|1) runs="$$runs reports/$$adapter";; 2) echo "== $$adapter: left out";; *) exit 3;; esac; \
	  echo; \
	done; \
	echo "== all"; $(BIN)/slicecheck report $$runs --out reports/all; [ $$? -le 1 ]

# Every bundled runtime on the whole corpus. It writes reports/README.md and reports/runs/all/report.html.
scoreboard: $(VENV)/more-runtimes.stamp $(VENV)-tosa/stamp
	$(BIN)/python -m reports.scoreboard run
	$(BIN)/python -m reports.scoreboard write

findings: scoreboard

# For work in progress: ruff, and the tests that are not marked slow. A test skips if its runtime is not installed.
quick: $(VENV)/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pytest -m "not slow" -n auto --dist worksteal

# All that CI checks.
test: lint test-environments
	$(BIN)/slicecheck regenerate --check
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

lint: $(VENV)/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

bench: $(VENV)/dev.stamp $(VENV)/more-runtimes.stamp
	$(BIN)/python benchmarks/ratios.py

# The three share nothing, so `make -j3` installs them side by side.
test-environments: $(VENV)/dev.stamp $(VENV)-tosa/stamp $(VENV)-litert1/stamp
	@$(MAKE) --no-print-directory $(VENV)/more-runtimes.stamp

$(VENV)/base.stamp: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	@touch $@

# A runtime without a wheel for this platform is left out. To try again, delete its stamp.
install_each = for extra in $(1); do \
  echo "Installing $$extra"; \
  if $(INSTALL) $(2) --editable ".[$$extra]" >$(VENV)/$$extra.missing 2>&1; \
  then rm $(VENV)/$$extra.missing; \
  else echo "$$extra has no wheel for this platform, or could not be installed; going on without it"; fi; \
done

$(VENV)/runtimes.stamp: $(VENV)/base.stamp
	@$(call install_each,$(RUNTIMES),--prefer-binary)
	@touch $@

# One pip for all is quicker. Python compiles what it imports, which is little of these.
$(VENV)/more-runtimes.stamp: $(VENV)/runtimes.stamp
	@echo "Installing $(MORE_RUNTIMES)"
	@$(INSTALL) --prefer-binary --no-compile --editable ".[$$(echo $(MORE_RUNTIMES) | tr ' ' ,)]" >/dev/null 2>&1 \
	  || $(call install_each,$(MORE_RUNTIMES),--prefer-binary --no-compile)
	@touch $@

# tosa-tools pins an older NumPy, so its adapter runs under `--python`.
$(VENV)-tosa/stamp: constraints.txt
	$(PYTHON) -m venv $(@D)
	@$(@D)/bin/python -m pip $(PIP_INSTALL) --only-binary :all: $$(grep ^tosa- constraints.txt) \
	  || echo "tosa has no wheel for this platform, or could not be installed; going on without it"
	@touch $@

# An older release and NumPy, with nothing else, for the test of `--python`.
$(VENV)-litert1/stamp: constraints.txt
	$(PYTHON) -m venv $(@D)
	@$(@D)/bin/python -m pip $(PIP_INSTALL) --only-binary :all: --no-deps ai-edge-litert==$(OLD_LITERT) $$(grep ^numpy== constraints.txt) \
	  || echo "LiteRT $(OLD_LITERT) has no wheel for this platform; going on without it"
	@touch $@

$(VENV)/dev.stamp: $(VENV)/runtimes.stamp
	$(INSTALL) --editable ".[dev]"
	@$(INSTALL) --only-binary moderngl,glcontext --editable ".[gles]" || echo "moderngl has no wheel for this platform; going on without it"
	@touch $@
