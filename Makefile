# Each target does all the set-up that it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check install

demo: .venv/installed
	$(BIN)/factwire demo

# The browser tests use a Chromium on the PATH, or else one that Playwright fetches.
test: .venv/installed-dev
	command -v chromium >/dev/null || $(BIN)/playwright install chromium
	$(BIN)/pytest -n 2 --dist loadfile

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
