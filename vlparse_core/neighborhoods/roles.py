"""The test of roles: whether a relation is likelier as it is stated, or with its agent and its patient swapped.

The evidence is what the grounding's descriptions say of such things, and what such things do in general.
"""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn.functional import softplus

from vlparse_core.graphs.inflection import singular
from vlparse_core.neighborhoods.relations import Relation, Relations
from vlparse_core.progress import track
from vlparse_core.syntax.word_table import DIMENSION, word_table

_COSINE_LEVELS = torch.tensor([0.3, 0.5, 0.7])  # Words count as alike above each of these, and then if they are equal.
_MATCHES = 6 * (len(_COSINE_LEVELS) + 1)
_LEAST_SHARE = 0.02
_DESCRIPTION_COUNTS = (1, 1, 2, 3, 5, 8, 11, 11, 11, 20)
_MAX_QUERIES = 16
# Few videos have a ball that hits a boy, or a dog that chases a cat. So that descriptions decide such cases, these
# shares of the training groundings are turned round whole, or are recast with two like things.
_REVERSED_SHARE, _RECAST_SHARE = 0.04, 0.12
_COMMON_AGENTS, _NEIGHBOURS = 60, 4


class RoleSources(NamedTuple):
    """The knowledge that a `RoleModel` may use. All of it is used, except to measure a part."""

    descriptions: bool = True
    habits: bool = True  # Which things act on which in the training groundings.
    vectors: bool = True  # Without them a word is like no other, and no habit is learned.


ALL_SOURCES = RoleSources()


class RoleInputs(NamedTuple):
    """Relations as a `RoleModel` reads them: each as it is stated, and then swapped."""

    rows: Int[Tensor, "relation order part"]  # In the table of word vectors.
    matches: Float[Tensor, "relation order match"]
    kinds: Float[Tensor, "relation order 3"]  # Whether there is a verb and a preposition, and how many descriptions.


class RoleModel(nn.Module):
    """Gives the log odds that a relation is the right way round. A swap negates them."""

    def __init__(self, sources: RoleSources = ALL_SOURCES) -> None:
        super().__init__()
        self.sources = sources
        self.noun, self.link = nn.Linear(DIMENSION, 12), nn.Linear(2 * DIMENSION, 8)
        self.dropout = nn.Dropout(0.2)
        self.network = nn.Sequential(nn.Linear(2 * 12 + 8 + 2 * _MATCHES + 3, 48), nn.GELU(), nn.Linear(48, 1))

    def forward(self, inputs: RoleInputs) -> Float[Tensor, " relation"]:
        vectors = self.dropout(word_table().vectors[inputs.rows]) * (self.sources.habits and self.sources.vectors)
        agent, verb, preposition, patient = vectors.unbind(2)
        matches = inputs.matches * self.sources.descriptions
        parts = self.noun(agent), self.noun(patient), self.link(torch.cat([verb, preposition], -1))
        stated, swapped = self.network(torch.cat([*parts, matches, matches.flip(1), inputs.kinds], -1))[..., 0].T
        return stated - swapped

    @torch.no_grad()
    def log_odds(self, relations: Sequence[Relation], descriptions: Sequence[Relations]) -> list[float]:
        """Each relation's log odds. One that a description states is never less likely than its reverse."""
        stated = {one for own in descriptions for one in own} if self.sources.descriptions else set()
        scores = self(self.inputs(relations, descriptions)).tolist() if relations else []
        return [max(score, 0.0) if one in stated else score for one, score in zip(relations, scores, strict=True)]

    def inputs(self, relations: Sequence[Relation], descriptions: Sequence[Relations]) -> RoleInputs:
        """The relations, each with the share of the descriptions that state its like, in whole or in part."""
        both = [one for relation in relations for one in (relation, relation.swapped())]
        counts = Counter(relation for own in descriptions for relation in own)
        described = list(counts)
        shares = torch.tensor(list(counts.values())) / len(descriptions)
        acts = shares * torch.tensor([bool(one.verb) for one in described])
        agents, verbs, patients = (
            self._likeness([one[part] for one in both], [one[part] for one in described]) for part in (0, 1, 3)
        )
        same_verb = verbs[-1:].maximum(verbs[1:2] / 2)
        pairs = agents * patients
        matches = [pairs @ shares, pairs * same_verb @ acts]
        matches += [one @ acts for one in (agents, patients, agents * same_verb, patients * same_verb)]
        kinds = [(bool(one.verb), bool(one.preposition), min(len(descriptions), 20) ** -0.5) for one in both]
        rows = torch.tensor([[word_table().row(word.partition(" ")[0]) for word in one] for one in both])
        columns = rows, (torch.cat(matches).T / _LEAST_SHARE).log1p() / 2, torch.tensor(kinds)
        return RoleInputs(*(column.unflatten(0, (-1, 2)) for column in columns))

    def _likeness(self, words: Sequence[str], others: Sequence[str]) -> Float[Tensor, "level word other"]:
        """How far each two words are alike at each level of cosine, and last whether they are one word."""
        table, numbers = word_table(), dict[str, int]()
        (one, first), (other, second) = (
            (
                table.vectors[[table.row(word) for word in own]],
                torch.tensor([numbers.setdefault(singular(word), len(numbers)) for word in own]),
            )
            for own in (words, others)
        )
        is_same = ((first[:, None] == second) & (first[:, None] != numbers.get("", -1))).float()
        cosines = (one @ other.T / DIMENSION * self.sources.vectors).maximum(is_same)
        return torch.cat([torch.sigmoid(20 * (cosines - _COSINE_LEVELS[:, None, None])), is_same[None]])


def swappable(relations: Relations) -> list[Relation]:
    """The relations that have a verb, and a patient other than their agent."""
    return [one for one in relations if one.verb and one.patient not in ("", one.agent)]


def train_roles(
    groundings: Sequence[Sequence[Relations]], sources: RoleSources = ALL_SOURCES, draws: int = 5, steps: int = 1500
) -> RoleModel:
    """A model that tells the relations of a grounding's held-out descriptions from their reverses.

    It sees no swapped sentence, and so nothing of any bot's way of making them.
    """
    torch.manual_seed(0)
    model, rng, drawn = RoleModel(sources), random.Random(0), []
    like_things = _like_agents(groundings)
    for own in track(list(groundings) * draws, "Drawing relations"):
        own = rng.sample(own, len(own))
        if sources.descriptions and rng.random() < _REVERSED_SHARE:
            own = [tuple(one.swapped() for one in relations if one.patient) for relations in own]
        if sources.descriptions and like_things and rng.random() < _RECAST_SHARE:
            own = _recast(own, rng.sample(rng.choice(like_things), 2))
        given = max(min(rng.choice(_DESCRIPTION_COUNTS), 2 * len(own) // 3), 1)
        if held_out := [one for relations in own[given:] for one in swappable(relations)][:_MAX_QUERIES]:
            drawn.append(model.inputs(held_out, own[:given]))
    if drawn:
        inputs = RoleInputs(*map(torch.cat, zip(*drawn, strict=True)))
        steps = min(steps, len(inputs.rows))
        optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
        for step in track(range(steps), "Roles"):
            rows = torch.randint(len(inputs.rows), (256,))
            optimiser.param_groups[0]["lr"] = 5e-3 * (1 - step / steps)
            optimiser.zero_grad()
            softplus(-model(RoleInputs(*(column[rows] for column in inputs)))).mean().backward()
            optimiser.step()
    return model.eval().requires_grad_(False)


def _like_agents(groundings: Sequence[Sequence[Relations]]) -> list[tuple[str, str]]:
    """Pairs of common agents whose vectors lie close, such as a dog and a cat."""
    counts = Counter(singular(one.agent) for own in groundings for relations in own for one in swappable(relations))
    words = [word for word, _ in counts.most_common(_COMMON_AGENTS)]
    vectors = word_table().vectors[[word_table().row(word) for word in words]]
    nearest = (vectors @ vectors.T).argsort(descending=True)[:, 1 : 1 + _NEIGHBOURS].tolist()
    return [(word, words[other]) for word, others in zip(words, nearest, strict=True) for other in others]


def _recast(descriptions: Sequence[Relations], names: Sequence[str]) -> list[Relations]:
    """The descriptions with these names for the agent and the patient of their commonest relation."""
    counts = Counter((one.agent, one.patient) for relations in descriptions for one in swappable(relations))
    new = {old: name for pair, _ in counts.most_common(1) for old, name in zip(pair, names, strict=True)}
    return [
        tuple(
            one._replace(agent=new.get(one.agent, one.agent), patient=new.get(one.patient, one.patient)) for one in own
        )
        for own in descriptions
    ]
