"""Support, instances and the score, on their way in, out and into gold."""

from dataclasses import replace

from tests.formats.reading import read_parses
from tests.supported import DOGS, LEFT, RIGHT, stated, supported
from vlparse_core.annotation.automatic import rewritten
from vlparse_core.annotation.refinement.editable import as_editable
from vlparse_core.annotation.refinement.gold import as_gold
from vlparse_core.annotation.refinement.starting import start_refinement
from vlparse_core.formats.jsonl import write_parses
from vlparse_core.interchange.projection import project
from vlparse_core.store.dataset import Contents, Dataset, write_dataset
from vlparse_core.store.run import Run, write_run


def estimates(parse):
    return {parse.score, parse.reattachments, *(one for node in parse.scene_graph for one in (node.support, node.cost))}


def test_import_and_export_keep_them_all(vlparse, tmp_path):
    write_parses(tmp_path / "in.jsonl", [supported()])
    vlparse("import", tmp_path / "in.jsonl", "--output", tmp_path / "run")
    vlparse("export", tmp_path / "run", "--output", tmp_path / "out.conllu")
    assert read_parses(tmp_path / "out.conllu") == [supported()]


def test_projection_carries_them_to_other_tokens():
    split = project(supported(), ("Tw", "o", "dogs", "near", "a", "red", "bus"))
    assert [(one.token, one.words_head, one.odds) for one in split.reattachments] == [(6, 3, 3.5)]
    assert (split.score, split.scene_graph[0].instances) == (supported().score, (LEFT, RIGHT))
    assert project(supported(), ("Two", "dogs", "near", "a", "redbus")).reattachments is None


def test_a_models_estimates_stay_out_of_gold_and_stated_support_stays_in(tmp_path):
    parses = [supported(), replace(stated(), id="stated")]
    write_run(tmp_path / "run", parses, parses)
    write_dataset(tmp_path / "data", Contents({"dev": [one.as_pair() for one in parses]}, {"dev": parses}))
    (dataset := Dataset.open(tmp_path / "data")).write_parses("silver", "dev", parses)
    for estimated, certain in (Run.open(tmp_path / "run").gold(), dataset.gold("dev"), dataset.silver("dev")):
        assert (estimates(estimated), certain) == ({None}, parses[1])
    assert estimates(rewritten(supported())) == {None}


def test_a_refinement_takes_over_nothing_of_a_model_that_annotators_do_not_see(tmp_path):
    write_run(tmp_path / "run", [supported()], None)
    sample = start_refinement(tmp_path / "run", tmp_path / "refinement", 1).refinement.sample(1)
    gold = as_gold(sample, as_editable(sample))
    assert (estimates(gold), gold.scene_graph[0].instances, gold.scene_graph[0].box) == ({None}, None, DOGS)


def test_refined_gold_keeps_its_support_and_instances_until_their_box_changes():
    def kept(refined):
        return [(node.support, node.instances) for node in as_gold(stated(), refined).scene_graph]

    dogs, *others = (editable := as_editable(stated())).scene_graph
    assert kept(editable) == [(1, (LEFT, RIGHT)), (0, None), (0, None), (0, None)]
    moved = replace(editable, scene_graph=(replace(dogs, box=LEFT), *others))
    assert kept(moved) == [(None, None), (None, None), (0, None), (0, None)]
