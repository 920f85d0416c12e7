"""Each tag's probability at each word of one text: the paper's Figures 4 and 5."""

from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..decoding.decode import Decoder
from ..decoding.prepared import Reading, Result
from ..decoding.variants import log_sum
from ..nn.chain import FIRST, INSIDE, LAST, N_KINDS, ONLY
from ..pipeline.component import ElasticCRF
from ..pipeline.model import holder_of
from ..pipeline.words import Words, read_words
from ..schema import Schema

BEGIN, CONTINUE = range(2)
N_READINGS = 200
# Less than this chance of filling a one-value slot twice would not show in a heat map.
_VISIBLE = 0.005


class Explanation(NamedTuple):
    words: Words
    schema: Schema
    requested: list[int]
    result: Result
    # [words, slots, 2]: the probabilities of B and I. O has the rest.
    nodes_alone: np.ndarray
    with_edges: np.ndarray
    # If `with_edges` is summed over the best readings, the probability that they cover.
    coverage: float | None


def explain_doc(component: ElasticCRF, doc: Doc) -> Explanation:
    engine, words = holder_of(component.model).engine(), read_words(doc)
    request = component.request(doc, words)
    prepared, schema, requested = request.schema, request.schema.schema, list(request.requested)
    if not schema.slots:
        raise ValueError("The schema has only intents, so there are no tags to draw. Add a slot.")
    [(_, decoder)] = engine.tagger.decoders([request], component.cfg["exclusive_intents"])

    nodes_alone, with_edges = _marginals(decoder, len(words.tokens))
    coverage = None
    # A chain cannot count spans, so only whole readings obey `multiple: false`.
    surplus = with_edges[..., BEGIN].sum(0) - with_edges.sum(2).max(0)
    if (surplus[prepared.is_single] > _VISIBLE).any():
        readings = decoder.decode(N_READINGS)[0].readings
        with_edges = tags_of(readings, *with_edges.shape[:2])
        coverage = sum(reading.probability for reading in readings)
    result = decoder.decode(component.cfg["n_best"])[0]
    return Explanation(words, schema, requested, result, nodes_alone, with_edges, coverage)


def tags_of(readings: list[Reading], n_words: int, n_slots: int) -> np.ndarray:
    """[words, slots, 2]: each tag's share of the readings' probability."""
    # The probability of a long text's reading can round to 0.
    weights = np.array([reading.probability for reading in readings]) + 1e-300
    tags = np.zeros((n_words, n_slots, 2))
    for reading, share in zip(readings, weights / weights.sum()):
        for start, end, slot in reading.spans:
            tags[start, slot, BEGIN] += share
            tags[start + 1 : end, slot, CONTINUE] += share
    return tags


def _marginals(decoder: Decoder, n_words: int) -> tuple[np.ndarray, np.ndarray]:
    """Without and with edges. Both weigh the intents' slot sets as the prediction does."""
    kinds = np.zeros((2, n_words, len(decoder.schema.is_single), N_KINDS))
    for chains in decoder.chains():
        shares = decoder.posteriors[chains.texts]
        with_edges = chains.lane_marginals(shares)
        scores = chains.nodes[:, :, None] + chains.restrictions
        alone = (shares[:, None] @ np.exp(scores - log_sum(scores)))[:, :, 0, 1:]
        for total, lanes in zip(kinds, (alone.reshape(with_edges.shape), with_edges)):
            for index, (offset, slots, nodes) in enumerate(chains.rows):
                # A bound slot can have several lanes, which add up.
                words = offset + np.arange(len(nodes))[:, None]
                np.add.at(total, (words, slots), lanes[: len(nodes), index, : len(slots)])
    begins, continues = kinds[..., [FIRST, ONLY]].sum(-1), kinds[..., [INSIDE, LAST]].sum(-1)
    nodes_alone, with_edges = np.stack([begins, continues], -1)
    return nodes_alone, with_edges
