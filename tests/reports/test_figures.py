import pytest

from spacy_ecrf.reports.confusions import intent_confusions, slot_confusions
from spacy_ecrf.reports.figures import (
    expected_calibration_error,
    reliability_bins,
    threshold_curve,
)
from spacy_ecrf.reports.outcomes import Outcome

SCORES, RIGHT = [0.2, 0.9, 0.95, 1.0], [True, True, False, True]


def test_bins_hold_their_lower_edge_and_the_last_holds_one():
    assert reliability_bins(SCORES, RIGHT) == [
        (0.2, 0.3, 1, 0.2, 1.0),
        (0.9, 1.0, 3, pytest.approx(0.95), pytest.approx(2 / 3)),
    ]


def test_calibration_error_weighs_bins_by_their_spans():
    expected = (0.8 + 3 * (0.95 - 2 / 3)) / 4
    assert expected_calibration_error(SCORES, RIGHT) == pytest.approx(expected)
    assert expected_calibration_error([], []) is None


def test_the_curve_keeps_a_span_that_meets_the_threshold():
    assert threshold_curve(SCORES, RIGHT, 6, [0, 0.95]) == [
        (0, 0.75, 0.5, 0.6),
        (0.95, 0.5, 1 / 6, 0.25),
    ]
    assert threshold_curve([], [], 0, [0.5]) == [(0.5, None, 0, 0)]


def test_confusions_tell_labels_boundaries_misses_and_inventions_apart():
    gold = {(0, 2, "a"), (3, 6, "a"), (7, 9, "b"), (10, 12, "c")}
    predicted = {(0, 2, "b"), (3, 5, "a"), (9, 10, "c"), (10, 12, "c")}
    outcomes = [
        Outcome("", gold, predicted, {}, ({"fly"}, {"eat", "book"})),
        Outcome("", set(), set(), {}, (set(), {"fly"})),
        Outcome("", set(), set(), {}, ({"fly"}, {"fly"})),
    ]
    assert slot_confusions(outcomes) == {
        ("a", "b"): 1,
        ("a", "a"): 1,
        ("b", None): 1,
        (None, "c"): 1,
    }
    assert intent_confusions(outcomes) == {("book + eat", "fly"): 1, ("fly", None): 1}
