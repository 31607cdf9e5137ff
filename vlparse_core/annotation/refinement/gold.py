"""A refined sample as gold, and that gold in a file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vlparse_core.annotation.refinement.editable import as_editable, box_of, tokens_of, with_graph
from vlparse_core.errors import VlparseError
from vlparse_core.formats.by_suffix import write_parses
from vlparse_core.formats.parse_formats import listed_suffixes
from vlparse_core.store.outputs import OutputFile
from vlparse_core.store.refinement import Refinement
from vlparse_core.structure import BoxedPhrase, JointParse, Node
from vlparse_core.structure.alignment import head_alignments
from vlparse_core.structure.sentence import PUNCTUATION_TAGS


def as_gold(start: JointParse, refined: JointParse) -> JointParse:
    """The starting sample with the refined tags, tree and graph, less what it said of the parts that have changed."""
    before = as_editable(start)
    kept = [_keeps_relation(start, refined, token) for token in tokens_of(start)]
    relations = start.relations and tuple(r if same else None for r, same in zip(start.relations, kept, strict=True))
    return replace(
        before,
        tags=refined.tags,
        heads=refined.heads,
        relations=relations,
        alignments=head_alignments(refined.scene_graph, len(start.tokens)),
        scene_graph=tuple(_refined_nodes(start, refined)),
        lemmas=start.lemmas,
        brackets=start.brackets,
        # A word's rule rests on the words around it, so one change puts them all in doubt.
        rewriting=start.rewriting if all(kept) and _unboxed(before) == _unboxed(refined) else None,
        boxed_phrases=tuple(_refined_phrases(start.boxed_phrases or (), before, refined)) or None,
    )


def export_gold(refinement: Refinement, gold: Sequence[JointParse], output: Path) -> list[str]:
    """Write gold to a file in the format that its name gives, and return a message for whatever that cannot hold."""
    if not output.suffix:
        raise VlparseError(f"{output} is no dataset or run. Name one, or a file that ends in {listed_suffixes()}.")
    photos = (refinement.links.path(image) for image in refinement.stored_photos())
    with OutputFile(output, (refinement.source,), lambda: photos).writing() as draft:
        return write_parses(draft, gold, suffix=output.suffix)


def _keeps_relation(start: JointParse, refined: JointParse, token: int) -> bool:
    """Whether the word has its head still, and its tag has not turned it into punctuation or out of it."""
    was_mark, is_mark = ((one.tag(token) or "").upper() in PUNCTUATION_TAGS for one in (start, refined))
    return start.heads[token - 1] == refined.heads[token - 1] and was_mark == is_mark


def _unboxed(parse: JointParse) -> JointParse:
    return with_graph(parse, [replace(node, box=None) for node in parse.scene_graph], {})


def _refined_nodes(start: JointParse, refined: JointParse) -> Iterator[Node]:
    """The refined nodes. One whose words and boxes are as they were keeps its support and instances."""
    known = {_statement(node, start): node for node in start.without_estimates().scene_graph}
    for node in refined.scene_graph:
        before = known.get(_statement(node, refined))
        yield replace(node, support=before.support, instances=before.instances) if before else node


def _statement(node: Node, parse: JointParse) -> tuple[object, ...]:
    objects = (_statement(one, parse) for name in node.arguments for one in parse.scene_graph if one.id == name)
    return node.type, node.head, frozenset({node.head, *node.tokens}), node.box, node.negated, *objects


def _refined_phrases(phrases: Sequence[BoxedPhrase], before: JointParse, refined: JointParse) -> Iterator[BoxedPhrase]:
    """The boxed phrases that still hold after refinement.

    A phrase whose object has a new box takes that box alone, and one whose object has lost its box goes.
    """
    for phrase in phrases:
        if (box := box_of(refined, phrase.head)) == box_of(before, phrase.head):
            yield phrase
        elif box:
            yield replace(phrase, boxes=(box,))
