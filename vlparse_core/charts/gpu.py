"""The Triton back end: the inside and outside passes of `log_space` in one launch, with one program a sentence.

All spans of one width are a tile, with a row for each span and side and a column for each term. The chart lies in
global memory, and a barrier parts each stage from the next. Within a stage no two cells of a tile write to one address,
so nothing is atomic and results repeat exactly. Items are float64, since float32 would blur scores in the thousands.
"""

import torch
import triton
import triton.language as tl
from jaxtyping import Float, Int
from torch import Tensor

from vlparse_core.charts import scores as layout
from vlparse_core.charts.scores import Scores

_LEFT, _RIGHT, _GO, _STOP, _NO_CHILD, _HAS_CHILD = map(
    tl.constexpr, (layout.LEFT, layout.RIGHT, layout.GO, layout.STOP, layout.NO_CHILD, layout.HAS_CHILD)
)
# A chart's square planes: `sealed` for each side, `growing` and `arc`. Their posteriors follow, laid out alike.
_GROWING, _ARC, _PLANES = map(tl.constexpr, (2, 3, 4))
_NONE, _NARROWEST = tl.constexpr(float("-inf")), tl.constexpr(16)


def totals_and_counts(
    scores: Scores, lengths: Int[Tensor, "batch"], best: bool
) -> tuple[Float[Tensor, "batch"], Scores]:
    """The totals and counts that `reference` gives, from Triton's kernels. A length out of range gives NaN."""
    scores = Scores(*(score.contiguous() for score in scores))
    counts = Scores(*map(torch.zeros_like, scores))
    batch, size = scores.root.shape
    totals = scores.root.new_empty(batch)
    charts = totals.new_zeros(batch, 2 * _PLANES.value, size, size, dtype=torch.float64)
    lengths = lengths.to(totals.device, torch.int64, non_blocking=totals.is_cuda).contiguous()
    if batch:
        with torch.cuda.device_of(totals):
            sentence[(batch,)](*scores, lengths, charts, totals, *counts, size, best, **tiling(size))
    return totals, counts


def tiling(size: int) -> dict[str, int]:
    """Widths go in bands, up to 16, 32, 64 and so on, each with tiles of that many columns."""
    columns = max(triton.next_power_of_2(size), _NARROWEST.value)
    # On a GPU, a thread's few cells stay in its registers. The interpreter pays more for an operation than for a cell.
    cells = min(2 * columns**2, 16_384 if triton.knobs.runtime.interpret else max(512, columns))
    return {"BANDS": (columns // _NARROWEST.value).bit_length(), "CELLS": cells, "num_warps": 8}


@triton.jit
def _normalise(terms: tl.tensor, like: tl.tensor, BEST: tl.constexpr) -> tuple[tl.tensor, tl.tensor]:
    """Each row's log-sum-exp (or maximum), and each term's share of that. `exp` has the precision of `like`."""
    peak = tl.max(terms, 1, keep_dims=True)
    if BEST:
        column = tl.arange(0, terms.shape[1])[None, :]
        first = tl.min(tl.where(terms == peak, column, terms.shape[1]), 1, keep_dims=True)
        total, shares = peak, ((column == first) & (peak > _NONE)).to(tl.float64)
    else:
        weights = tl.exp((terms - tl.where(peak == _NONE, 0.0, peak)).to(like.dtype.element_ty)).to(tl.float64)
        mass = tl.sum(weights, 1, keep_dims=True)
        mass = tl.where(mass == 0, 1.0, mass)
        total, shares = peak + tl.log(mass), weights * (1 / mass)
    return total, shares


@triton.jit
def _spans(first: int, width: int, length: int, SPANS: tl.constexpr) -> tuple[tl.tensor, ...]:
    """A column of spans, from number `first`: whether each exists, and its side, step outwards, head and end."""
    number = first + tl.arange(0, SPANS)[:, None]
    side, start = number % 2, number // 2
    return start + width < length, side, 2 * side - 1, start + (1 - side) * width, start + side * width


@triton.jit
def _decision(head: tl.tensor, side: tl.tensor, valence: tl.tensor, choice: tl.constexpr) -> tl.tensor:
    return head * 8 + side * 4 + valence * 2 + choice


@triton.jit
def _arc_terms(
    chart: tl.tensor, attach: tl.tensor, decision: tl.tensor, size: int, spans: tl.tuple, offset: tl.tensor, width: int
) -> tuple[tl.tensor, ...]:
    """arc[h, e] = Σ_k growing[h, k] · go(h) · attach(h, e) · sealed[e, the word after k]

    Returns the terms, and the places of their two items.
    """
    is_span, side, step, head, end = spans
    is_term, split, valence = is_span & (offset < width), head + step * offset, tl.minimum(offset, 1)
    near, far = (_GROWING * size + head) * size + split, ((1 - side) * size + end) * size + split + step
    terms = tl.load(chart + near, is_term, _NONE)
    terms += tl.load(decision + _decision(head, side, valence, _GO), is_term, 0.0).to(tl.float64)
    terms += tl.load(attach + (head * size + end) * 2 + valence, is_term, 0.0).to(tl.float64)
    return terms + tl.load(chart + far, is_term, 0.0), near, far


@triton.jit
def _growing_terms(
    chart: tl.tensor, size: int, spans: tl.tuple, offset: tl.tensor, width: int
) -> tuple[tl.tensor, ...]:
    """growing[h, e] = Σ_c arc[h, c] · sealed[c, e]

    Returns the terms, and the places of their two items.
    """
    is_span, side, step, head, end = spans
    is_term, child = is_span & (offset < width), head + step * (offset + 1)
    near, far = (_ARC * size + head) * size + child, (side * size + child) * size + end
    return tl.load(chart + near, is_term, _NONE) + tl.load(chart + far, is_term, 0.0), near, far


@triton.jit
def _add(places: tl.tensor, amounts: tl.tensor, mask: tl.tensor) -> None:
    tl.store(places, (tl.load(places, mask, 0.0) + amounts).to(places.dtype.element_ty), mask)


@triton.jit
def _inside(
    chart: tl.tensor,
    attach: tl.tensor,
    decision: tl.tensor,
    size: int,
    length: int,
    BEST: tl.constexpr,
    CELLS: tl.constexpr,
    TERMS: tl.constexpr,
) -> None:
    """The inside pass over one band of widths."""
    offset = tl.arange(0, TERMS)[None, :]
    for width in range(1 + TERMS // 2 * (TERMS > _NARROWEST), tl.minimum(TERMS + 1, length)):
        for first in range(0, 2 * (length - width), CELLS // TERMS):
            spans = _spans(first, width, length, CELLS // TERMS)
            is_span, side, _step, head, end = spans
            terms, _near, _far = _arc_terms(chart, attach, decision, size, spans, offset, width)
            arc, _shares = _normalise(terms, attach, BEST)
            tl.store(chart + (_ARC * size + head) * size + end, arc, is_span)
            tl.debug_barrier()
            terms, _near, _far = _growing_terms(chart, size, spans, offset, width)
            growing, _shares = _normalise(terms, attach, BEST)
            stop = tl.load(decision + _decision(head, side, _HAS_CHILD, _STOP), is_span, 0.0).to(tl.float64)
            tl.store(chart + (_GROWING * size + head) * size + end, growing, is_span)
            tl.store(chart + (side * size + head) * size + end, growing + stop, is_span)
            tl.debug_barrier()


@triton.jit
def _outside(
    chart: tl.tensor,
    attach: tl.tensor,
    decision: tl.tensor,
    attach_count: tl.tensor,
    decision_count: tl.tensor,
    size: int,
    length: int,
    BEST: tl.constexpr,
    CELLS: tl.constexpr,
    TERMS: tl.constexpr,
) -> None:
    """The outside pass over one band of widths. From the widest down, each item hands its posterior to its terms."""
    posterior, offset = chart + _PLANES * size * size, tl.arange(0, TERMS)[None, :]
    for width in range(tl.minimum(TERMS, length - 1), TERMS // 2 * (TERMS > _NARROWEST), -1):
        for first in range(0, 2 * (length - width), CELLS // TERMS):
            spans = _spans(first, width, length, CELLS // TERMS)
            is_span, side, _step, head, end = spans
            is_term = is_span & (offset < width)
            stopped = tl.load(posterior + (side * size + head) * size + end, is_span, 0.0)
            _add(decision_count + _decision(head, side, _HAS_CHILD, _STOP), stopped, is_span)
            terms, near, far = _growing_terms(chart, size, spans, offset, width)
            _total, shares = _normalise(terms, attach, BEST)
            shares *= stopped + tl.load(posterior + (_GROWING * size + head) * size + end, is_span, 0.0)
            _add(posterior + near, shares, is_term)
            _add(posterior + far, shares, is_term)
            tl.debug_barrier()

            terms, near, far = _arc_terms(chart, attach, decision, size, spans, offset, width)
            _total, shares = _normalise(terms, attach, BEST)
            shares *= tl.load(posterior + (_ARC * size + head) * size + end, is_span, 0.0)
            _add(posterior + near, shares, is_term)
            _add(posterior + far, shares, is_term)
            for valence in tl.static_range(2):
                count = tl.sum(tl.where(tl.minimum(offset, 1) == valence, shares, 0.0), 1, keep_dims=True)
                _add(attach_count + (head * size + end) * 2 + valence, count, is_span)
                _add(decision_count + _decision(head, side, valence, _GO), count, is_span)
            tl.debug_barrier()


@triton.jit(do_not_specialize=["size"])
def sentence(
    root: tl.tensor,
    attach: tl.tensor,
    decision: tl.tensor,
    lengths: tl.tensor,
    charts: tl.tensor,
    totals: tl.tensor,
    root_count: tl.tensor,
    attach_count: tl.tensor,
    decision_count: tl.tensor,
    size: int,
    BEST: tl.constexpr,
    BANDS: tl.constexpr,
    CELLS: tl.constexpr,
) -> None:
    row = tl.program_id(0).to(tl.int64)
    given = tl.load(lengths + row)
    length = tl.where((given >= 1) & (given <= size), given, 0).to(tl.int32)
    words, arcs = row * size, row * size * size
    attach, attach_count = attach + arcs * 2, attach_count + arcs * 2
    decision, decision_count = decision + words * 8, decision_count + words * 8
    chart = charts + arcs * 2 * _PLANES
    posterior = chart + _PLANES * size * size

    head, side = tl.arange(0, _NARROWEST << (BANDS - 1))[None, :], tl.arange(0, 2)[:, None]
    is_word, alone, stop = head < length, (side * size + head) * size + head, _decision(head, side, _NO_CHILD, _STOP)
    tl.store(chart + alone, tl.load(decision + stop, is_word, 0.0).to(tl.float64), is_word)
    tl.debug_barrier()
    for band in tl.static_range(BANDS):
        _inside(chart, attach, decision, size, length, BEST, CELLS, _NARROWEST << band)

    left, right = (_LEFT * size + head) * size, (_RIGHT * size + head) * size + length - 1
    terms = tl.load(root + words + head, is_word, _NONE).to(tl.float64) + tl.load(chart + left, is_word, 0.0)
    total, shares = _normalise(terms + tl.load(chart + right, is_word, 0.0), root, BEST)
    tl.store(totals + row, tl.where(length > 0, tl.sum(total), float("nan")).to(totals.dtype.element_ty))
    _add(root_count + words + head, shares, is_word)
    tl.store(posterior + left, shares, is_word)
    tl.store(posterior + right, shares, is_word)
    tl.debug_barrier()

    for band in tl.static_range(BANDS - 1, -1, -1):
        _outside(chart, attach, decision, attach_count, decision_count, size, length, BEST, CELLS, _NARROWEST << band)
    _add(decision_count + stop, tl.load(posterior + alone, is_word, 0.0), is_word)
