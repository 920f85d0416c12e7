"""Decode the intent and the spans of texts that share a schema.

Every text goes through the chain, in batches, and for most that is the exact answer. A text is
also searched if a one-value slot is contested, intents nearly tie, or more readings are wanted.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from ..nn.chain import FIRST, N_KINDS, ONLY
from .chains import Candidates, Chains, group_rows
from .device import batch_size
from .prepared import PreparedSchema, Reading, Result, SlotSpan
from .rows import Row
from .search import Search
from .variants import Variants, log_sum

# A one-value slot is contested if it is more likely than this to be filled twice.
_CONTESTED = 0.01
# Past this many rows, chains are rebuilt for each pass rather than kept in memory.
_MOST_KEPT_ROWS = 300


class Decoder:
    def __init__(self, rows: list[list[Row]], schema: PreparedSchema, variants: Variants) -> None:
        self.schema, self.variants = schema, variants
        self.n_texts = len(rows)
        items = [(text, row) for text, own in enumerate(rows) for row in own if len(row.slots)]
        self._groups = list(group_rows(items, variants.priors.shape[1], schema.device))
        self._kept: list[Chains] | None = None
        if len(items) <= batch_size(_MOST_KEPT_ROWS, schema.device):
            self._kept = list(self.chains())

        self.sums = np.zeros(variants.priors.shape)
        for chains in self.chains():
            np.add.at(self.sums, chains.texts, chains.log_partition)
        self.posteriors = self.choices = np.ones((self.n_texts, 1))
        if variants.priors.shape[1] > 1:
            totals = variants.priors + self.sums
            log_posteriors = totals - log_sum(totals)
            self.posteriors = np.exp(log_posteriors)
            self.choices = np.exp(variants.choice_log_probabilities(log_posteriors))

    def decode(self, n_best: int) -> list[Result]:
        results, unsettled = self._decode_chains()
        searched = set(range(self.n_texts)) if n_best > 1 else unsettled
        for text, candidates in self._candidates(searched, n_best) if searched else ():
            search = Search(candidates, self.schema, self.variants, text, self.sums[text])
            results[text] = search.run(n_best)
        if self.variants.separate is not None:
            for result, separate in zip(results, self.variants.separate):
                result.intent_probabilities = separate.tolist()
                intent = int(separate.argmax()) if separate.max() > 0.5 else None
                result.readings = [reading._replace(intent=intent) for reading in result.readings]
        return results

    def chains(self) -> Iterable[Chains]:
        return self._kept or (Chains(group, self.schema, self.variants) for group in self._groups)

    def _decode_chains(self) -> tuple[list[Result], set[int]]:
        """The results, and the texts for which they may not be the best legal ones."""
        texts = np.arange(self.n_texts)
        choice = self.choices.argmax(1)
        variant = self.variants.variant_of[texts, choice]
        found: list[list[tuple[SlotSpan, float]]] = [[] for _ in texts]
        best_scores = np.zeros(self.n_texts)
        # For each text and slot: the expected number of spans, and a floor on P(at least one).
        expected, at_least_one = np.zeros((2, self.n_texts, len(self.schema.is_single)))
        for chains in self.chains():
            spans, probabilities, scores = chains.best_spans(variant[chains.texts])
            np.add.at(best_scores, chains.texts, scores)
            owners = chains.texts[spans.row]
            offsets = chains.offsets[spans.row]
            slots = chains.slots[spans.row, (spans.first_tag - 1) // N_KINDS]
            scores = np.minimum((probabilities * self.posteriors[owners]).sum(1), 1)
            columns = owners, offsets + spans.start, offsets + spans.end, slots, scores
            for owner, start, end, slot, score in zip(*(column.tolist() for column in columns)):
                found[owner].append(((start, end, slot), score))
            if self.schema.has_single:
                marginals = chains.lane_marginals(self.posteriors[chains.texts])
                lanes = chains.texts[:, None], chains.slots
                np.add.at(expected, lanes, (marginals[..., FIRST] + marginals[..., ONLY]).sum(0))
                np.maximum.at(at_least_one, lanes, marginals.sum(3).max(0))

        given_choice = np.exp(np.minimum(best_scores - self.sums[texts, variant], 0))
        best = self.choices[texts, choice] * given_choice
        rivals = np.where(self.variants.variant_of == variant[:, None], 0, self.choices).max(1)
        unsettled = rivals > best
        results = []
        for own, probability, chosen, intents in zip(
            found, best.tolist(), choice.tolist(), self.choices[:, 1:].tolist()
        ):
            own.sort()
            reading = Reading(probability, chosen - 1 if chosen else None, [s for s, _ in own])
            results.append(Result([reading], [score for _, score in own], intents))
        if self.schema.has_single:
            is_single = self.schema.is_single
            unsettled |= ((expected - at_least_one > _CONTESTED) & is_single).any(1)
            for text, own in enumerate(found):
                singles = [slot for (_, _, slot), _ in own if is_single[slot]]
                unsettled[text] |= len(set(singles)) < len(singles)
        return results, set(np.flatnonzero(unsettled).tolist())

    def _candidates(self, texts: set[int], n_best: int) -> Iterator[tuple[int, Candidates]]:
        found: dict[int, list[Candidates]] = {text: [] for text in texts}
        for chains in self.chains():
            owners = chains.texts.tolist()
            if rows := [row for row, text in enumerate(owners) if text in texts]:
                shares = self.posteriors[chains.texts]
                for row, candidates in zip(rows, chains.candidates(rows, shares, n_best)):
                    found[owners[row]].append(candidates)
        nothing = Candidates(np.zeros((0, 4), int), np.zeros(0), self.sums[:0])
        for text, parts in found.items():
            if len(parts) != 1:
                parts = [Candidates(*map(np.concatenate, zip(nothing, *parts)))]
            yield text, parts[0]
