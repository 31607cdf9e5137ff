"""`predict --no-score` from cached features, against another version of vlparse on the same captions and regions."""

import io
import json
import shutil
import subprocess
import tarfile
from dataclasses import asdict, replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.generated_corpus import CAPTIONS_A_PHOTO, generate
from benchmarks.starting import python_seconds
from vlparse_core.formats.jsonl import write_pairs
from vlparse_core.vision.owlvit import OWLVIT

_ROOT = Path(__file__).parents[1]
_DATA, _ROUNDS = ("assets", "checkpoints"), 3


def predict_seconds(work: Path, release: str, captions: int) -> tuple[float, float]:
    """The median seconds of our whole command and of the release's, which take turns.

    `release` is a git revision or a checkout's folder. A first round, which is not counted, caches each one's phrases.
    """
    pairs, cache = generate(work := work.resolve(), captions // CAPTIONS_A_PHOTO, patches=True)
    write_pairs(file := work / "pairs.jsonl", (replace(pair, tags=None) for pair in pairs))
    with TemporaryDirectory(dir=work) as scratch:
        _unpack(release, theirs := Path(scratch, "code"))
        features = _first_cache(cache.folder, Path(scratch, "features"))
        has_score = any(b"--no-score" in path.read_bytes() for path in theirs.glob("vlparse_core/cli/*.py"))

        def predict(code: Path, *options: object) -> float:
            shutil.rmtree(run := Path(scratch, "run"), ignore_errors=True)
            command = "-m", "vlparse_core", "predict", file, "--output", run, "--device=cpu", "--features"
            return python_seconds(*command, *options, folder=code)

        rounds = [
            (predict(_ROOT, cache.folder, "--no-score"), predict(theirs, features, *["--no-score"] * has_score))
            for _ in range(_ROUNDS + 1)
        ]
    ours, other = map(median, zip(*rounds[1:], strict=True))
    return ours, other


def _unpack(release: str, folder: Path) -> None:
    """Lay the release's core out as it would be installed, so that Python finds it in `folder`."""
    if Path(release).is_dir():
        for name in ("vlparse_core", *_DATA):
            shutil.copytree(Path(release, name), folder / name)
    else:
        archive = subprocess.check_output(["git", "archive", release, "vlparse_core", *_DATA], cwd=_ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    for name in _DATA:
        (folder / name).rename(folder / "vlparse_core" / name)


def _first_cache(ours: Path, folder: Path) -> Path:
    """A cache of the same photos under the manifest of version 2, which every later version opens too."""
    folder.mkdir()
    for shard in (*ours.glob("regions-*"), *ours.glob("patches-*")):
        (folder / shard.name).hardlink_to(shard)
    record = {key: value for key, value in asdict(OWLVIT).items() if key not in ("hub_sha256", "norm_eps")}
    (folder / "features.json").write_text(json.dumps({"version": 2, "extractor": record}))
    return folder
