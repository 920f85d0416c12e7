"""Every figure of an evaluation, as JSON data. The terminal and the page both show these."""

from collections import Counter
from typing import Any

from .confusions import Confusions, intent_confusions, slot_confusions
from .figures import expected_calibration_error, reliability_bins, threshold_curve
from .outcomes import Outcome, Value, value_of

_CURVE_STEPS = 100


def summarize(
    scorer_figures: dict[str, Any],
    outcomes: list[Outcome],
    threshold: float,
    training_values: set[Value] | None,
) -> dict[str, Any]:
    scores = [score for outcome in outcomes for score in outcome.scores.values()]
    right = [span in outcome.gold for outcome in outcomes for span in outcome.scores]
    gold = Counter(label for outcome in outcomes for _, _, label in outcome.gold)
    thresholds = sorted({threshold, *(step / _CURVE_STEPS for step in range(_CURVE_STEPS + 1))})
    curve = threshold_curve(scores, right, gold.total(), thresholds)
    return {
        **scorer_figures,
        **_value_accuracies(outcomes, training_values),
        "calibration_error": expected_calibration_error(scores, right),
        "threshold": threshold,
        "n_texts": len(outcomes),
        "n_gold_spans": gold.total(),
        "n_gold_per_type": {slot: gold[slot] for slot in scorer_figures["slots_per_type"]},
        "slot_confusions": _records(slot_confusions(outcomes)),
        "intent_confusions": _records(intent_confusions(outcomes)),
        "reliability": [part._asdict() for part in reliability_bins(scores, right)],
        "threshold_curve": [point._asdict() for point in curve],
    }


def accuracies(summary: dict[str, Any]) -> list[tuple[str, float]]:
    """The titles and values of the accuracies that the data gives grounds for."""
    titled = [
        ("Intent accuracy", summary["intent_acc"]),
        ("Sentence accuracy", summary["sentence_acc"]),
        *(
            (f"{kind.title()} values ({summary[f'n_{kind}']:,} spans)", summary[f"{kind}_acc"])
            for kind in ("seen", "unseen")
            if summary[f"n_{kind}"]
        ),
    ]
    return [(title, value) for title, value in titled if value is not None]


def _value_accuracies(outcomes: list[Outcome], known: set[Value] | None) -> dict[str, Any]:
    found: dict[str, list[bool]] = {"seen": [], "unseen": []}
    if known is not None:
        for outcome in outcomes:
            for span in outcome.gold:
                kind = "seen" if value_of(outcome.text, span) in known else "unseen"
                found[kind].append(span in outcome.predicted)
    figures: dict[str, Any] = {}
    for kind, flags in found.items():
        figures[f"{kind}_acc"] = sum(flags) / len(flags) if flags else None
        figures[f"n_{kind}"] = None if known is None else len(flags)
    return figures


def _records(confusions: Confusions) -> list[dict[str, Any]]:
    ranked = sorted(confusions.items(), key=lambda item: (-item[1], str(item[0])))
    return [{"gold": gold, "predicted": predicted, "count": n} for (gold, predicted), n in ranked]
