"""One text's best legal readings, over its intents and its candidate spans."""

import heapq
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from math import exp, inf, log

import numpy as np

from ..nn.chain import FIRST, LAST, ONLY
from ..nn.head import TextWeights
from .lattice import Candidate, Lattice
from .prepared import PreparedSchema, Reading, Result
from .variants import Variants, log_sum

# Spans and intents that are less likely than this are left out of the search.
_NEGLIGIBLE = log(1e-3)
_MOST_PER_SINGLE_SLOT = 24
_FAR = 1 << 40


class Search:
    def __init__(
        self,
        candidates: np.ndarray,
        schema: PreparedSchema,
        variants: Variants,
        text: int,
        chain_sums: np.ndarray,
        weights: TextWeights,
        temperature: float,
    ) -> None:
        """`chain_sums` has each variant's log partition when any slot may be filled many times."""
        self.all = candidates[np.argsort(-candidates["bound"], kind="stable")]
        self.schema, self.variants, self.text = schema, variants, text
        self.weights, self.temperature = weights, temperature
        self.chain_weights = variants.priors[text] + chain_sums
        self.spans: list[tuple] = self.all.tolist()
        self.touching = cache(self._touching)

    def run(self, n_best: int, exact: Result | None) -> Result:
        """`exact` is the chain's result where it is legal, and lacks only further readings."""
        total = float(log_sum(self.chain_weights)[0])
        likely = self.all["bound"] > _NEGLIGIBLE
        if n_best > 1:
            likely[: 3 * n_best] = True
        result, legal_total = self._search(likely, n_best, exact)
        # A span's probability grows by at most the factor that the constraints took from the
        # total, and no span of a reading is less likely than that reading.
        lost = total - legal_total
        wider = likely.copy()
        if lost > 1:
            wider |= (self.all["bound"] > _NEGLIGIBLE - lost) & (self.all["gain"] > _NEGLIGIBLE)
        if n_best > 1:
            last = result.readings[-1].probability if len(result.readings) == n_best else 0
            reach = self.all["bound"] > (log(last) - lost if last else -inf)
            wider |= reach & (reach.cumsum() <= 40 * n_best)
        return self._search(wider, n_best, exact)[0] if (wider > likely).any() else result

    def _search(
        self, chosen: np.ndarray, n_best: int, exact: Result | None
    ) -> tuple[Result, float]:
        variants, text = self.variants, self.text
        placed = self._place(np.flatnonzero(chosen).tolist())
        weights, lattices, legal_total = self.chain_weights.copy(), {}, -inf
        for rank, variant in enumerate(np.argsort(-weights).tolist()):
            if weights[variant] < legal_total + _NEGLIGIBLE and rank >= n_best:
                break
            allowed = variants.allowed[text, variant]
            costs = variants.stray_costs[text, variant]
            own = [
                Candidate(start, end, gain - costs.item(slot), bit, key)
                for (start, end, gain, bit, key), slot in placed
                if allowed[slot]
            ]
            lattices[variant] = Lattice(own, self.touching)
            if exact is None:
                weights[variant] = variants.priors[text, variant] + lattices[variant].log_partition
            legal_total = np.logaddexp(legal_total, weights[variant])
        sums = weights - variants.priors[text]
        choices = variants.choice_log_probabilities(weights[None], slice(text, text + 1))[0]
        variant_of: list[int] = variants.variant_of[text].tolist()
        ranked = [c for c in np.argsort(-choices).tolist() if variant_of[c] in lattices]
        ranked = [choice for choice in ranked if choices[choice] > -inf]

        # Raise the likeliest intent, in a near tie, until it has the likeliest reading too.
        tops = [choices[c] + lattices[variant_of[c]].best - sums[variant_of[c]] for c in ranked]
        if max(tops) > tops[0]:
            choices[ranked[0]] += max(tops) - tops[0] + 1e-9
        choices -= log_sum(choices)

        def readings(choice: int) -> Iterator[tuple[float, int, list[int]]]:
            for score, keys in lattices[variant_of[choice]].readings():
                yield choices[choice] + score - sums[variant_of[choice]], choice, keys

        contenders = ranked[:1] if n_best == 1 else ranked
        merged = heapq.merge(*map(readings, contenders), key=lambda item: -item[0])
        best = [
            (min(1.0, exp(score)), choice, sorted(keys, key=self.spans.__getitem__))
            for score, choice, keys in islice(merged, n_best)
        ]
        result = Result(
            [
                Reading(p, c - 1 if c else None, [self.spans[k][:3] for k in keys])
                for p, c, keys in best
            ]
        )
        probabilities = np.exp(choices)
        result.intent_probabilities = probabilities[1:].tolist()
        if exact is not None and exact.readings[0].spans == result.readings[0].spans:
            result.scores = exact.scores
        else:
            shares = np.bincount(np.maximum(variant_of, 0), probabilities).tolist()
            result.scores = [
                min(
                    1.0, sum(shares[v] * x.probabilities.get(key, 0.0) for v, x in lattices.items())
                )
                for key in best[0][2]
            ]
        return result, float(legal_total)

    def _place(self, keys: list[int]) -> list[tuple[Candidate, int]]:
        """Give the candidates their positions in the search, and pair each with its slot.

        Clusters of spans that neither overlap nor touch may be searched in any order. Those with
        one-value slots go first, so that their states need not be carried through a long text.
        """
        spans, is_single = self.spans, self.schema.is_single
        bits: dict[int, int] = {}
        counts: Counter[int] = Counter()
        kept = []
        for key in sorted(keys, key=lambda key: -spans[key][4]):
            slot = spans[key][2]
            if is_single[slot]:
                bits.setdefault(slot, 1 << len(bits))
                counts[slot] += 1
            if counts[slot] <= _MOST_PER_SINGLE_SLOT:
                kept.append(key)
        clusters: list[list[tuple[Candidate, int]]] = []
        reach = -1
        for key in sorted(kept, key=spans.__getitem__):
            start, end, slot, row, gain, _ = spans[key]
            # Rows are separate chains: adding the row's offset keeps their spans from touching.
            if start + row > reach:
                clusters.append([])
            reach = max(reach, end + row)
            candidate = Candidate(start + row, end + row, gain, bits.get(slot, 0), key)
            clusters[-1].append((candidate, slot))
        placed = []
        for cluster in clusters:
            if bits and not any(candidate.bit for candidate, _ in cluster):
                cluster = [(Candidate(c.start + _FAR, c.end + _FAR, *c[2:]), s) for c, s in cluster]
            placed += cluster
        return placed

    def _touching(self, before: int, after: int) -> float:
        """The edge between two spans, less the edges to and from O that their gains include."""
        bank, weights = self.schema.slots, self.weights
        start, end, slot = self.spans[before][:3]
        leaving = bank.leaving[slot, ONLY if end - start == 1 else LAST] - weights.outside_leaving
        start, end, slot = self.spans[after][:3]
        entering = bank.entering[slot, ONLY if end - start == 1 else FIRST]
        return float(leaving @ (entering - weights.outside_entering)) / self.temperature
