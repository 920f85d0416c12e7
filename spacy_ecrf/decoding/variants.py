"""The slot sets that a text's intents allow, and how likely each is before any span is seen."""

import numpy as np

from ..nn.head import intent_scores, one_by_one
from .prepared import Request

# Of more slot sets than this, only those with the likeliest intents are decoded.
MAX_VARIANTS = 16


def log_sum(scores: np.ndarray) -> np.ndarray:
    return np.logaddexp.reduce(scores, axis=-1, keepdims=True)


class Variants:
    """For texts that share a schema. A "choice" is 0 for no intent, or 1 + an intent's index.

    allowed, stray_costs: [texts, variants, slots]
    priors: [texts, variants], the log weight of each variant
    variant_of, log_shares: [texts, choices], each choice's variant and its share of that weight
    """

    def __init__(
        self, requests: list[Request], vectors: np.ndarray | None, exclusive: bool
    ) -> None:
        prepared = requests[0].schema
        weights, temperature = prepared.weights, prepared.temperature
        schema, n_texts = prepared.schema, len(requests)
        self.separate: np.ndarray | None = None
        self.priors = self.log_shares = np.zeros((n_texts, 1))
        self.variant_of = np.zeros((n_texts, 1), int)
        self.allowed = np.ones((n_texts, 1, len(schema.slots)), bool)
        if schema.intents:
            scores = intent_scores(vectors, prepared.intents, weights).astype(np.float64)
            masks, set_of = schema.slot_sets
            if exclusive:
                self._compete(scores / temperature, masks, set_of)
            else:
                self._pool(one_by_one(scores, weights), masks[set_of[1:]])
        self.stray_costs = np.zeros(self.allowed.shape)
        if schema.intents and exclusive:
            self.stray_costs[:, 0] = (weights.stray_cost + schema.slot_spread) / temperature
        for index, request in enumerate(requests):
            if request.requested:
                self.allowed[index][:, request.requested] = True
                self.stray_costs[index][:, request.requested] = 0

    def _compete(self, scores: np.ndarray, masks: np.ndarray, set_of: np.ndarray) -> None:
        scores = np.concatenate([np.zeros((len(scores), 1)), scores], 1)
        order = np.argsort(set_of, kind="stable")
        firsts = np.searchsorted(set_of[order], np.arange(len(masks)))
        priors = np.logaddexp.reduceat(scores[:, order], firsts, 1)
        self.log_shares = scores - priors[:, set_of]
        ranked = 1 + np.argsort(-priors[:, 1:], 1)[:, : MAX_VARIANTS - 1]
        kept = np.concatenate([np.zeros((len(scores), 1), int), ranked], 1)
        texts = np.arange(len(scores))[:, None]
        places = np.full(priors.shape, -1)
        places[texts, kept] = np.arange(kept.shape[1])
        self.variant_of = places[:, set_of]
        self.log_shares[self.variant_of < 0] = -np.inf
        self.priors, self.allowed = priors[texts, kept], masks[kept]

    def _pool(self, odds: np.ndarray, masks: np.ndarray) -> None:
        self.separate = np.exp(-np.logaddexp(0, -odds))
        present = self.separate > 0.5
        self.allowed = ((present @ masks) | ~present.any(1, keepdims=True))[:, None]

    def choice_log_probabilities(self, log_posteriors: np.ndarray) -> np.ndarray:
        """From [texts, variants] to [texts, choices]."""
        rows = np.arange(len(log_posteriors))[:, None]
        return log_posteriors[rows, self.variant_of] + self.log_shares
