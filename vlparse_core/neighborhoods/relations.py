"""Who does what to whom in a sentence, as the scene graph of its words alone states it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, cast

import torch

from vlparse_core.graphs.inflection import base_form, singular
from vlparse_core.graphs.lexicon import is_passive
from vlparse_core.graphs.reader import read_scene_graph
from vlparse_core.models.batch import batch_captions
from vlparse_core.models.checkpoint import load_checkpoint
from vlparse_core.models.positions import Positions
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.prefetch import alike
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.structure import Node, NodeType
from vlparse_core.structure.grammar import Words
from vlparse_core.structure.sentence import VERB_TAGS
from vlparse_core.syntax.node_types import TypedCaption, type_caption
from vlparse_core.syntax.tagger import shipped_tagger

_BATCH = 64
_OWNING = {"s", "'s", "'", "of"}  # These say whose a thing is, and not who acts.


class Relation(NamedTuple):
    """An agent that acts on a patient, or stands in a place by it. Both are head nouns, and the voice is active.

    `verb` is a base form, and is empty where a preposition stands alone. An action on nothing has no patient.
    """

    agent: str
    verb: str
    preposition: str
    patient: str

    @property
    def things(self) -> tuple[str, str]:
        """The agent and the patient, in the singular."""
        return singular(self.agent), singular(self.patient)

    def swapped(self) -> "Relation":
        return self._replace(agent=self.patient, patient=self.agent)

    def __str__(self) -> str:
        return " → ".join(filter(None, (self.agent, f"{self.verb} {self.preposition}".strip(), self.patient)))


Relations = tuple[Relation, ...]


@torch.no_grad()
def relations_of(sentences: Iterable[Words]) -> dict[Words, Relations]:
    """Each sentence's relations, from its tree under the `supervised` checkpoint."""
    model, found = _shipped_parser(), dict.fromkeys(sentences, cast(Relations, ()))
    distinct = [words for words in found if len(words) > 1]
    captions = list(map(type_caption, distinct, shipped_tagger(model.config.tagger).tag_all(distinct)))
    positions = [Positions(caption.tags) for caption in captions]
    for rows in alike((len(own.tokens) for own in positions), _BATCH):
        batch = batch_captions([captions[row] for row in rows], model.vocabulary, model.config, torch.device("cpu"))
        trees = model.trees(batch).argmax
        for row, tree, labels in zip(rows, trees.tolist(), model.decoder.relations(batch, trees).tolist(), strict=True):
            names = dict(zip(positions[row].tokens, (model.decoder.relation_names[n] for n in labels), strict=True))
            heads = positions[row].token_heads(tree)
            graph = read_scene_graph(captions[row], heads, [names.get(n + 1, "punct") for n in range(len(heads))])
            found[distinct[row]] = tuple(dict.fromkeys(_stated(captions[row], graph)))
    return found


def _stated(caption: TypedCaption, graph: Sequence[Node]) -> Iterator[Relation]:
    """The relationships and the actions that a graph affirms."""
    nouns = {node.id: caption.text(node.head) for node in graph if node.type == NodeType.OBJECT}
    for node in graph:
        verbs = {caption.text(token) for token in node.tokens if caption.tag(token) in VERB_TAGS}
        first, *rest = node.label.split() or [""]
        if node.negated or node.label in _OWNING:
            continue
        if node.subject is not None and node.object is not None:
            ends = nouns[node.subject], nouns[node.object]
            if first not in verbs and not first.endswith("ing"):
                yield Relation(ends[0], "", node.label, ends[1])
            elif rest[-1:] == ["by"] and is_passive(first):
                yield Relation(ends[1], base_form(first), " ".join(rest[:-1]), ends[0])
            else:
                yield Relation(ends[0], base_form(first), " ".join(rest), ends[1])
        elif node.of is not None and first in verbs and node.head > int(node.of) and not is_passive(first):
            yield Relation(nouns[node.of], base_form(first), "", "")


@lru_cache(maxsize=1)
@torch.inference_mode(False)
def _shipped_parser() -> VLGAE:
    with torch.random.fork_rng([]):  # Building a model draws numbers, which would shift a seeded fit's.
        return load_checkpoint(CHECKPOINTS / "supervised")
