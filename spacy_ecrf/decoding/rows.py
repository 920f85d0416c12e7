"""Turn a text's node scores into short chains over the few slots that could matter.

A row's tags belong to lanes. An open slot has one lane. A slot that is bound by a list or a
pattern has a lane for each set of matches that do not overlap, with every other tag forbidden,
so the chain can only ever spell out a match.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..matching import REQUESTED, Match
from ..nn.batch import cue_entries
from ..nn.chain import FIRST, FORBIDDEN, INSIDE, LAST, N_KINDS, ONLY
from .prepared import Request

MAX_ROW_WORDS = 64
MIN_ROW_WORDS = 24
# Words past a row's end that are looked at, so that no cut falls inside a match.
_LOOKAHEAD = 32


class Pruning(NamedTuple):
    # A slot is dropped if its best span scores this far below no span at all.
    margin: float = 7.0
    # With no more slots than this, none is dropped.
    exact_slots: int = 10
    least_slots: int = 6
    most_slots: int = 32


class Row(NamedTuple):
    offset: int
    slots: np.ndarray  # [lanes]
    nodes: np.ndarray  # [words, lanes, kinds]


class RowBuilder:
    """Takes one text's scores in order, and holds only those that are not yet in a row."""

    def __init__(self, request: Request, pruning: Pruning) -> None:
        self.request = request
        self.pruning = pruning
        self.rows: list[Row] = []
        self._offset = 0
        self._waiting: tuple[np.ndarray, ...] = ()

    def add(self, nodes: np.ndarray, cue_scores: np.ndarray) -> None:
        if self._waiting:
            nodes, cue_scores = map(np.concatenate, zip(self._waiting, (nodes, cue_scores)))
        is_last = self._offset + len(nodes) == len(self.request.text.words)
        reach = MAX_ROW_WORDS + _LOOKAHEAD
        while len(nodes) >= (1 if is_last else reach):
            length = self._add_row(nodes[:reach], cue_scores[:reach])
            nodes, cue_scores = nodes[length:], cue_scores[length:]
            self._offset += length
        self._waiting = () if is_last else (nodes, cue_scores)

    def _add_row(self, nodes: np.ndarray, cue_scores: np.ndarray) -> int:
        text, schema, requested, _ = self.request
        matches = schema.matcher(text.part(self._offset, self._offset + len(nodes)))
        if matches or requested:
            nodes = nodes.copy()
            nodes[:, requested] += cue_scores[:, REQUESTED, None]
            for (word, slot, cue, kind), strength in cue_entries(0, matches, ()).items():
                nodes[word, slot, kind] += strength * cue_scores[word, cue, kind]
        slots = schema.open_slots
        free = nodes if len(slots) == nodes.shape[1] else nodes[:, slots]
        length = len(nodes) if len(nodes) <= MAX_ROW_WORDS else _quietest_cut(free, matches)
        free = free[:length]
        if len(slots) > self.pruning.exact_slots:
            live = _live_slots(free, self.pruning)
            slots, free = slots[live], free[:, live]
        bound = [m for m in matches if m.end <= length and schema.is_bound[m.slot]]
        if bound:
            lane_slots, lanes = zip(*_lanes(nodes[:length], bound))
            slots = np.concatenate([slots, lane_slots])
            free = np.concatenate([free, np.stack(lanes, 1)], 1)
        if len(slots):
            self.rows.append(Row(self._offset, slots, free))
        return length


def _quietest_cut(nodes: np.ndarray, matches: list[Match]) -> int:
    """The word before which a span is least likely to be running."""
    running = np.maximum(nodes[:-1, :, FIRST], nodes[:-1, :, INSIDE])
    continuing = np.maximum(nodes[1:, :, INSIDE], nodes[1:, :, LAST])
    crossing = (running + continuing).max(1, initial=FORBIDDEN)
    for match in matches:
        crossing[match.start : match.end - 1] += 100
    return MIN_ROW_WORDS + int(crossing[MIN_ROW_WORDS - 1 : MAX_ROW_WORDS].argmin())


def _live_slots(nodes: np.ndarray, pruning: Pruning) -> np.ndarray:
    # The node scores of the best span that ends at each word, for each slot.
    inside = nodes[:, :, INSIDE].cumsum(0)
    opened = np.maximum.accumulate(nodes[:-1, :, FIRST] - inside[:-1])
    best = nodes[:, :, ONLY].copy()
    np.maximum(best[1:], opened + inside[:-1] + nodes[1:, :, LAST], out=best[1:])
    peaks = best.max(0)
    live = np.flatnonzero(peaks > -pruning.margin)
    if len(live) < pruning.least_slots:
        return np.argpartition(-peaks, pruning.least_slots)[: pruning.least_slots]
    if len(live) > pruning.most_slots:
        # Judged against the leader at each word, so that one strong span cannot fill every place.
        behind = (np.maximum(best.max(1, keepdims=True), 0) - best).min(0)
        return np.argpartition(behind, pruning.most_slots)[: pruning.most_slots]
    return live


def _lanes(nodes: np.ndarray, matches: list[Match]) -> Iterator[tuple[int, np.ndarray]]:
    ends: dict[tuple[int, int], list[int]] = defaultdict(list)
    for match in sorted(matches):
        ends[match.slot, match.start].append(match.end)
    # For each slot: its lanes' masks, and the word from which each lane is free again.
    lanes: dict[int, list[list]] = defaultdict(list)
    for (slot, start), stops in ends.items():
        lane = next(
            (lane for lane in lanes[slot] if lane[1] <= start or stops == [start + 1]), None
        )
        if lane is None:
            lane = [np.zeros((len(nodes), N_KINDS), bool), 0]
            lanes[slot].append(lane)
        mask, lane[1] = lane[0], max(lane[1], stops[-1])
        mask[start + 1 : stops[-1] - 1, INSIDE] = True
        for stop in stops:
            if stop == start + 1:
                mask[start, ONLY] = True
            else:
                mask[start, FIRST] = mask[stop - 1, LAST] = True
    for slot, own in lanes.items():
        for mask, _ in own:
            yield slot, np.where(mask, nodes[:, slot], FORBIDDEN)
