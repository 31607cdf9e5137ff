"""What holds for every reader. A new one is a new row of `READERS`."""

import random
from collections.abc import Callable
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats import samples
from tests.formats.damage import DAMAGES
from vlparse_core import VlparseError
from vlparse_core.formats import brackets, by_suffix, flickr, jsonl, visual_genome
from vlparse_core.formats.caption_files import flat_captions, read_captions, read_sidecar
from vlparse_core.formats.caption_table import ColumnNames
from vlparse_core.formats.coco import Coco, read_coco
from vlparse_core.formats.descriptions import read_descriptions
from vlparse_core.formats.glove import read_glove
from vlparse_core.formats.gqa import read_gqa_scenes
from vlparse_core.formats.npz import read_regions
from vlparse_core.formats.parse_table import to_table
from vlparse_core.interchange.boxes import ProposalFile
from vlparse_core.interchange.reading import read_predictions
from vlparse_core.neighborhoods.descriptions import read_grounding
from vlparse_core.structure import Failure


class Reader(NamedTuple):
    """`read` takes a path and a list for problems. `files` gives contents with their values, or values to `write`."""

    name: str
    read: Callable
    files: st.SearchStrategy
    write: Callable | None = None

    def lay_out(self, folder, drawn):
        path = folder / self.name
        if self.write:
            self.write(path, drawn)
            return path, drawn
        content, value = drawn
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path, value


def parses(path, problems):
    read = list(by_suffix.each_usable_parse(path, problems, cycles=[]))
    assert len(to_table(read)) == len(read)  # Whatever is read can be stored in a run.
    return read


def tokens(path, problems):
    return [getattr(parse, "tokens", None) for parse in parses(path, problems)]


def pairs(path, problems):
    read = jsonl.read_pairs(path)
    problems += [pair.error for pair in read if isinstance(pair, Failure)]
    return read


def captions(path, problems):
    read = read_captions(path, ColumnNames(), problems)
    return read if isinstance(read, Coco) else [(caption.photo, caption.words) for caption in read]


def karpathy(path, problems):
    return [(one.photo, one.words, one.split) for one in flat_captions(read_captions(path, ColumnNames(), problems))]


def sidecar(path, _):
    return [caption.words for caption in read_sidecar(path, "a.jpg", path.name)]


def coco(path, problems):
    read = read_coco(path, problems)
    scenes = {key: stated.scene for key, stated in read.scenes.items()}
    return [(key, caption.words, scenes.get(key)) for key, own in read.captions.items() for caption in own]


def scenes(read):
    return lambda path, problems: [stated.scene for stated in read(path, problems).values()]


def genome(path, problems):
    return visual_genome.read_genome_scenes([path], problems, lambda _: True)


def image_data(path, problems):
    return [(key, row.coco_id, row.size) for key, row in visual_genome.read_image_data(path, problems).items()]


def glove(path, _):
    rows, vectors = read_glove(path)
    return {word: vectors[row].tolist() for word, row in rows.items()}


def predictions(view):
    def read(path, problems):
        reading = read_predictions(path)
        problems += reading.problems
        to_table(one.parse for one in reading.predictions)
        return list(map(view, reading.predictions))

    return read


def spans(prediction):
    return prediction.parse.image, prediction.parse.tokens, [(one.tokens, one.ranking) for one in prediction.spans]


def proposals(path, problems):
    found = ProposalFile(path, problems).of("7.jpg")
    return found and found.boxes


READERS = [
    Reader("pairs.jsonl", pairs, samples.some(samples.PAIRS), jsonl.write_pairs),
    Reader("parses.jsonl", parses, samples.some(samples.parses()), by_suffix.write_parses),
    Reader("trees.conllu", parses, samples.some(samples.parses()), by_suffix.write_parses),
    Reader(
        "scenes.jsonl", lambda path, _: list(jsonl.each_scene(path)), samples.some(samples.scenes()), jsonl.write_scenes
    ),
    Reader("vlparse.json", parses, samples.vlparse_json()),
    Reader("trees.mrg", brackets.read_trees, samples.bracketed()),
    Reader("parses.trees", tokens, samples.tree_file()),
    Reader("vc_pcfg.json", tokens, samples.vc_pcfg()),
    Reader("graphs.csv", tokens, samples.graph_table()),
    Reader("tagged.mrg", lambda path, _: brackets.read_tagged(path), samples.tagged()),
    Reader("captions.csv", captions, samples.caption_table()),
    Reader("captions.jsonl", captions, samples.caption_json(as_lines=True)),
    Reader("captions.json", captions, samples.caption_json(as_lines=False)),
    Reader("lists.csv", captions, samples.caption_lists()),
    Reader("results.csv", captions, samples.kaggle_results()),
    Reader("dataset_coco.json", karpathy, samples.karpathy()),
    Reader("photo.txt", sidecar, samples.sidecar()),
    Reader("coco.json", coco, samples.coco()),
    Reader("gqa.json", scenes(read_gqa_scenes), samples.gqa()),
    Reader("scene_graphs.json", scenes(genome), samples.genome()),
    Reader("image_data.json", image_data, samples.genome_image_data()),
    Reader("region_descriptions.json", captions, samples.genome_regions()),
    Reader("split.txt", lambda path, _: flickr.read_split(path), samples.flickr_split()),
    Reader("flickr.token.txt", flickr.read_token_file, samples.flickr_tokens()),
    Reader("sentences.txt", flickr.read_sentences, samples.flickr_sentences()),
    Reader("boxes.xml", lambda path, _: flickr.read_boxes(path), samples.flickr_boxes()),
    Reader("glove.txt", glove, samples.glove()),
    Reader("regions.npz", lambda path, _: [array.tolist() for array in read_regions(path)], samples.regions()),
    Reader("paper.tsv", predictions(lambda one: (one.parse, one.picks)), samples.paper_tsv()),
    Reader("spans.jsonl", predictions(spans), samples.grounded_spans()),
    Reader("proposals.jsonl", proposals, samples.proposals()),
    Reader("descriptions.tsv", lambda path, _: [row[:2] for row in read_descriptions(path)], samples.descriptions()),
    Reader("descriptions.txt", lambda path, problems: read_grounding(path, None, problems), samples.description_list()),
]
every_reader = pytest.mark.parametrize("reader", READERS, ids=lambda reader: reader.name)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("readers")


@every_reader
@settings(max_examples=12)
@given(data=st.data())
def test_what_was_written_is_read(folder, reader, data):
    path, value = reader.lay_out(folder, data.draw(reader.files))
    problems = []
    assert (reader.read(path, problems), problems) == (value, [])


@every_reader
@settings(max_examples=6)
@given(data=st.data(), seed=st.integers(0, 2**32))
def test_a_damaged_file_is_read_or_its_fault_is_placed(folder, reader, data, seed):
    path, _ = reader.lay_out(folder, data.draw(reader.files))
    whole, chance = path.read_bytes(), random.Random(seed)
    for damage in DAMAGES * 4:
        path.write_bytes(damage(whole, chance))
        problems = []
        try:
            reader.read(path, problems)
        except VlparseError as error:
            problems.append(str(error))
        assert [one for one in problems if path.name not in one and not one.startswith("Line ")] == []
