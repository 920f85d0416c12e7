"""The chain's algorithms against enumeration of every tag sequence."""

import itertools
import math
from collections import defaultdict

import numpy as np
import pytest
import torch

from spacy_ecrf.nn import chain

N_SLOTS, LENGTHS = 2, (4, 1, 3)
NAMES = ["O"] + [f"{kind}{slot}" for slot in range(N_SLOTS) for kind in "BILU"]


def spans_of(path):
    """None if the tags do not spell out whole spans."""
    spans, opened = [], None
    for position, name in enumerate(NAMES[tag] for tag in path):
        if (name[0] in "IL") != (opened is not None) or (opened and name[1] != opened[1]):
            return None
        if name[0] in "BU":
            opened = position, name[1]
        if name[0] in "LU":
            spans.append((opened[0], position + 1, int(name[1])))
            opened = None
    return None if opened else spans


def enumerate_paths(nodes, edges):
    for path in itertools.product(range(len(NAMES)), repeat=len(nodes)):
        if (spans := spans_of(path)) is not None:
            score = sum(node[tag] for node, tag in zip(nodes, path))
            yield (
                score + sum(edges[a, b] for a, b in itertools.pairwise((0, *path, 0))),
                path,
                spans,
            )


@pytest.fixture(params=range(3))
def problem(request):
    """Three padded rows. The last may not use slot 0."""
    rng = np.random.default_rng(request.param)
    nodes = rng.normal(size=(max(LENGTHS), len(LENGTHS), len(NAMES))) * 2
    edges = rng.normal(size=(len(LENGTHS), len(NAMES), len(NAMES)))
    nodes[:, :, 0] = edges[:, 0, 0] = 0
    nodes[:, 2, 1:5] = chain.FORBIDDEN
    for row, length in enumerate(LENGTHS):
        nodes[length:, row, 1:] = chain.FORBIDDEN
    paths = [list(enumerate_paths(nodes[:n, row], edges[row])) for row, n in enumerate(LENGTHS)]
    return nodes, edges + chain.legal_edges(N_SLOTS), paths


def log_total(paths):
    return np.logaddexp.reduce([score for score, _, _ in paths])


@pytest.mark.parametrize("array", [np.asarray, torch.from_numpy])
def test_partition_and_viterbi(problem, array):
    nodes, edges, paths = problem
    sums = chain.log_partition(array(nodes[:, :, None]), array(edges))
    tags, scores = chain.viterbi(array(nodes), array(edges))
    found = chain.path_spans(tags)
    for row, length in enumerate(LENGTHS):
        score, path, spans = max(paths[row])
        assert float(sums[row, 0]) == pytest.approx(log_total(paths[row]))
        assert float(scores[row]) == pytest.approx(score)
        assert tags[row].tolist() == [*path, *[0] * (max(LENGTHS) - length)]
        own = [(int(i), int(j), int(tag - 1) // 4) for r, i, j, tag, _ in zip(*found) if r == row]
        assert own == spans


@pytest.mark.parametrize("array", [np.asarray, torch.from_numpy])
def test_tag_and_span_marginals(problem, array):
    nodes, edges, paths = problem
    posterior = chain.Posterior(array(np.exp(nodes[:, :, None])), array(np.exp(edges)))
    for row, length in enumerate(LENGTHS):
        tags, spans = np.zeros((length, len(NAMES))), defaultdict(float)
        total = log_total(paths[row])
        for score, path, own in paths[row]:
            tags[range(length), path] += math.exp(score - total)
            for span in own:
                spans[span] += math.exp(score - total)
        assert np.allclose(posterior.tags()[:length, row, 0], tags)
        for (start, end, slot), expected in spans.items():
            path = [1 + 4 * slot + kind for kind in chain.span_kinds(end - start)]
            score = (
                nodes[range(start, end), row, path].sum() + edges[row, path[:-1], path[1:]].sum()
            )
            span = chain.Spans(
                *(array(np.array([x])) for x in (row, start, end, path[0], path[-1]))
            )
            assert float(posterior.spans(span, score)[0, 0]) == pytest.approx(expected, abs=1e-12)


def test_the_partitions_gradient_is_the_marginals(problem):
    nodes, edges = (torch.from_numpy(part) for part in problem[:2])
    nodes = nodes[:, :, None].requires_grad_()
    chain.log_partition(nodes, edges).sum().backward()
    assert torch.allclose(nodes.grad, chain.Posterior(nodes.exp(), edges.exp()).tags())


def test_a_long_sure_chain_does_not_overflow():
    nodes = np.zeros((500, 1, 1, 5))
    nodes[..., 1 + chain.ONLY] = 60
    assert chain.log_partition(nodes, chain.legal_edges(1)[None])[0, 0] == pytest.approx(30_000)
