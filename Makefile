PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
DEMO := runs/demo

.PHONY: install test lint demo

install: .venv/.installed

.venv/.installed: pyproject.toml .python-version
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -e '.[dev]'
	touch $@

# Three processes for two cores, as the tests of Ray wait a lot.
test: install
	$(BIN)/pytest -n 3 --dist loadfile

lint: install
	$(BIN)/ruff check glyphnas tests benchmarks
	$(BIN)/ruff format --check glyphnas tests benchmarks
	$(BIN)/mypy
	$(BIN)/lint-imports

$(DEMO)/scenes: | install
	$(BIN)/glyphnas data synth --out $@ --train 300 --test 50

demo: install $(DEMO)/scenes
	$(BIN)/glyphnas search $(DEMO)/scenes --out $(DEMO)/search --time 2m
	$(BIN)/glyphnas train $(DEMO)/scenes --arch $(DEMO)/search/best.json --out $(DEMO)/model --time 150s
	$(BIN)/glyphnas predict $(DEMO)/model $(DEMO)/scenes/test --out $(DEMO)/found --draw
	$(BIN)/glyphnas evaluate $(DEMO)/scenes $(DEMO)/found --split test
	@echo "See $(DEMO)/found/drawn and $(DEMO)/search/report.html"
