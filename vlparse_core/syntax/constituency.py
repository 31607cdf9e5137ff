"""A small span parser that gives Penn brackets: a second BiLSTM over a tagger's scores every span, and CKY decodes.

References:
    Gaddy, Stern and Klein (2018). What's going on in neural constituency parsers? An analysis.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from vlparse_core.formats.brackets import unescape
from vlparse_core.prefetch import chunked
from vlparse_core.shipped import CHECKPOINTS
from vlparse_core.store.checkpoint import read_weights, write_weights
from vlparse_core.store.kinds import CONSTITUENCY
from vlparse_core.structure.constituent import Constituent
from vlparse_core.structure.sentence import check_caption
from vlparse_core.syntax.tagger import Tagger

Span = tuple[int, int, int]  # Start, end and label.
NO_PHRASE = 0  # The label of a span that is no constituent.
CHAIN = "+"  # Joins the labels of a unary chain, from the top down.
_SPANS_PER_BATCH = 40_000


class ConstituencyParser(nn.Module):
    """Gives tokens their tags and their best Penn Treebank trees."""

    def __init__(self, tagger: Tagger, labels: Sequence[str]) -> None:
        """`labels` start with the empty one, for a span that is no constituent."""
        super().__init__()
        self.tagger, self.labels = tagger, list(labels)
        self.narrow = nn.Linear(432, 224)
        self.edges = nn.Parameter(torch.zeros(2, 224))
        self.context = nn.LSTM(224, 192, batch_first=True, bidirectional=True)
        self.fencepost = nn.Linear(384, 2 * 192)
        self.output = nn.Sequential(nn.LayerNorm(192), nn.GELU(), nn.Linear(192, len(labels)))
        self.dropout = nn.Dropout(0.2)

    def forward(
        self, ids: Int[Tensor, "sentence token id"]
    ) -> tuple[Float[Tensor, "sentence token tag"], Float[Tensor, "sentence span label"]]:
        """The scores of each token's tags and of each span's labels. Spans come in the order of `span_ends`."""
        states = self.tagger.states(ids)
        first, last = self.edges[:, None, None].expand(-1, len(ids), 1, -1)
        tokens = self.narrow(self.dropout(torch.cat(states, -1)))
        rightwards, leftwards = self.context(torch.cat([first, tokens, last], 1))[0].chunk(2, -1)
        between = self.dropout(torch.cat([rightwards[:, :-1], leftwards[:, 1:]], -1))
        as_start, as_end = self.fencepost(between).chunk(2, -1)
        starts, ends = span_ends(ids.shape[1])
        return self.tagger(states), self.output(as_start.index_select(1, starts) + as_end.index_select(1, ends))

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Constituent]:
        """Each sentence's best tree."""
        return [trees[0][0] for trees in self.n_best(sentences, 1)]

    @torch.no_grad()
    def n_best(self, sentences: Sequence[Sequence[str]], n: int) -> list[list[tuple[Constituent, float]]]:
        """Each sentence's best trees, with probabilities that sum to 1 over them. They share the best tags."""
        by_length = defaultdict(list)
        for index, tokens in enumerate(sentences):
            check_caption(tokens)
            by_length[len(tokens)].append(index)
        parsed: dict[int, list[tuple[Constituent, float]]] = {}
        for length, indices in by_length.items():
            for batch in chunked(indices, 1 + _SPANS_PER_BATCH // length**2):
                parsed.update(zip(batch, self._parse_batch([sentences[index] for index in batch], n), strict=True))
        return [parsed[index] for index in range(len(sentences))]

    def _parse_batch(self, sentences: list[Sequence[str]], n: int) -> list[list[tuple[Constituent, float]]]:
        """The n best trees of sentences that have one length."""
        plain, length = [list(map(unescape, tokens)) for tokens in sentences], len(sentences[0])
        tag_scores, span_scores = self(torch.stack(list(map(self.tagger.encode, plain))))
        chart = span_scores.new_zeros(len(plain), length + 1, length + 1, len(self.labels))
        chart[:, *span_ends(length)] = span_scores - span_scores[..., NO_PHRASE, None]
        results = []
        for index, trees in enumerate(best_trees(chart, n)):
            tags = self.tagger.best_tags(plain[index], tag_scores[index])
            leaves = Constituent.flat(sentences[index], tags).children
            probabilities = torch.tensor([score for score, _ in trees], dtype=torch.double).softmax(0).tolist()
            results.append(list(zip((self._tree(spans, leaves) for _, spans in trees), probabilities, strict=True)))
        return results

    def _tree(self, spans: list[Span], leaves: Sequence[Constituent]) -> Constituent:
        at: list[Constituent | None] = list(leaves)  # The widest constituent so far, at its first token.
        for start, end, label in reversed(spans):
            children = tuple(filter(None, at[start:end]))
            for category in reversed(self.labels[label].split(CHAIN)):
                children = (Constituent(category, children),)
            at[start:end] = [*children, *[None] * (end - start - 1)]
        return next(filter(None, at))

    def save(self, folder: Path) -> None:
        manifest = {"labels": self.labels, "tags": self.tagger.tags, "words": " ".join(self.tagger.words)}
        write_weights(CONSTITUENCY, folder, manifest, {name: one.numpy() for name, one in self.state_dict().items()})

    @classmethod
    def load(cls, folder: Path = CHECKPOINTS / "constituency") -> "ConstituencyParser":
        manifest = CONSTITUENCY.read(folder)
        parser = cls(Tagger(manifest["words"].split(" "), manifest["tags"]), manifest["labels"])
        parser.load_state_dict({name: torch.tensor(array) for name, array in read_weights(folder).items()})
        return parser.eval()


def span_ends(length: int) -> Int[Tensor, "2 span"]:
    """The start and the end of every span of a sentence, as two rows."""
    return torch.triu_indices(length + 1, length + 1, 1)


def best_trees(scores: Float[Tensor, "sentence start end label"], n: int) -> list[list[tuple[float, list[Span]]]]:
    """Each sentence's trees, best first, as scores and spans with parents first. A tree scores its spans' sum.

    This is CKY, in O(tokens³ n²). Each tree has one derivation, so none is listed twice:
        row[i, j]    = (row[i, k] or phrase[i, k]) + phrase[k, j]      two or more sisters
        phrase[i, j] = label + row[i, j]
    A phrase of one token may go without a label, unless it is the whole sentence.
    """
    batch, length = scores.shape[0], scores.shape[1] - 1
    labelled = scores.clone()
    labelled[..., NO_PHRASE] = -torch.inf
    if length > 1:
        labelled.diagonal(1, 1, 2)[:, NO_PHRASE] = 0
    label_scores, labels = _top_n(labelled, n)
    # By start and width. `either` ranks the rows and phrases together, and each `_from` says what made an entry.
    phrase, either = torch.full((2, batch, length, length + 1, n), -torch.inf)
    row_from, phrase_from, either_from = torch.zeros((3, batch, length, length + 1, n), dtype=torch.long)
    for width in range(1, length + 1):
        starts = torch.arange(length - width + 1)
        own = label_scores[:, starts, starts + width]
        if width == 1:
            phrase[:, :, 1] = either[:, :, 1] = own
            phrase_from[:, :, 1], either_from[:, :, 1] = torch.arange(n) * n, torch.arange(n) + n
            continue
        firsts, at = torch.arange(1, width), (slice(None), starts, width)
        left, right = either[:, starts[:, None], firsts], phrase[:, starts[:, None] + firsts, width - firsts]
        row, row_from[at] = _top_n((left[..., None] + right[..., None, :]).flatten(2), n)
        phrase[at], phrase_from[at] = _top_n((own[..., None] + row[..., None, :]).flatten(2), n)
        either[at], either_from[at] = _top_n(torch.cat([row, phrase[at]], -1), n)

    def spans(sentence: int, rank: int) -> list[Span]:
        found, stack = [], [(0, length, n + rank)]  # A rank from n on is a phrase's.
        while stack:
            start, width, rank = stack.pop()
            if rank >= n:
                label, rank = divmod(int(back[0][sentence, start, width, rank - n]), n)
                found.append((start, start + width, int(back[3][sentence, start, start + width, label])))
            if width > 1:
                first, ranks = divmod(int(back[1][sentence, start, width, rank]), n * n)
                stack.append((start + first + 1, width - first - 1, n + ranks % n))
                stack.append((start, first + 1, int(back[2][sentence, start, first + 1, ranks // n])))
        return [span for span in found if span[2] != NO_PHRASE]

    back: Sequence = [tensor.numpy() for tensor in (phrase_from, row_from, either_from, labels)]
    return [
        [(total, spans(sentence, rank)) for rank, total in enumerate(totals) if total > -torch.inf]
        for sentence, totals in enumerate(phrase[:, 0, length].tolist())
    ]


def _top_n(scores: Tensor, n: int) -> tuple[Tensor, Tensor]:
    """The n highest scores and their indices, padded with -inf where there are fewer."""
    return torch.nn.functional.pad(scores, (0, max(n - scores.shape[-1], 0)), value=-torch.inf).topk(n)
