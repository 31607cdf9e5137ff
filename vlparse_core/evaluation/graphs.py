"""The scene graphs of a batch. A token is known by its position among all the batch's tokens."""

import json
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
from jaxtyping import Float

from vlparse_core.evaluation.alignments import ATTRIBUTE, OBJECT, RELATIONSHIP, type_codes
from vlparse_core.evaluation.ragged import (
    NONE,
    Indices,
    Mask,
    at,
    filled,
    first_of,
    lengths,
    mask_of,
    members_of,
    owners_of,
)

_IDS = ("id", "of", "subject", "object")
_BOX = pa.list_(pa.float64())
_NODE = pa.struct(
    dict.fromkeys((*_IDS, "head"), pa.int64())
    | {"type": pa.string(), "tokens": pa.list_(pa.int64()), "negated": pa.bool_()}
    | {"label": pa.string(), "support": pa.float64(), "box": _BOX, "instances": pa.list_(_BOX)}
)


@dataclass(frozen=True)
class FlatNodes:
    """All the nodes of a batch's scene graphs, as arrays.

    `first` and `second` are each node's arguments: an attribute's object, or a relationship's subject and object. Node
    `owners[i]` has the token at position `members[i]`. `tokens` is the number of tokens in the batch. `fields`
    has each node as it was read. A node whose words the caption lacks has NONE for its `head`.
    """

    type: Indices
    head: Indices
    first: Indices
    second: Indices
    negated: Mask
    owners: Indices
    members: Indices
    tokens: int
    fields: pa.StructArray
    sentence: Indices

    @classmethod
    def of(cls, graphs: pa.Array, starts: Indices, tokens: int) -> "FlatNodes":
        """Read the nodes from each sentence's JSON. `starts` has the position of each sentence's first token."""
        lists = _parsed(graphs)
        nodes, sentences = lists.flatten(), owners_of(lengths(lists))
        kinds, own = type_codes(pc.struct_field(nodes, "type")), pc.struct_field(nodes, "tokens")
        owners, before = owners_of(lengths(own)), starts[sentences] - 1
        ids = np.stack([filled(pc.struct_field(nodes, name), 0) for name in _IDS])
        keys = np.unique(ids, return_inverse=True)[1].reshape(ids.shape) + sentences * ids.size
        of, subject, target = (filled(pc.index_in(row, pa.array(keys[0])), NONE) for row in keys[1:])
        heads = filled(pc.struct_field(nodes, "head"), 0)
        return cls(
            kinds,
            np.where(heads > 0, before + heads, NONE),
            np.select([kinds == ATTRIBUTE, kinds == RELATIONSHIP], [of, subject], NONE),
            np.where(kinds == RELATIONSHIP, target, NONE),
            filled(pc.struct_field(nodes, "negated"), False),
            owners,
            before[owners] + filled(own.flatten(), 0),
            tokens,
            nodes,
            sentences,
        )

    def __len__(self) -> int:
        return len(self.type)

    @cached_property
    def of_token(self) -> Indices:
        """The first node that holds each token, or NONE."""
        return first_of(self.members, self.owners, self.tokens)

    @cached_property
    def argument_heads(self) -> Indices:
        """For each token, the head words of its node's two arguments. Of several nodes, one that it heads counts."""
        is_head = self.head[self.owners] == self.members
        headed = first_of(self.members[is_head], self.owners[is_head], self.tokens)
        node = np.where(headed == NONE, self.of_token, headed)
        return np.stack([at(self.head, at(side, node, NONE), NONE) for side in (self.first, self.second)])

    @cached_property
    def is_denied(self) -> Mask:
        """Whether a negated node holds each token."""
        return mask_of(self.members[self.negated[self.owners]], self.tokens)

    @cached_property
    def support(self) -> Float[np.ndarray, "node"]:
        """Each node's support, or NaN."""
        return filled(pc.struct_field(self.fields, "support"), np.nan)

    def least_by_token(self, values: Float[np.ndarray, "node"]) -> Float[np.ndarray, "token"]:
        """The least value among the nodes that hold each token, or NaN."""
        least = np.full(self.tokens, np.nan)
        np.fmin.at(least, self.members, values[self.owners])
        return least

    def objects_at(self, positions: Indices) -> Indices:
        """The object that holds the token at each position, or NONE. Of several, one that the token heads counts."""
        places, nodes = self._holders(positions)
        kept = np.flatnonzero(self.type[nodes] == OBJECT)
        kept = kept[np.argsort(self.head[nodes[kept]] != positions[places[kept]], kind="stable")]
        return first_of(places[kept], nodes[kept], len(positions))

    def counterparts_in(self, other: "FlatNodes", nodes: Indices) -> Indices:
        """The node of `other` that says what each of these does, or NONE.

        It has the same type and negation, and holds the head word, as its arguments hold those of the node's own.
        """
        places, theirs = other._holders(self.head[nodes])
        own = nodes[places]
        is_alike = (self.type[own] == other.type[theirs]) & (self.negated[own] == other.negated[theirs])
        for arguments, others in ((self.first, other.first), (self.second, other.second)):
            is_alike &= (arguments[own] == NONE) | other._holds(others[theirs], self.head[arguments[own]])
        kept = np.flatnonzero(is_alike)
        kept = kept[np.argsort(other.head[theirs[kept]] != self.head[own[kept]], kind="stable")]
        return first_of(places[kept], theirs[kept], len(nodes))

    def contradicted_by(self, other: "FlatNodes", nodes: Indices) -> Mask:
        """Whether `other` negates each of these nodes where it is plain, or has it plain where it is negated.

        A node's counterparts hold its head word. Several may, as in "holds a fork but not a knife", and then those
        count whose arguments hold the most of its own arguments' head words.
        """
        found = np.zeros(len(nodes), bool)
        places, theirs = other._holders(self.head[nodes])
        own = nodes[places]
        fit = np.zeros(len(places), int)
        for arguments, others in ((self.first, other.first), (self.second, other.second)):
            fit += (arguments[own] != NONE) & other._holds(others[theirs], self.head[arguments[own]])
        np.maximum.at(best := np.zeros(len(nodes), int), places, fit)
        found[places] = True
        found[places[(fit == best[places]) & (self.negated[own] == other.negated[theirs])]] = False
        return found

    def with_members(self, nodes: Indices, positions: Indices) -> "FlatNodes":
        """A copy in which node `nodes[i]` also holds the token at `positions[i]`."""
        owners, members = np.concatenate([self.owners, nodes]), np.concatenate([self.members, positions])
        order = np.argsort(owners, kind="stable")
        return replace(self, owners=owners[order], members=members[order])

    def joining_arcs(self, a: Indices, b: Indices, parents: Indices) -> tuple[Indices, Indices]:
        """The arcs between the tokens of node `a[i]` and those of `b[i]`: each one's i, and its child."""
        found = []
        for one, other in ((a, b), (b, a)):
            pairs, places = members_of(self._counts, one)
            children = self.members[places]
            joins = self._holds(other[pairs], parents[children])
            found.append(np.stack([pairs[joins], children[joins]]))
        pairs, children = np.concatenate(found, 1)
        return pairs, children

    def are_joined(self, a: Indices, b: Indices, parents: Indices) -> Mask:
        """Whether an arc joins node `a[i]` to node `b[i]`, in either direction."""
        return mask_of(self.joining_arcs(a, b, parents)[0], len(a))

    def _holders(self, positions: Indices) -> tuple[Indices, Indices]:
        """Every node that holds the token at one of these positions: that position's place, and the node."""
        places, rows = members_of(np.bincount(self.members, minlength=self.tokens + 1), positions)  # None at NONE.
        return places, self.owners[np.argsort(self.members, kind="stable")[rows]]

    def _holds(self, nodes: Indices, positions: Indices) -> Mask:
        """Whether node `nodes[i]` holds the token at `positions[i]`. It does not where either is NONE."""
        sought = self._key(nodes, positions)
        return (nodes != NONE) & (at(self._keys, np.searchsorted(self._keys, sought), NONE) == sought)

    @cached_property
    def _counts(self) -> Indices:
        return np.bincount(self.owners, minlength=len(self))

    @cached_property
    def _keys(self) -> Indices:
        return np.sort(self._key(self.owners, self.members))

    def _key(self, nodes: Indices, positions: Indices) -> Indices:
        return nodes * (self.tokens + 1) + positions + 1


def _parsed(graphs: pa.Array) -> pa.Array:
    lines = pc.binary_join_element_wise('{"nodes": ', graphs.fill_null("null"), "}\n", "")
    text = "".join(lines.to_pylist()).encode()
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(text),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(text) + 1),
            pyarrow.json.ParseOptions(pa.schema({"nodes": pa.list_(_NODE)}), unexpected_field_behavior="ignore"),
        )
        return table["nodes"].combine_chunks()
    except pa.ArrowInvalid:  # Some ids are strings.
        return pa.array([_numbered(json.loads(one or "null") or []) for one in graphs.to_pylist()], pa.list_(_NODE))


def _numbered(nodes: list[dict[str, object]]) -> list[dict[str, object]]:
    numbers = {node["id"]: number for number, node in enumerate(nodes)}
    return [node | {name: numbers.get(node.get(name)) for name in _IDS} for node in nodes]
