"""The HTML report of an evaluation."""

import random
from collections import Counter
from typing import Any, NamedTuple

from markupsafe import Markup

from ..schema import Schema
from .confusions import joined
from .highlights import Highlight, highlight
from .outcomes import Outcome
from .rendering import render
from .summary import accuracies

# What is drawn is capped, so that the page stays quick to open and to read.
MAX_ERRORS = 300
MAX_SLOT_ROWS = 100
MAX_CONFUSED = 15
MAX_TEXT_CHARS = 600
_CONTEXT_CHARS = 150


class _Error(NamedTuple):
    gold: Markup
    predicted: Markup
    # Gold and predicted, if they differ.
    intents: tuple[str | None, str | None] | None
    slots: set[str]


def evaluation_page(
    title: str, summary: dict[str, Any], outcomes: list[Outcome], schema: Schema
) -> str:
    failures = [outcome for outcome in outcomes if not outcome.is_right]
    # A sample, because the first errors of a file that is sorted by intent are all alike.
    chosen = random.Random(0).sample(range(len(failures)), min(len(failures), MAX_ERRORS))
    errors = [_draw(failures[index]) for index in sorted(chosen)]
    errors_by_slot = Counter(slot for error in errors for slot in sorted(error.slots))

    involved: Counter[str] = Counter()
    for record in summary["slot_confusions"]:
        for slot in sorted({record["gold"], record["predicted"]} - {None}):
            involved[slot] += record["count"]
    worst_first = sorted(summary["slots_per_type"], key=lambda slot: -involved[slot])
    confused = [slot for slot in worst_first[:MAX_CONFUSED] if involved[slot]]
    shown = {*confused, None}
    confusions = {
        (record["gold"], record["predicted"]): record["count"]
        for record in summary["slot_confusions"]
        if {record["gold"], record["predicted"]} <= shown
    }
    return render(
        "evaluation.html.j2",
        title=title,
        summary=summary,
        accuracies=accuracies(summary),
        slots=worst_first[:MAX_SLOT_ROWS],
        descriptions={slot.name: slot.description for slot in schema.slots},
        confused=confused,
        n_confused=len(involved),
        confusions=confusions,
        max_confused=MAX_CONFUSED,
        errors=errors,
        n_errors=len(failures),
        filters=errors_by_slot.most_common(MAX_SLOT_ROWS),
        max_text_chars=MAX_TEXT_CHARS,
    )


def _draw(outcome: Outcome) -> _Error:
    text, gold, predicted, scores, intents = outcome
    mistakes = gold ^ predicted
    start = 0
    if len(text) > MAX_TEXT_CHARS and mistakes:
        start = max(0, min(mistakes)[0] - _CONTEXT_CHARS)
    gold_marks = [Highlight(*span, "right" if span in predicted else "missed") for span in gold]
    predicted_marks = [
        Highlight(
            *span, "dropped" if span not in predicted else "right" if span in gold else "wrong", p
        )
        for span, p in scores.items()
    ]
    return _Error(
        _excerpt(text, gold_marks, start),
        _excerpt(text, predicted_marks, start),
        (joined(intents[1]), joined(intents[0])) if intents and outcome.has_wrong_intent else None,
        {label for _, _, label in mistakes},
    )


def _excerpt(text: str, spans: list[Highlight], start: int) -> Markup:
    end = start + MAX_TEXT_CHARS
    before, after = "… " if start else "", " …" if end < len(text) else ""
    shift = len(before) - start
    inside = (
        span._replace(start=max(span.start, start) + shift, end=min(span.end, end) + shift)
        for span in spans
        if span.start < end and start < span.end
    )
    return highlight(before + text[start:end] + after, inside)
