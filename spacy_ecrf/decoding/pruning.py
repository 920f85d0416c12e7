"""Drop the open slots that cannot matter to a row, so that big schemas stay quick."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..nn.chain import FIRST, FORBIDDEN, INSIDE, LAST, ONLY
from .rows import Row


class Pruning(NamedTuple):
    # A slot is dropped if its best span scores this far below no span at all.
    margin: float = 7.0
    # With no more slots than this, none is dropped.
    exact_slots: int = 10
    least_slots: int = 6
    most_slots: int = 32

    def __call__(self, rows: list[Row], n_open: int) -> list[Row]:
        if n_open <= self.exact_slots or not rows:
            return rows
        bounds = np.array([0, *accumulate(len(row.nodes) for row in rows)])
        best = _best_spans(np.concatenate([row.nodes[:, :n_open] for row in rows]), bounds[1:] - 1)
        behind = -np.maximum.reduceat(best, bounds[:-1])
        counts = (behind < self.margin).sum(1)
        for crowded in np.flatnonzero(counts > self.most_slots):
            # Judged against the leader at each word, so one strong span cannot fill every place.
            own = best[bounds[crowded] : bounds[crowded + 1]]
            behind[crowded] = (np.maximum(own.max(1, keepdims=True), 0) - own).min(0)
        counts = np.minimum(np.maximum(counts, self.least_slots), self.most_slots).tolist()
        pruned = []
        for (offset, slots, nodes), ranked, count in zip(rows, behind.argsort(1), counts):
            lanes = ranked[:count]
            if len(slots) > n_open:
                lanes = np.concatenate([lanes, np.arange(n_open, len(slots))])
            pruned.append(Row(offset, slots[lanes], nodes.take(lanes, 1)))
        return pruned


def _best_spans(nodes: np.ndarray, last_words: np.ndarray) -> np.ndarray:
    """[words, slots]: the node scores of the best span that ends at each word.

    The rows stand end to end, and no span runs past a row's last word.
    """
    nodes[last_words, :, FIRST] = nodes[last_words, :, INSIDE] = FORBIDDEN
    inside = nodes[:-1, :, INSIDE].cumsum(0, np.float64)
    opened = np.maximum.accumulate(nodes[:-1, :, FIRST] - inside)
    best = nodes[:, :, ONLY].copy()
    np.maximum(best[1:], opened + inside + nodes[1:, :, LAST], out=best[1:])
    return best
