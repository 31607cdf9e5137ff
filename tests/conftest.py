import functools
import gc
import os
import shutil
import sys
import zlib
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
import typer.main
from hypothesis import settings

from tests import planted
from tests.in_memory import analyse
from vlparse_core import Parser
from vlparse_core.annotation.word_vectors import WordVectors
from vlparse_core.cli.main import main
from vlparse_core.errors import SetupError
from vlparse_core.registry import installed_entry_points
from vlparse_core.store.run import write_run
from vlparse_core.structure import Alignment, Box, JointParse, Node, NodeType
from vlparse_core.vision.download import SIGLIP, model_folder
from vlparse_core.vision.owlvit import OWLVIT
from vlparse_core.vision.regions import ExtractorRecord, Regions
from vlparse_core.vision.siglip import Siglip

# The files that take longest, and fixtures that make a file one of them.
FIRST = {"flickr", "browser", "test_dmv.py", "test_jobs.py", "test_models.py", "test_ranks.py", "test_real_gold.py"}
# Fixtures for what must be installed, downloaded or given. A test that uses one is marked as `slow`.
OUTSIDE = {"chromium", "data", "detector", "pdflatex", "siglip", "spacy_model", "word_vectors"}
HUB = os.environ.get("HF_ENDPOINT")

gc.set_threshold(100_000)  # As the command line does. Or importing a library walks all earlier ones, over and over.
typer.main.get_command = functools.cache(typer.main.get_command)  # Or each call builds every command again.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
if find_spec("triton") and not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # Triton reads it when it is first imported.


@pytest.hookimpl(tryfirst=True)  # Before `-m` chooses by the marks.
def pytest_collection_modifyitems(items):
    """Mark the slow tests, and put the longest files first, so that no worker ends with one while the other waits."""
    for item in items:
        if OUTSIDE.intersection(item.fixturenames):
            item.add_marker("slow")
    first = {item.path for item in items if FIRST & {item.path.name, *item.fixturenames}}
    items.sort(key=lambda item: item.path not in first)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item):
    """Blame the test that leaves downloads pointed at its mock hub, not a later one that needs the real hub."""
    yield
    if os.environ.get("HF_ENDPOINT") != HUB:
        os.environ.pop("HF_ENDPOINT", None)
        os.environ.update({"HF_ENDPOINT": HUB} if HUB else {})
        pytest.fail(f"{item.name} left HF_ENDPOINT changed", pytrace=False)


@pytest.fixture(scope="module", autouse=True)
def frozen_objects():
    """`vlparse import` collects garbage, which would else walk every object of every library each time."""
    gc.collect()
    gc.freeze()


def unavailable(reason):
    """CI has the models, the browser and TeX, so there a skip would hide a fault."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("VLPARSE_DATA"):
        pytest.skip("VLPARSE_DATA does not name the folder of real data")
    return Path(os.environ["VLPARSE_DATA"])


@pytest.fixture(scope="session")
def detector():
    try:
        model_folder(OWLVIT.model)
    except SetupError as error:
        unavailable(str(error))


def _made_up_vectors(_, items):
    """A unit vector for each photo or sentence, by its bytes. Any two have a cosine of about 0.08, as in SigLIP."""
    seeds = (zlib.crc32(item.encode() if isinstance(item, str) else item.tobytes()) for item in items)
    vectors = np.float32([np.random.default_rng(seed).normal(0.3, 1, 4096) for seed in seeds])
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.fixture(scope="session", autouse=True)
def siglip_stand_in():
    """In this process, made-up vectors stand in for SigLIP's. A child process needs `--no-score` to be spared it."""
    stand_in = {"source": "made up", "embed_photos": _made_up_vectors, "embed_sentences": _made_up_vectors}
    own = {name: getattr(Siglip, name) for name in stand_in}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in stand_in.items():
            patch.setattr(Siglip, name, value)
        yield own


@pytest.fixture
def no_stand_in(siglip_stand_in, monkeypatch):
    """SigLIP's own code runs, whether or not its weights can be had."""
    for name, value in siglip_stand_in.items():
        monkeypatch.setattr(Siglip, name, value)


@pytest.fixture
def siglip(no_stand_in):
    """Scores come from SigLIP itself."""
    try:
        return model_folder(SIGLIP)
    except SetupError as error:
        unavailable(str(error))


@pytest.fixture(scope="session")
def word_vectors():
    vectors = WordVectors()
    try:
        vectors.similarity(["dog"], ["dog"])
    except SetupError as error:
        unavailable(str(error))
    return vectors


@pytest.fixture(scope="session")
def spacy_model():
    if not (find_spec("spacy") and find_spec("en_core_web_sm")):
        unavailable("spaCy's model is missing: python -m spacy download en_core_web_sm")
    return "en_core_web_sm"


@pytest.fixture(scope="session")
def chromium():
    from scripts.served import find_chromium  # On use, so that the other tests need no Playwright.

    return find_chromium() or unavailable("Chromium is not on the PATH")


@pytest.fixture(scope="session")
def pdflatex():
    return shutil.which("pdflatex") or unavailable("pdflatex is not on the PATH: Debian has it in texlive-latex-extra")


@pytest.fixture(scope="session")
def parser():
    return Parser.load(device="cpu", exact=True)


@pytest.fixture
def cpu():
    return torch.device("cpu")


@pytest.fixture
def vlparse(capsys):
    """Runs a command, and returns its exit status, standard output and standard error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return (stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def dog_parse():
    """A worked example: "A brown dog sits on grass ." """
    dog, grass = Box(10, 10, 50, 50), Box(0, 40, 100, 100)
    on = Alignment(NodeType.RELATIONSHIP, (dog, grass), 0.4)
    return JointParse(
        id="dog",
        tokens=("A", "brown", "dog", "sits", "on", "grass", "."),
        tags=("DT", "JJ", "NN", "VBZ", "IN", "NN", "."),
        heads=(3, 3, 4, 0, 4, 5, 4),
        alignments=(
            Alignment(),
            Alignment(NodeType.ATTRIBUTE, (dog,), 0.8),
            Alignment(NodeType.OBJECT, (dog,), 0.8),
            Alignment(),
            on,
            Alignment(NodeType.OBJECT, (grass,), 0.5),
            Alignment(),
        ),
        scene_graph=(
            Node(2, NodeType.ATTRIBUTE, "brown", (2,), 2, of=3),
            Node(3, NodeType.OBJECT, "dog", (3,), 3, box=dog),
            Node(5, NodeType.RELATIONSHIP, "sits on", (4, 5), 5, subject=3, object=6),
            Node(6, NodeType.OBJECT, "grass", (6,), 6, box=grass),
        ),
    )


class HalvesExtractor:
    """Stands in for the detector on photos of two flat halves. Each half's shade, 0 to 7, is its one-hot feature.

    Its phrase vectors tell words apart but say nothing of shades, so only training can link the two.
    """

    record = ExtractorRecord("halves", "none", image_size=8, regions=3, nms=1.0, nouns="", dimension=16)
    nouns = ("dog", "cat", "horse", "bird", "ball", "chair", "boat", "tree")
    source = ""

    def __init__(self):
        self.calls = 0

    def regions(self, pixels, boxes=None, path=None):
        self.calls += 1
        features = np.eye(16, dtype=np.float32)[[pixels[0, 0, 0] // 32, pixels[0, -1, 0] // 32]]
        halves = np.float32([[0, 0, 4, 8], [4, 0, 8, 8]])
        return Regions(np.float32([8, 8]), halves, features, *np.float32([[0, 0], [1, 1], [0, 0]]))

    def embed_phrases(self, phrases):
        words = [phrase.split()[-1] for phrase in phrases]
        return np.float32(
            [np.eye(16)[8 + self.nouns.index(w)] if w in self.nouns else np.full(16, 0.25) for w in words]
        )

    @staticmethod
    def draw(path, left, right):
        pixels = np.full((8, 8, 3), 32 * left, np.uint8)
        pixels[:, 4:] = 32 * right
        cv2.imwrite(str(path), pixels)
        return str(path)


class QuartersExtractor(HalvesExtractor):
    """The same regions, with patches: the two halves, and then the four quarters with features of their own."""

    patch_count = 6

    def regions(self, pixels, boxes=None, path=None):
        halves = super().regions(pixels)
        corners = np.float32([[x, y, x + 4, y + 4] for y in (0, 4) for x in (0, 4)])
        numbers = np.float32([[0] * 4, [1] * 4, [-1] * 4])
        quarters = Regions(halves.size, corners, np.eye(16, dtype=np.float32)[12:], *numbers)
        return replace(halves, patches=halves.followed_by(quarters))


@pytest.fixture
def halves():
    return HalvesExtractor()


@pytest.fixture
def quarters():
    return QuartersExtractor()


@pytest.fixture(scope="session")
def analysis():
    return analyse(planted.planted(), planted.gold())


@pytest.fixture(scope="session")
def planted_runs(tmp_path_factory):
    """A folder with the runs `planted` and `perfect`. Copy it before writing to it."""
    folder = tmp_path_factory.mktemp("planted") / "runs"
    write_run(folder / "perfect", planted.perfect(), planted.gold())
    write_run(folder / "planted", planted.planted(), planted.gold())
    return folder


@pytest.fixture(scope="session")
def typed_tree():
    """Reads "a/DT/2/det dog/NN/0/root"."""

    def read(text, **fields):
        tokens, tags, heads, relations = zip(*(word.split("/") for word in text.split()), strict=True)
        return JointParse(tokens=tokens, tags=tags, heads=tuple(map(int, heads)), relations=relations, **fields)

    return read


@pytest.fixture
def install_plugin(tmp_path_factory, monkeypatch):
    """Installs a module's source with entry points, given as {group: {name: attribute}}, for child processes too."""
    folder, module = tmp_path_factory.mktemp("plugin"), "outside_plugin"

    def install(source, groups):
        (folder / f"{module}.py").write_text(source, encoding="utf-8")
        (info := folder / f"{module}-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(
            "".join(
                f"[{group}]\n" + "".join(f"{name} = {module}:{attribute}\n" for name, attribute in names.items())
                for group, names in groups.items()
            )
        )
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        installed_entry_points.cache_clear()
        return module

    yield install
    installed_entry_points.cache_clear()
    sys.modules.pop(module, None)
