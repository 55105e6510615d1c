PYTHON ?= python3
BIN := .venv/bin
# Each environment is rebuilt when the files that describe it change.
INSTALLED := .venv/.installed
REFERENCE := .venv-reference/.installed
LETTA := .venv-letta/.installed
COGNEE := .venv-cognee/.installed

.PHONY: run install test test-vendors soak lint format contract docs bench

run: $(INSTALLED)
	$(BIN)/memwarden serve $(ARGS)

install: $(INSTALLED)

test: $(INSTALLED) $(REFERENCE)
	$(BIN)/pytest --numprocesses logical --maxprocesses 8 --dist worksteal $(ARGS)

# The tests that are too heavy for make test. Letta's need pgvector: see docs/backends/letta.md.
test-vendors: $(INSTALLED) $(REFERENCE) $(LETTA) $(COGNEE)
	$(BIN)/pytest -m vendors $(ARGS)

# The long runs of tests/proof.
soak: $(INSTALLED)
	$(BIN)/pytest -m soak -s $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format .

contract: $(INSTALLED)
	$(BIN)/python -m memwarden_gateway.contract.generate

# Rewrites the settings and CLI reference, and builds the site in build/site.
docs: $(INSTALLED)
	$(BIN)/python -m docgen.reference
	$(BIN)/mkdocs build --strict

bench: $(INSTALLED) $(REFERENCE)
	$(BIN)/python -m benchmarks $(ARGS)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	@touch $@

# MGP's reference gateway, as an oracle and a baseline. Its top-level package names need an environment of their own.
# It gets the same event loop and HTTP parser as ours, so that the comparison is fair.
$(REFERENCE): constraints.txt
	$(PYTHON) -m venv .venv-reference
	.venv-reference/bin/pip install --quiet --disable-pip-version-check -c constraints.txt mgp-gateway==0.1.1 httptools uvloop
	@touch $@

# Letta's server, whose pins conflict with ours.
$(LETTA): constraints-letta.txt
	$(PYTHON) -m venv .venv-letta
	.venv-letta/bin/pip install --quiet --disable-pip-version-check -c constraints-letta.txt 'letta[server,postgres]'
	@touch $@

# Cognee, whose pins do too.
$(COGNEE): constraints-cognee.txt
	$(PYTHON) -m venv .venv-cognee
	.venv-cognee/bin/pip install --quiet --disable-pip-version-check -c constraints-cognee.txt cognee
	@touch $@
