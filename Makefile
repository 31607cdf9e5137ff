PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
WORK ?= $(HOME)/.cache/vlparse/bench

.PHONY: app test test-fast lint check-install install samples bench bench-gpu

app: $(INSTALLED)
	$(BIN)/vlparse app $(ARGS)

test-fast: SELECT = -m "not slow"
test test-fast: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder $(SELECT) $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# mypy does not read package-dir, so a link gives app/ the name that it installs under.
	mkdir -p .venv/names && ln -sfn ../../app .venv/names/vlparse_app
	MYPYPATH=.venv/names $(BIN)/mypy -n 2 -p vlparse_core -p vlparse_app -p pages -p benchmarks -p scripts
	$(BIN)/lint-imports --no-logo

check-install: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/python -m scripts.check_install "$(HOME)/.cache/vlparse"

install: $(INSTALLED)

bench: $(INSTALLED)
	KINETO_LOG_LEVEL=6 $(BIN)/python -m benchmarks.speed "$(WORK)" $(ARGS)

bench-gpu: $(INSTALLED)
	$(BIN)/python -m benchmarks.gpu "$(WORK)"

# The built-in runs on photos. Make them again whenever the shipped weights, the samples or the parser's output change.
PREDICT_SAMPLES = $(BIN)/vlparse predict assets/samples.jsonl --gold assets/sample_trees.jsonl --exact
samples: $(INSTALLED)
	$(PREDICT_SAMPLES) --output assets/samples \
		--note "Six photos from scikit-image and one mirror image, parsed by the default model. Captions and gold are model-labelled."
	$(PREDICT_SAMPLES) --output assets/samples-label-free --checkpoint label-free \
		--note "The built-in samples, parsed by the label-free model."

$(INSTALLED): pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -e ".[dev]"
	touch $@
