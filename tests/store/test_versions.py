"""Each folder `version_N` holds what the code of that version wrote. Add to them, and never make one again."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.formats.reading import read_parses
from tests.paragraph import paragraph
from tests.store.line import fit_line
from tests.supported import stated, supported
from vlparse_core import Parser, VlparseError
from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.filters.selection import select
from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.inference.cosines import CosineProvider
from vlparse_core.inference.features import FeatureProvider
from vlparse_core.models.checkpoint import load_checkpoint
from vlparse_core.neighborhoods.background import BACKGROUND, Background
from vlparse_core.neighborhoods.sweep import SWEEP
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.store.checkpoint import CHECKPOINT, checkpoint_record
from vlparse_core.store.dataset import DATASET, Dataset
from vlparse_core.store.earlier_gold import EARLIER_GOLD, EarlierGold
from vlparse_core.store.grammar import GRAMMAR, read_grammar
from vlparse_core.store.job import JOB, Job
from vlparse_core.store.notes import NOTES, Notes
from vlparse_core.store.refinement import REFINEMENT, Refinement
from vlparse_core.store.run import RUN, Run, StoredParses
from vlparse_core.structure import Box, BoxedPhrase, Failure, Pair, Rewrite, Scene, SceneObject, SceneRelationship
from vlparse_core.structure.scene_graph import given_triples
from vlparse_core.syntax.constituency import CONSTITUENCY, ConstituencyParser
from vlparse_core.syntax.tagger import TAGGER, Tagger
from vlparse_core.vision.cache import FEATURES, FeatureCache
from vlparse_core.vision.regions import photo_key
from vlparse_core.vision.siglip import Siglip

PHOTO = Path(__file__).with_name("version_1") / "photo.png"


def stored(version, name):
    return Path(__file__).with_name(f"version_{version}") / name


def whole_dataset(folder):
    dataset = Dataset.open(folder)
    return [read(split) for split in dataset.splits for read in (dataset.pairs, dataset.gold, dataset.scenes)]


def whole_run(folder):
    return (run := Run.open(folder)).parses(), run.has_gold and run.gold()


def whole_cache(folder):
    cache, key = FeatureCache(folder), photo_key(PHOTO)
    return key in cache and (cache.regions(key), cache.patches(key), cache.score_vectors([key]))


def whole_refinement(folder):
    refinement = Refinement.open(folder)
    saved = [*refinement.answers(), *refinement.settlements()]
    return refinement.samples(range(1, len(refinement) + 1)), [one.parse for one in saved], refinement.left_out()


def whole_job(folder):
    return (job := Job.open(folder)).state, job.progress, job.script


OF_USERS = {
    DATASET: whole_dataset,
    RUN: whole_run,
    FEATURES: whole_cache,
    CHECKPOINT: lambda folder: (load_checkpoint(folder), checkpoint_record(folder)),
    REFINEMENT: whole_refinement,
    EARLIER_GOLD: lambda folder: [StoredParses(file).read() for file in EarlierGold.open(folder).files],
    NOTES: lambda folder: (Notes(folder).slices(), Notes(folder).on_errors("mine")),
    JOB: whole_job,
    GRAMMAR: read_grammar,
    SWEEP: SWEEP.read,
}
SHIPPED_ONLY = {TAGGER: Tagger.load, CONSTITUENCY: ConstituencyParser.load, BACKGROUND: Background.load}


def fixture_of(layout, version):
    if layout in SHIPPED_ONLY:
        return CHECKPOINTS / layout.kind
    return stored(version, f"{layout.kind}.json" if layout in (GRAMMAR, SWEEP) else layout.kind)


def manifest_of(layout, path):
    return path if path.is_file() else layout.manifest(path)


def copied(path, folder):
    return Path((shutil.copy if path.is_file() else shutil.copytree)(path, folder / path.name))


def kind_of(layout):
    return layout.kind


@pytest.mark.parametrize("layout", OF_USERS, ids=kind_of)
def test_every_version_so_far_has_a_fixture_that_opens(layout, tmp_path_factory):
    for version in range(1, layout.version + 1):
        path = copied(fixture_of(layout, version), tmp_path_factory.mktemp("copy"))
        assert json.loads(manifest_of(layout, path).read_bytes())["version"] == version
        assert OF_USERS[layout](path)


@pytest.mark.parametrize("layout", OF_USERS | SHIPPED_ONLY, ids=kind_of)
def test_a_newer_version_is_refused_by_name(layout, tmp_path):
    manifest = manifest_of(layout, path := copied(fixture_of(layout, layout.version), tmp_path))
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"version": layout.version + 1}))
    message = f"has {layout.kind} format {layout.version + 1}, and this release reads up to {layout.version}. Upgrade"
    with pytest.raises(VlparseError, match=f"{re.escape(str(path))}.*{message}"):
        (OF_USERS | SHIPPED_ONLY)[layout](path)


@pytest.mark.parametrize("layout", OF_USERS, ids=kind_of)
@settings(suppress_health_check=[HealthCheck.too_slow])
@given(data=st.data())
def test_a_damaged_copy_opens_or_gives_the_projects_error(layout, tmp_path_factory, data):
    path = copied(fixture_of(layout, layout.version), tmp_path_factory.mktemp("damaged"))
    files = [path] if path.is_file() else sorted(filter(Path.is_file, path.rglob("*")))
    file = files[data.draw(st.integers(0, len(files) - 1))]
    content = file.read_bytes()
    harm = data.draw(st.sampled_from(["lost", "cut", "changed", *["retyped"] * content.startswith(b'{\n "version"')]))
    place = data.draw(st.integers(0, len(content) - 1))
    if harm == "lost":
        file.unlink()
    elif harm == "retyped":
        record = json.loads(content)
        value = data.draw(st.sampled_from([None, -1, "x", [], [1], {}, {"x": 1}]))
        file.write_text(json.dumps(record | {data.draw(st.sampled_from(sorted(record))): value}))
    else:
        rest = b"" if harm == "cut" else data.draw(st.binary(min_size=1, max_size=1)) + content[place + 1 :]
        file.write_bytes(content[:place] + rest)
    try:
        OF_USERS[layout](path)
    except VlparseError as error:
        assert path.name in str(error)


def test_a_dataset_of_version_1_opens_whole(dog_parse):
    dataset = Dataset.open(stored(1, "dataset"))
    assert dataset.pairs("dev") == [Pair("dog", tokens=dog_parse.tokens, image="sample:cat")]
    assert (dataset.gold("dev"), dataset.silver("dev"), dataset.scenes("dev")) == ([dog_parse], [], [])


@pytest.mark.parametrize(
    ("version", "language", "tags"),
    [(2, "en", None), (3, "fr", ("DET", "ADJ", "NOUN", "VERB", "ADP", "NOUN", "PUNCT"))],
)
def test_a_later_dataset_opens_whole(dog_parse, version, language, tags):
    dataset = Dataset.open(stored(version, "dataset"))
    things = (SceneObject("1", "dog", Box(0, 0, 1, 1), ("brown",)), SceneObject("2", "grass", Box(0, 0, 9, 9)))
    assert dataset.pairs("dev") == [Pair("dog", tokens=dog_parse.tokens, image="sample:cat", tags=tags)]
    assert (dataset.note, dataset.language, dataset.gold("dev")) == ("A note", language, [dog_parse])
    assert dataset.silver("dev") == [replace(dog_parse, heads=(2, 3, 4, 0, 4, 5, 4))]
    assert dataset.scenes("dev") == [Scene("sample:cat", things, (SceneRelationship("1", "on", "2"),))]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_run_opens_with_its_parses_and_its_note(dog_parse, version):
    run = Run.open(stored(version, "run"))
    assert (run.parses(), run.note) == ([dog_parse, Failure("cat", "The caption is empty.")], "A note")
    assert run.parse_table.read([0], ("id", "tokens", "heads"))[0].heads == dog_parse.heads


def test_a_run_opens_with_its_gold_and_what_its_version_kept_of_the_checkpoint(dog_parse):
    first, second, third = (Run.open(stored(version, "run")) for version in (1, 2, 3))
    assert first.gold() == second.gold() == [dog_parse]
    assert (second.checkpoint["name"], second.prediction) == ("mine", {})
    phrase = BoxedPhrase((1, 2, 3), 3, (Box(0, 0, 1, 1), Box(2, 2, 3, 3)), ("animals",))
    more = {"lemmas": dog_parse.tokens, "rewriting": (Rewrite(None, 3, "a"),) * 7, "boxed_phrases": (phrase,)}
    assert third.gold() == [replace(dog_parse, **more)]
    assert [row["total"] for row in third.checkpoint["curves"]] == [1.621, 1.4156, 1.2372]
    assert (third.checkpoint["config"]["hidden"], third.prediction["inputs"]) == (8, "0" * 16)


def test_stores_that_note_their_home_find_the_photo_that_has_moved_with_them(dog_parse):
    parse = replace(dog_parse, image=str(PHOTO.resolve()))
    dataset, run = Dataset.open(stored(4, "dataset")), Run.open(stored(4, "run"))
    refinement = Refinement.open(stored(2, "refinement"))
    assert dataset.gold("dev") == run.parses()[:1] == [refinement.sample(1)] == [parse]
    others = [*dataset.pairs("dev"), *dataset.silver("dev"), *dataset.scenes("dev"), *run.gold()]
    assert [one.image for one in others] == [parse.image] * 4
    assert refinement.answer(1, "first").parse == replace(parse, heads=(3, 3, 0, 3, 4, 5, 3))


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_checkpoint_and_a_feature_cache_parse_as_they_did(halves, cpu, tmp_path, version):
    (then,) = read_parses(stored(version, "checkpoint-parse.jsonl"))
    features = FeatureProvider(halves, halves)
    halves.embed_phrases = None  # The cache has them all.
    phrases = ["a big dog", "a cat", "big", "sits", "near"]
    features.fill_cache(copied(stored(version, "features"), tmp_path), [str(PHOTO)], phrases)
    now = Parser(load_checkpoint(stored(version, "checkpoint")), features, cpu, {}).parse(PHOTO, then.tokens)
    graph, alignments = list(then.scene_graph), list(then.alignments)
    if version == 1:  # Its tree hangs "near" from "cat", and its graph wrongly left that word out.
        graph[2] = replace(graph[2], id=5, head=5, label="sits near", tokens=(4, 5))
        alignments[4] = alignments[3]
    assert (now.heads, list(now.scene_graph), halves.calls) == (then.heads, graph, 0)
    np.testing.assert_allclose(now.head_posteriors, then.head_posteriors, atol=1e-4)
    np.testing.assert_allclose(*([one.score for one in own] for own in (now.alignments, alignments)), atol=1e-4)


@pytest.mark.parametrize(("version", "passes"), [(1, 1), (2, 1), (3, 1), (4, 0)])
def test_a_feature_cache_keeps_its_regions_and_gains_the_patches_that_it_lacks(quarters, tmp_path, version, passes):
    folder = copied(stored(version, "features"), tmp_path)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for _ in range(2):
        (features := FeatureProvider(quarters, None)).reads_patches = True
        features.fill_cache(folder, [str(PHOTO)])
        regions = features.regions(PHOTO)
        assert (regions.proposals, regions.patches.proposals[2]) == (((0, 0, 4, 8), (4, 0, 8, 8)), (0, 0, 4, 4))
        assert regions.patches.features.argmax(1).tolist() == [*regions.features.argmax(1), 12, 13, 14, 15]
    assert quarters.calls == passes
    assert before == {path: path.read_bytes() for path in before}


def test_a_feature_cache_of_version_4_keeps_siglips_vectors(no_stand_in, cpu):
    (cosines := CosineProvider(Siglip(cpu))).keep_in(FeatureCache(stored(4, "features")))
    cosines.model.embed_photos = cosines.model.embed_sentences = None
    assert cosines.of([PHOTO], ["A big dog."]).item() == pytest.approx(0.6)


def test_only_a_checkpoint_from_version_5_weighs_the_photos_evidence():
    configs = [load_checkpoint(stored(version, "checkpoint")).config for version in range(1, 6)]
    assert [one.gives_support for one in configs] == [False, False, False, False, True]
    assert configs[-1].evidence_weight == 2


def test_a_checkpoint_of_version_4_parses_as_it_did():
    parser = Parser.load(stored(4, "checkpoint"), "cpu")
    for then in read_parses(stored(4, "checkpoint-parse.jsonl")):
        now = parser.parse(None, then.tokens)
        assert (now.tags, now.heads) == (then.tags, then.heads)
        np.testing.assert_allclose(now.head_posteriors, then.head_posteriors, atol=1e-4)


def test_conll_u_with_a_comment_of_version_1_opens_whole(dog_parse):
    assert read_parses(stored(1, "parses.conllu")) == [dog_parse]


def test_conll_u_with_a_newer_comment_is_refused_by_name(tmp_path):
    (path := tmp_path / "newer.conllu").write_text(
        stored(1, "parses.conllu").read_text().replace('"version": 1', '"version": 4')
    )
    with pytest.raises(VlparseError, match=r"reads up to version 3, not 4\. Upgrade"):
        read_parses(path)


def test_an_unfinished_training_of_version_2_resumes_and_a_newer_one_is_refused_and_kept(tmp_path, capsys):
    state = copied(stored(2, "line.unfinished.safetensors"), tmp_path)
    assert fit_line(state) == [pytest.approx(row) for row in fit_line(tmp_path / "afresh")]
    assert "Resuming after epoch 1." in capsys.readouterr().err
    state.write_bytes(newer := state.read_bytes().replace(b'"version":"2"', b'"version":"3"'))
    with pytest.raises(VlparseError, match="has training format 3, and this release reads up to 2"):
        fit_line(state)
    assert state.read_bytes() == newer


def test_stores_keep_a_texts_sentences_and_its_denials():
    dataset, run = Dataset.open(stored(5, "dataset")), Run.open(stored(5, "run"))
    (parse,), gold = run.parses(), paragraph()
    assert dataset.gold("dev") == run.gold() == [Refinement.open(stored(3, "refinement")).sample(1)] == [gold]
    assert dataset.pairs("dev")[0].sentences == parse.sentences == ((1, 10), (11, 19), (20, 25), (26, 32))
    assert parse.head_posteriors == tuple(tuple(float(head == own) for head in range(33)) for own in gold.heads)
    assert read_parses(stored(2, "parses.conllu")) == [gold]


def test_stores_keep_support_and_the_score():
    run, dataset = Run.open(stored(6, "run")), Dataset.open(stored(6, "dataset"))
    assert run.parses() == read_parses(stored(3, "parses.conllu")) == [supported()]
    assert dataset.gold("dev") == [Refinement.open(stored(4, "refinement")).sample(1)] == [stated()]


def test_a_run_keeps_brackets_and_triples():
    (parse,) = Run.open(stored(6, "brackets")).parses()
    assert (parse.brackets, given_triples(parse.scene_graph)) == (((1, 3, "S"), (1, 2, None)), [("cat", "on", "mat")])


def test_a_run_with_an_index_of_version_2_gets_one_with_support(tmp_path, monkeypatch):
    monkeypatch.setattr("vlparse_core.analysis.indexing.SMALL", 0)
    shutil.unpack_archive(stored(2, "indexed-run.tar.xz"), tmp_path, filter="data")
    run = OpenRun.of(Run.open(tmp_path / "run"))
    assert run.stored.parses()[0].heads == paragraph().heads
    assert (run.dashboard.scores.rates["dda"].percent, run.dashboard.plots["support"].marks) == (100, [])
    assert not len(select(run.analysis, Filter(flag=("unsupported", "reattached")), "lowest score").numbers)


def test_a_checkpoint_of_version_6_parses_by_its_induced_classes():
    parse = Parser.load(stored(6, "checkpoint"), "cpu").parse(None, "ko bish nor hant ma yor")
    assert [tag.rstrip("12345") for tag in parse.tags] == ["FUN", "ATT", "OBJ", "PRED", "LINK", "OBJ"]
    assert parse.heads == (3, 3, 4, 0, 4, 5)
