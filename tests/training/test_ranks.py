"""Two gloo processes on loopback, against one process on the same work."""

import subprocess
import sys

import cv2
import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import load_file

from tests.training import pipeline
from vlparse_core.store.dataset import Contents, write_dataset
from vlparse_core.store.run import Run
from vlparse_core.structure import Failure, Pair

NOUNS = ("dog", "cat", "horse", "bird", "ball")
ENDINGS = ("", "sits on a {}", "with a red {} near a cat")


def write_inputs(work):
    """Batches of 7 are shared as 3 and 4. With 15 photos to train on, each round ends on a batch of one."""
    chance, pairs = np.random.default_rng(0), []
    (work / "npz").mkdir()
    for photo in range(25):
        cv2.imwrite(str(image := work / f"{photo}.png"), np.full((40, 40, 3), photo, np.uint8))
        corners = chance.uniform(0, 20, (2 + photo % 5, 2))
        boxes, features = np.hstack([corners, corners + 15]), chance.normal(size=(len(corners), 8))
        np.savez(work / "npz" / f"{photo}.npz", boxes=boxes, features=features)
        for turn in range(2):
            caption = f"a {chance.choice(NOUNS)} {chance.choice(ENDINGS).format(chance.choice(NOUNS))}"
            pairs.append(Pair(f"{photo}#{turn}", tokens=tuple(caption.split()), image=str(image)))
    lost = Pair("lost", tokens=("a", "dog"), image=str(work / "lost.png"))
    write_dataset(work / "data", Contents({"train": [*pairs[:40], lost], "dev": [*pairs[40:45], lost, *pairs[45:]]}))
    words = (*NOUNS, "a", "sits", "on", "with", "red", "near")
    (work / "vectors.txt").write_text("".join(f"{w} {' '.join(map(str, chance.normal(size=6)))}\n" for w in words))
    (work / "settings.toml").write_text("batch_size = 7\nepochs = 2\nheld_out = 0.25\n")


pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    write_inputs(work := tmp_path_factory.mktemp("ranks"))
    assert pipeline.run(work, work / "one") == [3, 3]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--rdzv-backend", "c10d"]
    loopback = ["--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
        arguments = [*torchrun, *loopback, pipeline.__file__, work, work / "two"]
        done = subprocess.run(arguments, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    (work / "output.txt").write_text(done.stdout + done.stderr)
    return work


@pytest.mark.parametrize("model", pipeline.MODELS)
def test_two_ranks_have_one_processs_losses_and_gradients(work, model):
    alone = load_file(work / "one" / f"{model}-0.safetensors")
    assert len({name.split()[0] for name in alone}) == (2 if model == "dmv" else 12)
    for rank in (0, 1):
        torch.testing.assert_close(load_file(work / "two" / f"{model}-{rank}.safetensors"), alone, atol=1e-5, rtol=1e-3)
    one, two = (pd.read_csv(work / name / model / "curves.csv") for name in ("one", "two"))
    pd.testing.assert_frame_equal(two, one, atol=2e-4)


def test_ranks_share_the_photos_and_extract_each_once(work):
    """Of the 20 training photos, and then of the 5 in dev."""
    assert sorted(len(np.load(shard)) for shard in (work / "two" / "features").glob("regions-*")) == [2, 3, 10, 10]


def test_ranks_write_one_run_in_order_with_its_failures(work):
    one, two = (Run.open(work / name / "run").parses() for name in ("one", "two"))
    assert two == one
    assert [parse.id for parse in two][4:7] == ["22#0", "lost", "22#1"]
    assert [isinstance(parse, Failure) for parse in two] == [False] * 5 + [True] + [False] * 5


def test_the_first_rank_alone_reports_every_ranks_failures(work):
    output = (work / "output.txt").read_text()
    assert "rank 0: [3, 3]" in output
    assert "rank 1: [0, 0]" in output
    assert output.count("holds the regions of 20 of these photos") == 1
    assert output.count("Cannot read the photo") == 2
