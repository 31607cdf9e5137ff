"""An extractor from another package, through the commands."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.cli.own_files import PREDICT, TRAIN, write_corpus
from vlparse_core import VlparseError
from vlparse_core.plugins import BaseExtractor
from vlparse_core.registry import installed_entry_points
from vlparse_core.store.run import Run
from vlparse_core.structure import Box
from vlparse_core.vision.cache import FeatureCache
from vlparse_core.vision.extractors import open_extractor

PLUGIN = """
from vlparse_core.plugins import BaseExtractor

class Halves(BaseExtractor):
    dimension = 3

    def detect(self, pixels):
        height, width, _ = pixels.shape
        boxes = [[0, 0, width // 2, height], [width // 2, 0, width, height]]
        return boxes, [pixels[:, x1:x2].mean((0, 1)) for x1, _, x2, _ in boxes]
"""
FEATURES = ("features", "data", "--extractor", "Halves", "--features", "out/features")
HALVES = [[0, 0, 4, 8], [4, 0, 8, 8]]
PIXELS = np.zeros((8, 8, 3), np.uint8)


@pytest.fixture
def plugin(install_plugin):
    return install_plugin(PLUGIN, {"vlparse.extractors": {"halves": "Halves"}})


@pytest.fixture
def trained(plugin, vlparse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus()
    assert [vlparse(*command)[0] for command in (FEATURES, TRAIN)] == [0, 0]


def test_predict_and_parse_reopen_it_by_the_checkpoints_record(trained, vlparse):
    assert vlparse(*PREDICT)[0] == 0
    assert {parse.proposals for parse in Run.open(Path("out/run")).parses()} == {tuple(map(tuple, HALVES))}
    assert json.loads(vlparse("parse", "cat.png", "A cat", "--checkpoint", "out/model")[1])["proposals"] == HALVES
    assert not FeatureCache(Path("out/features")).record.is_published


def test_once_it_is_uninstalled_its_cache_still_trains_and_what_needs_it_says_so(trained, plugin, vlparse):
    (Path(sys.modules[plugin].__file__).parent / f"{plugin}-1.0.dist-info" / "entry_points.txt").unlink()
    installed_entry_points.cache_clear()
    assert vlparse(*TRAIN)[0] == 0
    for command in (PREDICT, ("train", "data", "--features", "out/features", "--output", "other")):
        status, _, errors = vlparse(*command)
        assert status == 1
        assert "the extractor 'halves', which is not installed" in " ".join(errors.split())
        assert "owlvit, faster-rcnn, selective-search, npz." in " ".join(errors.split())


def test_another_version_of_it_is_refused(trained, plugin, vlparse, monkeypatch):
    monkeypatch.setattr(sys.modules[plugin].Halves, "version", "2")
    assert ["another extractor" in vlparse(*command)[2] for command in (FEATURES, PREDICT)] == [True, True]


def test_the_help_lists_it_without_importing_it_or_torch(plugin):
    command = [sys.executable, "-X", "importtime", "-m", "vlparse_core", "features", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "halves." in done.stdout
    assert imported & {"typer", "torch", "numpy", plugin} == {"typer"}


@pytest.mark.parametrize(("name", "source"), [("halves", Path()), ("owlvit", Path()), ("npz", None)])
def test_a_source_is_given_only_where_it_is_read(plugin, cpu, name, source):
    with pytest.raises(VlparseError, match="--from names"):
        open_extractor(name, source, cpu)


def detecting(*parts):
    return type("Fixed", (BaseExtractor,), {"dimension": 2, "detect": lambda *_: parts})(torch.device("cpu"))


def test_the_likeliest_come_first_and_a_given_box_borrows_the_features_of_the_nearest():
    extractor = detecting(HALVES, torch.tensor([[3, 4], [0, 2]], dtype=torch.bfloat16), np.array([0.25, 0.5]))
    proposed, given = extractor.regions(PIXELS), extractor.regions(PIXELS, [Box(1, 1, 5, 5)])
    assert proposed.boxes.tolist() == HALVES[::-1]
    np.testing.assert_allclose(np.exp(proposed.confidence), [0.5, 0.25])
    assert given.proposals == ((1, 1, 5, 5),)
    np.testing.assert_allclose(given.features, [[0.6, 0.8]])


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (([], []), "N above 0"),
        ((HALVES, [[1, 0]]), r"has \[2, 4\], \[1, 2\]"),
        ((HALVES, np.eye(2, 3)), "features of size 3, not 2"),
        ((HALVES, [[1, 0], [0, np.nan]]), "finite"),
        ((HALVES, np.eye(2), [3, -1]), "from 0 to 1"),
        (([[0, 0, 0.5, 1]], [[1, 0]]), "in pixels"),
        (([[4, 4, 2, 2]], [[1, 0]]), "x1 < x2"),
        (([[0, 0, 80, 80]], [[1, 0]]), "outside the 8 × 8 photo"),
    ],
)
def test_bad_detections_are_named_with_their_photo(parts, message):
    with pytest.raises(VlparseError, match=rf"for a\.png .*{message}"):
        detecting(*parts).regions(PIXELS, path="a.png")
