"""Turn a text's node scores into short chains.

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


class Row(NamedTuple):
    offset: int
    slots: np.ndarray  # [lanes], the open slots first
    nodes: np.ndarray  # [words, lanes, kinds]


class RowBuilder:
    """Takes one text's scores in order, and holds only those that are not yet in a row."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self._offset = 0
        self._waiting: tuple[np.ndarray, ...] = ()

    def add(self, nodes: np.ndarray, cue_scores: np.ndarray) -> list[Row]:
        """The rows that these words complete."""
        if self._waiting:
            nodes, cue_scores = map(np.concatenate, zip(self._waiting, (nodes, cue_scores)))
        is_last = self._offset + len(nodes) == len(self.request.text.words)
        rows, reach = [], MAX_ROW_WORDS + _LOOKAHEAD
        while len(nodes) > (MAX_ROW_WORDS if is_last else reach - 1):
            rows.append(self._row(nodes[:reach], cue_scores[:reach]))
            length = len(rows[-1].nodes)
            nodes, cue_scores = nodes[length:], cue_scores[length:]
            self._offset += length
        if is_last:
            rows.append(self._row(nodes, cue_scores))
        self._waiting = () if is_last else (nodes, cue_scores)
        return rows

    def _row(self, nodes: np.ndarray, cue_scores: np.ndarray) -> Row:
        text, schema, requested, _ = self.request
        matches = []
        if schema.matcher.can_match:
            matches = schema.matcher(text.part(self._offset, self._offset + len(nodes)))
        if matches or requested:
            nodes = nodes.copy()
            if requested:
                nodes[:, requested] += cue_scores[:, REQUESTED, None]
            for (word, slot, cue, kind), strength in cue_entries(0, matches, ()).items():
                nodes[word, slot, kind] += strength * cue_scores[word, cue, kind]
        slots = schema.open_slots
        free = nodes if len(slots) == nodes.shape[1] else nodes.take(slots, 1)
        if len(nodes) > MAX_ROW_WORDS:
            free = free[: _quietest_cut(free, matches)]
        if bound := [m for m in matches if m.end <= len(free) and schema.is_bound[m.slot]]:
            lane_slots, lanes = zip(*_lanes(nodes[: len(free)], bound))
            slots = np.concatenate([slots, lane_slots])
            free = np.concatenate([free, np.stack(lanes, 1)], 1)
        return Row(self._offset, slots, free)


def _quietest_cut(nodes: np.ndarray, matches: list[Match]) -> int:
    """The word before which a span is least likely to be running."""
    running = np.maximum(nodes[:-1, :, FIRST], nodes[:-1, :, INSIDE])
    continuing = np.maximum(nodes[1:, :, INSIDE], nodes[1:, :, LAST])
    crossing = (running + continuing).max(1, initial=FORBIDDEN)
    for match in matches:
        crossing[match.start : match.end - 1] += 100
    return MIN_ROW_WORDS + int(crossing[MIN_ROW_WORDS - 1 : MAX_ROW_WORDS].argmin())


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
