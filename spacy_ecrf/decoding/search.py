"""One text's best legal readings, over its intents and its candidate spans."""

import heapq
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from math import exp, inf, log

import numpy as np

from ..nn.chain import FIRST, LAST, ONLY
from .chains import EDGE_SLACK, Candidates
from .lattice import Candidate, Lattice
from .prepared import PreparedSchema, Reading, Result
from .variants import Variants

# Spans that are less likely than this are left out of the search. The chain still counts them.
_NEGLIGIBLE = 0.008
# A span this far below no span at all is not worth bringing in when others are ruled out.
_LEAST_GAIN = -5.0
_MOST_PER_SINGLE_SLOT = 100
_FAR = 1 << 40


class Searched:
    """One variant, searched over some of its spans.

    The chain's sums are exact but allow a slot many times. Searching with and without that rule
    measures its effect, and the spans left out of both searches then cancel.
    """

    def __init__(self, legal: Lattice, free: Lattice, chain_sum: float) -> None:
        self.legal, self.free = legal, free
        self.log_partition = chain_sum + legal.log_partition - free.log_partition

    def probability(self, key: int, in_chain: float) -> float:
        if self.legal is self.free or key not in self.free.probabilities:
            return in_chain
        legal, free = self.legal.probabilities.get(key, 0.0), self.free.probabilities[key]
        return legal * in_chain / free if free else legal


class Search:
    def __init__(
        self,
        candidates: Candidates,
        schema: PreparedSchema,
        variants: Variants,
        text: int,
        chain_sums: np.ndarray,
    ) -> None:
        """`chain_sums` has each variant's log partition when any slot may be filled many times."""
        self.candidates, self.schema = candidates, schema
        self.variants, self.text = variants, text
        self.priors: list[float] = variants.priors[text].tolist()
        self.chain_sums: list[float] = chain_sums.tolist()
        self.spans: list[list[int]] = candidates.spans.tolist()
        self.gains: list[float] = candidates.gains.tolist()
        self.touching = cache(self._touching)

    def run(self, n_best: int) -> Result:
        searched = self._search_variants(n_best)
        sums = [
            searched[v].log_partition if v in searched else s for v, s in enumerate(self.chain_sums)
        ]
        variant_of: list[int] = self.variants.variant_of[self.text].tolist()
        shares = self.variants.log_shares[self.text].tolist()
        choices = [self.priors[v] + sums[v] + share for v, share in zip(variant_of, shares)]
        ranked = [choice for choice, variant in enumerate(variant_of) if variant in searched]
        ranked.sort(key=choices.__getitem__, reverse=True)

        # Raise the likeliest intent, in a near tie, until it has the likeliest reading too.
        tops = [
            choices[c] + searched[variant_of[c]].legal.best - sums[variant_of[c]] for c in ranked
        ]
        if max(tops) > tops[0]:
            choices[ranked[0]] += max(tops) - tops[0] + 1e-9
        total = _log_sum(choices)
        probabilities = [exp(choice - total) for choice in choices]

        def readings(choice: int) -> Iterator[tuple[float, int, list[int]]]:
            variant = variant_of[choice]
            for score, keys in searched[variant].legal.readings():
                yield total - choices[choice] - score + sums[variant], choice, keys

        best = list(
            islice(heapq.merge(*map(readings, ranked if n_best > 1 else ranked[:1])), n_best)
        )
        result = Result([], [], probabilities[1:])
        for surprise, choice, keys in best:
            keys.sort(key=self.spans.__getitem__)
            spans = [
                (start, end, slot) for start, end, slot, _ in map(self.spans.__getitem__, keys)
            ]
            result.readings.append(
                Reading(min(1.0, exp(-surprise)), choice - 1 if choice else None, spans)
            )
        for key in best[0][2]:
            given = self.candidates.probabilities[key].tolist()
            for variant, own in searched.items():
                given[variant] = own.probability(key, given[variant])
            score = sum(p * given[variant] for p, variant in zip(probabilities, variant_of))
            result.scores.append(min(1.0, max(score, result.readings[0].probability)))
        return result

    def _search_variants(self, n_best: int) -> dict[int, Searched]:
        """Search from the likeliest variant down, until the rest cannot matter."""
        weights = [prior + total for prior, total in zip(self.priors, self.chain_sums)]
        searched: dict[int, Searched] = {}
        for variant in sorted(range(len(weights)), key=weights.__getitem__, reverse=True):
            floor = exp(min(0, _log_sum(weights) + log(_NEGLIGIBLE) - weights[variant]))
            if floor == 1 and len(searched) >= n_best:
                break
            searched[variant] = self._search(variant, floor, n_best)
            weights[variant] = self.priors[variant] + searched[variant].log_partition
        return searched

    def _search(self, variant: int, floor: float, n_best: int) -> Searched:
        """Search the spans that are likelier than `floor` in the variant, then more if needed."""
        probabilities, chain_sum = (
            self.candidates.probabilities[:, variant],
            self.chain_sums[variant],
        )
        chosen, gains = probabilities > floor, self.candidates.gains
        first = self._lattices(variant, chosen)
        # Ruling readings out raises a span's probability by at most what it takes from the total.
        floor *= 2 * exp(first.log_partition - chain_sum)
        wider = chosen | ((probabilities > floor) & (gains > _LEAST_GAIN))
        scores = [first.legal.best]
        if n_best > 1:
            scores = [score for score, _ in islice(first.legal.readings(), n_best)]
        last = scores[-1] if len(scores) == n_best else -inf
        # A span of one of the best readings is no less likely than that reading, and leaving it
        # out cannot beat the best.
        wider |= (probabilities > exp(last - chain_sum)) & (gains > last - scores[0] - EDGE_SLACK)
        return self._lattices(variant, wider) if (wider > chosen).any() else first

    def _lattices(self, variant: int, chosen: np.ndarray) -> Searched:
        placed = self._place(chosen.nonzero()[0].tolist(), variant)
        unbound = [Candidate(i, j, gain, 0, key) for i, j, gain, _, key in placed]
        legal = free = Lattice(unbound, self.touching)
        if any(candidate.bit for candidate in placed):
            legal = Lattice(_bounded(placed), self.touching)
        return Searched(legal, free, self.chain_sums[variant])

    def _place(self, keys: list[int], variant: int) -> list[Candidate]:
        """The candidates in order, with a bit for each one-value slot that is contested."""
        spans, is_single = self.spans, self.schema.is_single
        keys.sort(key=spans.__getitem__)
        bits: dict[int, int] = {}
        first_end: dict[int, int] = {}
        for start, end, slot, _ in map(spans.__getitem__, keys):
            if first_end.get(slot, end) <= start and is_single[slot]:
                bits.setdefault(slot, 1 << len(bits))
            first_end[slot] = min(first_end.get(slot, end), end)
        costs = self.variants.stray_costs[self.text, variant].item
        # Rows are separate chains: adding the row's offset keeps their spans from touching.
        return [
            Candidate(start + row, end + row, self.gains[key] - costs(slot), bits.get(slot, 0), key)
            for key, (start, end, slot, row) in zip(keys, map(spans.__getitem__, keys))
        ]

    def _touching(self, before: int, after: int) -> float:
        """The edge between two spans, less the edges to and from O that their gains include."""
        bank, weights = self.schema.slots, self.schema.weights
        start, end, slot = self.spans[before][:3]
        leaving = bank.leaving[slot, ONLY if end - start == 1 else LAST] - weights.outside_leaving
        start, end, slot = self.spans[after][:3]
        entering = bank.entering[slot, ONLY if end - start == 1 else FIRST]
        return float(leaving @ (entering - weights.outside_entering)) / self.schema.temperature


def _bounded(placed: list[Candidate]) -> list[Candidate]:
    """Keep the search of a long text small, however often its one-value slots could be filled.

    Each of them keeps only its best candidates. Clusters of spans that neither overlap nor touch
    may be searched in any order: those with such slots go first, so that their states are not
    carried through the rest.
    """
    if len(placed) <= _MOST_PER_SINGLE_SLOT:
        return placed
    counts: Counter[int] = Counter()
    dropped = set()
    for candidate in sorted(placed, key=lambda candidate: -candidate.gain):
        counts[candidate.bit] += 1
        if candidate.bit and counts[candidate.bit] > _MOST_PER_SINGLE_SLOT:
            dropped.add(candidate.key)
    clusters: list[list[Candidate]] = []
    reach = -1
    for candidate in placed:
        if candidate.key not in dropped:
            if candidate.start > reach:
                clusters.append([])
            reach = max(reach, candidate.end)
            clusters[-1].append(candidate)
    kept = []
    for cluster in clusters:
        shift = 0 if any(candidate.bit for candidate in cluster) else _FAR
        kept += [
            Candidate(i + shift, j + shift, gain, bit, key) for i, j, gain, bit, key in cluster
        ]
    return kept


def _log_sum(scores: list[float]) -> float:
    top = max(scores)
    return top + log(sum([exp(score - top) for score in scores]))
