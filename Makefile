PYTHON ?= python3
BENCH_PYTHON ?= python3.12
BIN := .venv/bin
READY := .venv/.ready

.PHONY: book test lint test-install outputs lock bench

book: $(READY)
	$(BIN)/recsys book

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# nbval needs each notebook's cells on one worker; the browser tests build the book, strictly.
test: lint
	$(BIN)/python -c "import recsys; recsys.load_movielens('100k')"
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile --nbval --nbval-current-env tests chapters

# Installs the wheel and a git URL into new environments, and builds the book from each.
test-install: $(READY)
	$(BIN)/pytest -q -m install tests/test_install.py

# Refreshes the stored outputs. CHAPTERS="03 04" limits it to those.
outputs: $(READY)
	$(BIN)/python -m recsys.book.refresh $(CHAPTERS)

lock: $(READY)
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--custom-compile-command "make lock" pyproject.toml -o requirements.txt

.venv-bench/.ready: benchmarks/requirements.txt
	$(BENCH_PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install --quiet -r $<
	touch $@

# PARTS="100k book" limits it to those tables of docs/benchmarks.md.
bench: $(READY) .venv-bench/.ready
	$(BIN)/python -m benchmarks.run $(PARTS)
