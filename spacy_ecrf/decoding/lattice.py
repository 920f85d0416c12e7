"""Search over candidate spans, for what a chain cannot do: one-value slots and n best readings.

A state is a position, the one-value slots already filled, and the span that has just ended.
The search is exact over its candidates unless a position has more than `BEAM` states.
"""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import count
from math import exp, inf, log1p
from typing import NamedTuple

BEAM = 128


class Candidate(NamedTuple):
    # Positions in the search, which need not be those in the text.
    start: int
    end: int
    # The score of a reading with this span alone, less that of the reading with none.
    gain: float
    # One bit for each one-value slot; 0 for other slots.
    bit: int
    key: int


class Lattice:
    def __init__(self, candidates: list[Candidate], touching: Callable[[int, int], float]) -> None:
        """`touching` gives what two candidates, by key, gain when one follows the other."""
        starts = sorted({candidate.start for candidate in candidates})
        # Each step is (next position, key, bit, gain, the key again if it touches that position).
        steps: list[list[tuple]] = [[(index + 1, -1, 0, 0.0, -1)] for index in range(len(starts))]
        still_open = [0] * (len(starts) + 1)
        for start, end, gain, bit, key in candidates:
            here, there = bisect_left(starts, start), bisect_left(starts, end)
            touches = there < len(starts) and starts[there] == end
            steps[here].append((there, key, bit, gain, key if touches else -1))
            still_open[here] |= bit
        # Forgetting the slots that have no candidate left lets states merge.
        for index in reversed(range(len(starts))):
            still_open[index] |= still_open[index + 1]

        self._forward = forward = [0.0]
        self._arcs: dict[int, list[tuple[int, float, int]]] = {}
        states: list[dict[tuple[int, int], int]] = [{} for _ in still_open]
        states[0][0, -1] = 0
        for here, ways in enumerate(steps):
            options = [(states[there], still_open[there], *rest) for there, *rest in ways]
            reached = list(states[here].items())
            if len(reached) > BEAM:
                reached = heapq.nlargest(BEAM, reached, lambda item: forward[item[1]])
            for (used, previous), node in reached:
                arcs = self._arcs[node] = []
                weight = forward[node]
                for reached_there, open_there, key, bit, gain, last in options:
                    if used & bit:
                        continue
                    if previous >= 0 and key >= 0:
                        gain += touching(previous, key)
                    new = len(forward)
                    target = reached_there.setdefault(((used | bit) & open_there, last), new)
                    if target == new:
                        forward.append(weight + gain)
                    elif (gap := weight + gain - forward[target]) < 0:
                        forward[target] += log1p(exp(gap))
                    else:
                        forward[target] += gap + log1p(exp(-gap))
                    arcs.append((target, gain, key))
        self._end = states[-1][0, -1]
        self.log_partition = forward[self._end]
        self._look_back()
        self.best = self._best[0]

    def _look_back(self) -> None:
        """Each candidate's probability, and each state's best score from there to the end."""
        self.probabilities: dict[int, float] = {}
        self._best = best = [-inf] * len(self._forward)
        # A state's probability is handed back to the arcs that lead into it.
        through = [0.0] * len(best)
        best[self._end], through[self._end] = 0.0, 1.0
        forward, probabilities = self._forward, self.probabilities
        for node, arcs in reversed(self._arcs.items()):
            for target, gain, key in arcs:
                share = through[target] * exp(forward[node] + gain - forward[target])
                through[node] += share
                probabilities[key] = probabilities.get(key, 0.0) + share
                if gain + best[target] > best[node]:
                    best[node] = gain + best[target]

    def readings(self) -> Iterator[tuple[float, list[int]]]:
        """Each reading's score and its candidates' keys, best first."""
        best, order = self._best, count()
        # What is lost against the best reading, a tie-breaker, a state, and the keys so far.
        detours: list[tuple[float, int, int, tuple]] = [(0.0, next(order), 0, ())]
        while detours:
            loss, _, node, trail = heapq.heappop(detours)
            while node != self._end:
                ways = [
                    (loss + (best[node] - (gain + best[to])), next(order), to, (key, trail))
                    for to, gain, key in self._arcs[node]
                    if best[to] > -inf
                ]
                ways.sort(reverse=True)
                _, _, node, trail = ways.pop()
                for way in ways:
                    heapq.heappush(detours, way)
            keys = []
            while trail:
                key, trail = trail
                keys.append(key)
            yield best[0] - loss, [key for key in keys if key >= 0]
