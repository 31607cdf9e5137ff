"""Components from one file outside the package, through the commands. The first test runs the manual's example."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from vlparse_core import Parser, VlparseError
from vlparse_core.store.checkpoint import checkpoint_record
from vlparse_core.store.run import Run
from vlparse_core.structure import Box, Constraints

PAGE = (Path(__file__).parents[1] / "docs/architecture.md").read_text(encoding="utf-8")
EXAMPLE = dict(re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))
COLOURS = {"red": (255, 0, 0), "blue": (0, 0, 255), "green": (0, 255, 0)}
NOUNS = ("dog", "cat", "man", "boy")

# A distribution that is no DMV to its callers, and a matcher that always prefers the last box.
OTHERS = """
from vlparse_core.plugins import Matcher, Matches, TreeDistribution

class Opaque(TreeDistribution):
    def __init__(self, arcs, lengths):
        self.arcs, self.lengths, self.hidden = arcs, lengths, arc_factored(arcs, lengths)

    log_partition = property(lambda self: self.hidden.log_partition)
    marginals = property(lambda self: self.hidden.marginals)
    argmax = property(lambda self: self.hidden.argmax)

    def reweighted(self, arcs):
        return Opaque(self.arcs + arcs, self.lengths)

    def sentence(self, row):
        return Opaque(self.arcs[row : row + 1], self.lengths[row : row + 1])

class OpaqueBigrams(Bigrams):
    def forward(self, captions, context):
        root, attach, _ = super().forward(captions, context).scores
        return Opaque(torch.cat([root[..., None], attach[..., 0].mT], -1), captions.lengths)

class NoRoot(Bigrams):
    def forward(self, captions, context):
        return arc_factored(super().forward(captions, context).scores.attach[..., 0], captions.lengths)

class Bare(Bigrams):
    def forward(self, captions, context):
        return super().forward(captions, context).marginals

class NotANumber(Bigrams):
    def forward(self, captions, context):
        return super().forward(captions, context).reweighted(torch.full((1, 1, 5), torch.nan))

class LastBox(Matcher):
    def nodes(self, photos):
        return photos.features[:, :, None]

    def forward(self, inputs):
        count = len(inputs.vectors)
        return Matches(torch.zeros(count, len(inputs.nodes)), torch.ones(count), torch.arange(count))

    def word_scores(self, inputs):
        return 9.0 * torch.arange(inputs.nodes.shape[1] - 1).expand(inputs.vectors.shape[1], -1)

    def pair_scores(self, inputs, triples):
        return torch.zeros(len(triples.word), *[inputs.nodes.shape[1] - 1] * 2)
"""


@pytest.fixture
def project(tmp_path, monkeypatch, install_plugin):
    """The example installed, in a folder with photos for its layout. Vectors from a file spare a download."""
    groups = tomllib.loads(EXAMPLE["toml"])["project"]["entry-points"]
    groups = {group: {name: own.split(":")[1] for name, own in names.items()} for group, names in groups.items()}
    groups["vlparse.grammars"] |= {"opaque": "OpaqueBigrams", "halves": "Halves"}
    groups["vlparse.grammars"] |= {name: name for name in ("NoRoot", "Bare", "NotANumber")}
    install_plugin(EXAMPLE["python"] + OTHERS, groups | {"vlparse.matchers": {"last": "LastBox"}})
    monkeypatch.chdir(tmp_path)
    for number, (colour, noun) in enumerate(product(COLOURS, NOUNS)):
        # One of the three dev photos has its noun as the gold root, where the tree prior takes the verb.
        heads = (3, 3, 0, 3) if (colour, noun) == ("red", "boy") else (3, 3, 4, 0)
        name = " ".join(map("{}-{}".format, ("a", colour, noun, "sleeps"), heads))
        (folder := Path("photos", "dev" if noun == "boy" else "train")).mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (40, 20 + number), COLOURS[colour]).save(folder / f"{name}.png")
    words = (*COLOURS, *NOUNS)
    rows = (" ".join([word, *map(str, row)]) for word, row in zip(words, np.eye(len(words)), strict=True))
    Path("vectors.txt").write_text("\n".join(rows))


def run_example(vlparse, *training):
    for line in EXAMPLE["sh"].splitlines():
        arguments = shlex.split(line)[1:]
        status, output, errors = vlparse(
            *arguments, *(["--vectors", "vectors.txt", *training] * ("train" in arguments))
        )
        assert status == 0, errors
    return json.loads(output)


def test_the_manuals_example_trains_predicts_and_evaluates(project, vlparse):
    figures = run_example(vlparse)
    assert figures["root"] == pytest.approx(100 * 2 / 3, abs=0.05)
    record = checkpoint_record(Path("models/toy"))
    assert (record["config"]["grammar"], record["extractor"]["name"]) == ("bigrams", "halves")
    losses = [epoch["grammar"] for epoch in record["curves"]]
    assert len(losses) == 3 and losses == sorted(losses, reverse=True) and losses[0] > losses[-1]
    for parse in Run.open(Path("runs/toy")).parses():
        [box] = parse.alignments[2].boxes
        assert (box.x1, box.x2) in ((0, 20), (20, 40))


def test_a_distribution_that_is_no_dmv_gives_the_same_trees_and_obeys_constraints(project, vlparse):
    run_example(vlparse)
    photo, caption = next(Path("photos/dev").iterdir()), "a red dog sleeps on a cat"
    expected = Parser.load("models/toy").parse(photo, caption)
    Path("settings.toml").write_text('grammar = "opaque"')
    run_example(vlparse, "--config", "settings.toml")
    parser = Parser.load("models/toy")
    parse = parser.parse(photo, caption)
    assert (parser.config.grammar, parse.heads) == ("opaque", expected.heads)
    np.testing.assert_allclose(parse.head_posteriors, expected.head_posteriors, atol=1e-4)
    assert parse.heads[2] != 0 and parser.what_if(photo, caption, Constraints().forcing(0, 3)).heads[2] == 0
    with pytest.raises(VlparseError, match="need a DMV or an arc-factored grammar"):
        parser.posteriors(photo, caption).best_trees(2)


def test_an_outside_matcher_chooses_the_boxes(project, vlparse):
    Path("settings.toml").write_text('matching = "Last"')
    run_example(vlparse, "--config", "settings.toml")
    parse = Parser.load("models/toy").parse("photos/train/a-3 red-3 dog-4 sleeps-0.png", "a dog")
    assert parse.alignments[1].boxes == (Box(20, 0, 40, 20),)


def test_a_checkpoint_whose_grammar_is_not_installed_is_refused(project, vlparse):
    run_example(vlparse)
    manifest = Path("models/toy/checkpoint.json")
    manifest.write_text(manifest.read_text().replace('"bigrams"', '"trigrams"'))
    with pytest.raises(VlparseError, match=r"toy: There is no grammar 'trigrams'\. Choose from neural, .*bigrams"):
        Parser.load("models/toy")


@pytest.mark.parametrize(
    ("grammar", "cause"),
    [
        ("halves", "it is no DependencyGrammar"),
        ("NoRoot", "must be [B, N, N + 1]"),
        ("Bare", "must return a distribution"),
        ("NotANumber", "The loss of epoch 1 is NaN"),
    ],
)
def test_a_faulty_grammar_stops_training_with_its_cause_and_leaves_nothing(project, vlparse, grammar, cause):
    assert vlparse("data", "named", "photos", "--output", "data")[0] == 0
    Path("settings.toml").write_text(f'model = "d-ndmv"\nvectors = "none"\ngrammar = "{grammar}"')
    status, _, errors = vlparse("train", "data", "--config", "settings.toml", "--output", "model")
    assert (status, cause in " ".join(errors.split()), list(Path().glob("model*"))) == (1, True, [])


def test_help_lists_a_plugins_names_without_importing_it_or_torch(project):
    script = """
import sys
from vlparse_core.cli.main import commands
from vlparse_core.models.config import GRAMMARS, MATCHERS
for command in ("train", "features", "data"):
    commands([command, "--help"], standalone_mode=False)
print(*GRAMMARS, *MATCHERS, "imported:", *{"torch", "outside_plugin"} & set(sys.modules))
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", check=True).stdout
    assert {"toy", "halves", "named", "bigrams", "last"} <= set(re.findall(r"\w+", output))
    assert output.endswith("imported:\n")
