"""The numba back end: a batch in groups of like length, spread over as many threads as torch may use.

The kernels are serial and release the GIL, because numba's `parallel=True` aborts when two threads enter it.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from vlparse_core.charts import log_space, scaled
from vlparse_core.charts.scores import Scores

_WORTH_A_THREAD = 200_000  # Sentences times length cubed: about a millisecond.


def totals_and_counts(
    scores: Scores, lengths: Int[Tensor, "batch"], best: bool
) -> tuple[Float[Tensor, "batch"], Scores]:
    """The log partition and expected counts or, with `best`, the top tree's score and counts."""
    root, attach, decision = (score.detach().cpu().contiguous().numpy() for score in scores)
    arrays = root, attach, decision
    counts = np.zeros_like(root), np.zeros_like(attach), np.zeros_like(decision)
    totals, words = np.empty(len(root)), lengths.cpu().long().contiguous().numpy()

    def fill(rows: np.ndarray) -> None:
        """Fill in a group of rows. One sentence would leave all lanes but one idle, and is as fast in log space."""
        if not best and len(rows) > 1 and words[rows[0]] <= scaled.LONGEST:
            rows = rows[scaled.fill(arrays, words, rows, totals, counts)]
        if len(rows):
            log_space.fill(arrays, words, rows, totals, counts, best)

    order = np.argsort(-words, kind="stable")
    groups = [order[start : start + scaled.LANES] for start in range(0, len(order), scaled.LANES)]
    if (threads := min(torch.get_num_threads(), len(groups), int((words**3).sum()) // _WORTH_A_THREAD)) > 1:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, groups))
    else:
        list(map(fill, groups))
    return torch.from_numpy(totals), Scores(*map(torch.from_numpy, counts))
