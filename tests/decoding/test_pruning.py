import numpy as np
import pytest

from spacy_ecrf.decoding.pruning import Pruning
from spacy_ecrf.decoding.rows import Row
from spacy_ecrf.nn.chain import span_kinds

N_OPEN = 12


def best_span(nodes, slot):
    spans = [(i, j) for j in range(len(nodes) + 1) for i in range(j)]
    return max(nodes[range(i, j), slot, span_kinds(j - i)].sum() for i, j in spans)


@pytest.mark.parametrize("seed", range(5))
def test_a_row_keeps_its_bound_lanes_and_the_slots_with_a_plausible_span(seed):
    rng = np.random.default_rng(seed)
    rows = [
        Row(0, np.arange(n_lanes), rng.normal(-3, 3, (length, n_lanes, 4)).astype(np.float32))
        for length, n_lanes in zip(rng.integers(1, 7, 8), rng.integers(N_OPEN, N_OPEN + 3, 8))
    ]
    for row, pruned in zip(rows, Pruning(margin=0, least_slots=0)(rows, N_OPEN), strict=True):
        kept = {slot for slot in row.slots if slot >= N_OPEN or best_span(row.nodes, slot) > 0}
        assert set(pruned.slots) == kept
        assert np.array_equal(pruned.nodes, row.nodes[:, pruned.slots])
