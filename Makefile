# The everyday commands. Each installs the system packages that are missing.

BUILD ?= build
CMAKE_FLAGS ?=
# A Python that has PyTorch, for `make bench`.
BENCH_PYTHON ?= $(BUILD)/bench-venv/bin/python

.PHONY: all demo test lint format reference bench clean

all:
	@scripts/install-packages build
	@test -f $(BUILD)/build.ninja -a -z "$(CMAKE_FLAGS)" || cmake -S . -B $(BUILD) -G Ninja \
	  -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 $(CMAKE_FLAGS)
	@cmake --build $(BUILD)

demo: all
	$(BUILD)/bin/twinpu run Experiments/01_vecadd/vecadd.mlu
	$(BUILD)/bin/twinpu test examples

test: all
	@scripts/install-packages test
	cmake --build $(BUILD) --target unit_tests
	ctest --test-dir $(BUILD) --output-on-failure

lint: all $(BUILD)/lint-venv/ready
	@scripts/install-packages lint
	scripts/lint $(BUILD)

format: $(BUILD)/lint-venv/ready
	@scripts/install-packages lint
	scripts/lint $(BUILD) --fix

reference: all
	for dialect in bang ascend; do \
	  python3 scripts/reference.py $(BUILD) $$dialect > docs/$$dialect-builtins.md || exit; done

bench: all $(if $(findstring bench-venv,$(BENCH_PYTHON)),$(BUILD)/bench-venv/ready)
	$(BENCH_PYTHON) bench/run.py $(BUILD)

$(BUILD)/%-venv/ready: scripts/%-requirements.txt
	@scripts/install-packages venv
	/usr/bin/python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet -r $<
	@touch $@

clean:
	rm -rf $(BUILD)
