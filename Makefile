# Everything is installed into .venv and built under build/. docs/install.md lists the targets.
PYTHON ?= python3
WERROR ?= OFF
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

SOURCES := CMakeLists.txt $(shell find cpp python -name __pycache__ -prune -o -print)
# Configures the core alone, with the Eigen that pip installed.
CONFIGURE = $(BIN)/cmake -S . -G Ninja --log-level=WARNING -DLOGCOV_TESTS=ON -DLOGCOV_WERROR=$(WERROR) \
	-DCMAKE_PREFIX_PATH="$$($(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("platlib"))')"
BUILD := $(BIN)/cmake --build
RELEASE := build/release
# The workers fill the cores, so the peers' BLAS must start no threads of its own.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4

.PHONY: demo install test test-cpp test-python lint bench bench-micro accuracy clean check-all \
	check-sanitizers check-example check-slow check-network check-clang check-old-x86 \
	check-arm64 check-packages

demo: install
	$(BIN)/logcov demo

install: .venv/logcov.installed

test: test-cpp test-python

test-cpp: install
	$(BUILD) $(RELEASE) --target core_tests
	$(RELEASE)/tests/cpp/core_tests

test-python: install .venv/test.group
	$(PYTEST) --dist loadfile

lint: install .venv/test.group .venv/lint.group
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=python $(BIN)/lint-imports --no-cache
	find cpp tests bench examples -name '*.[ch]pp' -exec $(BIN)/clang-format --dry-run --Werror {} +

bench: install .venv/test.group .venv/network.group
	$(MAKE) bench-micro
	$(BIN)/python bench/speed.py

bench-micro: .venv/build.group
	.ci/need libbenchmark-dev
	$(CONFIGURE) -B build/micro -DLOGCOV_BENCHMARKS=ON
	$(BUILD) build/micro --target microbenchmarks
	build/micro/bench/micro/microbenchmarks --benchmark_min_time=0.1

accuracy: install .venv/peers.group .venv/network.group
	$(BIN)/python bench/accuracy.py

clean:
	rm -rf .venv build

check-sanitizers: .venv/build.group
	$(CONFIGURE) -B build/sanitizers -DLOGCOV_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug \
		-DCMAKE_CXX_FLAGS_DEBUG="-Og -g1"
	$(BUILD) build/sanitizers
	build/sanitizers/tests/cpp/core_tests

check-example: install
	rm -rf build/example
	$(BIN)/cmake --install $(RELEASE) --component core --prefix build/example/prefix >/dev/null
	$(BIN)/cmake -S examples/cpp -B build/example -G Ninja --log-level=WARNING \
		-DCMAKE_PREFIX_PATH="$(CURDIR)/build/example/prefix"
	$(BUILD) build/example
	build/example/nearest_action | grep -x 'action: fall'

# What is too slow for every commit. Each part also runs alone.
check-all: check-slow check-network check-clang check-old-x86 check-arm64 check-packages

check-slow: install .venv/test.group
	$(PYTEST) -m slow

check-network: install .venv/test.group .venv/network.group
	$(BIN)/pytest -m network tests/network

check-clang: .venv/build.group
	.ci/need clang
	$(CONFIGURE) -B build/clang -DCMAKE_CXX_COMPILER=clang++ -DLOGCOV_PYTHON=ON -DLOGCOV_WERROR=ON \
		-DPython_EXECUTABLE="$(CURDIR)/$(BIN)/python"
	$(BUILD) build/clang
	build/clang/tests/cpp/core_tests

check-old-x86: install
	.ci/need qemu-user
	$(BUILD) $(RELEASE) --target core_tests
	qemu-x86_64 -cpu qemu64 $(RELEASE)/tests/cpp/core_tests
	qemu-x86_64 -cpu Nehalem $(BIN)/python -m logcov info | grep sse2

check-arm64: .venv/build.group
	.ci/need qemu-user g++-aarch64-linux-gnu
	$(CONFIGURE) -B build/arm64 -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
		-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_EXE_LINKER_FLAGS=-static
	$(BUILD) build/arm64
	LOGCOV_SIMD=neon qemu-aarch64 build/arm64/tests/cpp/core_tests

check-packages: .venv/build.group
	.ci/packages

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or \
		sys.exit("logcov needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet 'pip>=25.1'

.PRECIOUS: .venv/%.group
.venv/%.group: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --group $*
	@touch $@

.venv/logcov.installed: .venv/build.group $(SOURCES)
	@echo "Building and installing logcov. The first time takes a few minutes."
	$(BIN)/pip install --quiet --no-build-isolation . -Cbuild-dir=$(RELEASE) \
		-Ccmake.define.LOGCOV_TESTS=ON -Ccmake.define.LOGCOV_WERROR=$(WERROR)
	@touch $@
