"""The fast CPU path for expected counts: the recurrence of `reference` in probabilities, on many sentences at once.

The sentences are the lanes of every array's last axis, so each term is one vector multiply-add, with no `exp`.

Every tree gives each word one head, and stops once on each of its sides. So each of those sets of scores can be shifted
to a maximum of 0, which scales all trees alike. No weight then exceeds 1, and no inside or outside weight exceeds
the number of trees, which is below 6.75ᴺ. An underflow loses less than e⁻⁷⁰⁸ of an item, and so less than
6.75ᴺ · e⁻⁷⁰⁸ of the total. A sentence whose total is not far above that is left to `log_space`.
"""

from typing import Any

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from vlparse_core.charts.log_space import Three
from vlparse_core.charts.scores import GO, HAS_CHILD, LEFT, NO_CHILD, RIGHT, STOP
from vlparse_core.kernels import kernel

_LOG_TREES_A_WORD, _LOG_UNDERFLOW, _LOG_MARGIN = np.log(6.75), -708.0, 60.0
LANES = 16
LONGEST = 300  # Up to here, the number of trees stays within the margin of float64's range.

_Planes = Float[np.ndarray, "plane head end lane"]


def fill(
    scores: Three, lengths: Int[np.ndarray, "batch"], rows: Int[np.ndarray, "lane"], totals: np.ndarray, counts: Three
) -> Bool[np.ndarray, "lane"]:
    """Fill in the totals and counts of these rows, and return which were too extreme, and so are untouched."""
    own = lengths[rows]
    width = own.max()
    # One block, which the allocator keeps for the next call, and which torch aligns to the cache's lines.
    planes = torch.zeros(12, width, width, LANES, dtype=torch.float64, device="cpu").numpy()
    weights = np.zeros((width, LANES)), planes[:2], np.zeros((width, 2, 2, LANES))
    shifts = _shift(scores, rows, own, weights)
    for logs in weights:
        np.exp(logs, out=logs)
    return _both_passes(weights, shifts, planes[2:7], planes[7:], rows, own, totals, counts)


@kernel
def _shift(scores: Three, rows: np.ndarray, lengths: np.ndarray, weights: Three) -> Float[np.ndarray, "lane"]:
    """Fill in the log weights of the root, of an arc with its head's choice to go on, and of stopping.

    Returns how far each lane's trees were shifted.
    """
    (root, take, stop), width, lanes = weights, len(weights[0]), len(rows)
    shifts, peak = np.zeros(lanes), np.empty((width, lanes))
    go = np.empty_like(stop)
    for lane, row in enumerate(rows):
        for word in range(width):
            is_word = word < lengths[lane]
            root[word, lane] = peak[word, lane] = scores[0][row, word] if is_word else 0
            for side in range(2):
                own = scores[2][row, word, side]
                top = np.float64(max(own[NO_CHILD, STOP], own[HAS_CHILD, STOP]))
                shifts[lane] += top if is_word else 0
                for valence in range(2):
                    go[word, side, valence, lane] = own[valence, GO]
                    stop[word, side, valence, lane] = own[valence, STOP] - top if is_word else -np.inf
    for head, child, valence in np.ndindex(width, width, 2):
        # A word is not its own head, and a head's neighbour can only be its first child.
        last, side = max(head, child) if abs(child - head) > valence else width, int(child > head)
        for lane in range(lanes):
            score = scores[1][rows[lane], head, child, valence] + go[head, side, valence, lane]
            take[valence, head, child, lane] = score = score if last < lengths[lane] else -np.inf
            peak[child, lane] = max(peak[child, lane], score)
    for valence, head, child in np.ndindex(2, width, width):
        for lane in range(lanes):
            take[valence, head, child, lane] -= peak[child, lane]
    for word, lane in np.ndindex(width, lanes):
        root[word, lane] -= peak[word, lane]
        shifts[lane] += peak[word, lane]
    return shifts


@kernel
def _both_passes(
    weights: Three,
    shifts: np.ndarray,
    chart: _Planes,
    derivatives: _Planes,
    rows: np.ndarray,
    lengths: np.ndarray,
    totals: np.ndarray,
    counts: Three,
) -> Bool[np.ndarray, "lane"]:
    _inside(weights, chart)
    root, sealed, to_sealed, is_left = weights[0], chart[:2], derivatives[:2], np.ones(len(rows), np.bool_)
    for lane, row in enumerate(rows):
        last, total = lengths[lane] - 1, 0.0
        for head in range(lengths[lane]):
            total += root[head, lane] * sealed[LEFT, head, 0, lane] * sealed[RIGHT, head, last, lane]
        if total > np.exp(_LOG_UNDERFLOW + _LOG_MARGIN + _LOG_TREES_A_WORD * lengths[lane]):  # False for NaN too.
            is_left[lane], totals[row] = False, np.log(total) + shifts[lane]
            for head in range(lengths[lane]):
                to_sealed[LEFT, head, 0, lane] = root[head, lane] / total * sealed[RIGHT, head, last, lane]
                to_sealed[RIGHT, head, last, lane] = root[head, lane] / total * sealed[LEFT, head, 0, lane]
                counts[0][row, head] = to_sealed[LEFT, head, 0, lane] * sealed[LEFT, head, 0, lane]
    _outside(weights, chart, derivatives)
    for lane, row in enumerate(rows):
        if not is_left[lane]:
            _count(weights, chart, derivatives, lane, lengths[lane], counts[1][row], counts[2][row])
    return is_left


def _typed_add_product(_: Any, total: Any, one: Any, other: Any) -> Any:
    """`total += one * other` on the `LANES` of three items, as vector instructions.

    Numba would vectorise a loop over the lanes too, but first check the arrays for overlap, which doubles the time.
    """
    if {total, one, other} != {types.float64[::1]}:
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = ir.VectorType(ir.DoubleType(), LANES).as_pointer()
        places = [builder.bitcast(context.make_array(total)(context, builder, own).data, pointer) for own in arguments]
        before, first, second = (builder.load(place, align=8) for place in places)
        builder.store(builder.fadd(before, builder.fmul(first, second)), places[0], align=8)

    return types.void(total, one, other), emit


_add_product: Any = intrinsic(_typed_add_product)


@kernel
def _inside(weights: Three, chart: _Planes) -> None:
    """The inside pass. `later` is the part of an arc's sum in which the head has a nearer child, before its weight."""
    (_, take, stop), length = weights, len(weights[0])
    sealed, growing, arc, later = chart[:2], chart[2], chart[3], chart[4]
    for head, side, lane in np.ndindex(length, 2, LANES):
        sealed[side, head, head, lane] = stop[head, side, NO_CHILD, lane]
    for start in range(length - 2, -1, -1):  # The spans from one start share half their terms, which stay in the cache.
        for width, side in np.ndindex(length - start - 1, 2):
            head, end, step = (start, start + width + 1, 1) if side == RIGHT else (start + width + 1, start, -1)
            # arc[h, e] = Σ_k growing[h, k] · go(h) · attach(h, e) · sealed[e, the word after k]
            for split in range(head + step, end, step):
                _add_product(later[head, end], growing[head, split], sealed[1 - side, end, split + step])
            _add_product(arc[head, end], take[NO_CHILD, head, end], sealed[1 - side, end, head + step])
            _add_product(arc[head, end], take[HAS_CHILD, head, end], later[head, end])
            # growing[h, e] = Σ_c arc[h, c] · sealed[c, e]
            for child in range(head + step, end + step, step):
                _add_product(growing[head, end], arc[head, child], sealed[side, child, end])
            _add_product(sealed[side, head, end], growing[head, end], stop[head, side, HAS_CHILD])


@kernel
def _outside(weights: Three, chart: _Planes, derivatives: _Planes) -> None:
    """The outside pass, which is `_inside` backwards. Each `to_` array holds the derivatives of the log total."""
    (_, take, stop), length = weights, len(weights[0])
    sealed, growing, arc = chart[:2], chart[2], chart[3]
    to_sealed, to_growing, to_arc, to_later = derivatives[:2], derivatives[2], derivatives[3], derivatives[4]
    for start in range(length - 1):
        for margin, side in np.ndindex(length - start - 1, 2):
            head, end, step = (start, length - 1 - margin, 1) if side == RIGHT else (length - 1 - margin, start, -1)
            _add_product(to_growing[head, end], to_sealed[side, head, end], stop[head, side, HAS_CHILD])
            for child in range(head + step, end + step, step):
                _add_product(to_arc[head, child], to_growing[head, end], sealed[side, child, end])
                _add_product(to_sealed[side, child, end], to_growing[head, end], arc[head, child])
            _add_product(to_later[head, end], to_arc[head, end], take[HAS_CHILD, head, end])
            _add_product(to_sealed[1 - side, end, head + step], to_arc[head, end], take[NO_CHILD, head, end])
            for split in range(head + step, end, step):
                _add_product(to_growing[head, split], to_later[head, end], sealed[1 - side, end, split + step])
                _add_product(to_sealed[1 - side, end, split + step], to_later[head, end], growing[head, split])


@kernel
def _count(
    weights: Three,
    chart: _Planes,
    derivatives: _Planes,
    lane: int,
    length: int,
    attach: np.ndarray,
    decision: np.ndarray,
) -> None:
    """One sentence's expected counts, from its lane."""
    take, sealed, later, to_sealed, to_arc = weights[1], chart[:2], chart[4], derivatives[:2], derivatives[3]
    for head, side in np.ndindex(length, 2):
        step, firsts, laters, stops = 2 * side - 1, 0.0, 0.0, 0.0
        for end in range(head + step, length if side == RIGHT else -1, step):
            first = take[NO_CHILD, head, end, lane] * sealed[1 - side, end, head + step, lane] * to_arc[head, end, lane]
            other = take[HAS_CHILD, head, end, lane] * later[head, end, lane] * to_arc[head, end, lane]
            attach[head, end, NO_CHILD], attach[head, end, HAS_CHILD] = first, other
            firsts, laters = firsts + first, laters + other
            stops += sealed[side, head, end, lane] * to_sealed[side, head, end, lane]
        decision[head, side, NO_CHILD, GO], decision[head, side, HAS_CHILD, GO] = firsts, laters
        decision[head, side, NO_CHILD, STOP] = sealed[side, head, head, lane] * to_sealed[side, head, head, lane]
        decision[head, side, HAS_CHILD, STOP] = stops
