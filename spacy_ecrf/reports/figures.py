"""How well span scores mean what they say, and what a threshold on them does."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

N_BINS = 10


class Bin(NamedTuple):
    low: float
    high: float
    n_spans: int
    mean_score: float
    share_right: float


class CurvePoint(NamedTuple):
    threshold: float
    # None where no span is left.
    precision: float | None
    recall: float
    f1: float


def reliability_bins(scores: Sequence[float], right: Sequence[bool]) -> list[Bin]:
    """Those of ten equal-width bins that hold a span. A score of 1 falls in the last."""
    values, hits = np.asarray(scores, float), np.asarray(right, bool)
    places = np.minimum((values * N_BINS).astype(int), N_BINS - 1)
    bins = []
    for place in np.unique(places).tolist():
        inside = places == place
        means = float(values[inside].mean()), float(hits[inside].mean())
        bins.append(Bin(place / N_BINS, (place + 1) / N_BINS, int(inside.sum()), *means))
    return bins


def expected_calibration_error(scores: Sequence[float], right: Sequence[bool]) -> float | None:
    """The gap between each bin's mean score and its share of right spans, averaged over spans."""
    bins = reliability_bins(scores, right)
    gaps = sum(part.n_spans * abs(part.mean_score - part.share_right) for part in bins)
    return gaps / len(scores) if bins else None


def threshold_curve(
    scores: Sequence[float], right: Sequence[bool], n_gold: int, thresholds: Iterable[float]
) -> list[CurvePoint]:
    values, hits = np.asarray(scores, float), np.asarray(right, bool)
    points = []
    for threshold in thresholds:
        kept = hits[values >= threshold]
        n_right = int(kept.sum())
        precision = n_right / len(kept) if len(kept) else None
        f1 = 2 * n_right / max(len(kept) + n_gold, 1)
        points.append(CurvePoint(threshold, precision, n_right / max(n_gold, 1), f1))
    return points
