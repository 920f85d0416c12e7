"""Count what is taken for what. Each key is (gold, predicted), with None for nothing."""

from collections import Counter
from collections.abc import Iterable

from .outcomes import Outcome

Confusions = Counter[tuple[str | None, str | None]]


def slot_confusions(outcomes: Iterable[Outcome]) -> Confusions:
    """Pair each missed span with the wrong ones that overlap it.

    So a slot that is paired with itself had the wrong boundaries.
    """
    counts: Confusions = Counter()
    for outcome in outcomes:
        missed, wrong = outcome.gold - outcome.predicted, outcome.predicted - outcome.gold
        pairs = [(m, w) for m in missed for w in wrong if m[0] < w[1] and w[0] < m[1]]
        paired = {span for pair in pairs for span in pair}
        counts.update((gold[2], predicted[2]) for gold, predicted in pairs)
        counts.update((label, None) for _, _, label in missed - paired)
        counts.update((None, label) for _, _, label in wrong - paired)
    return counts


def intent_confusions(outcomes: Iterable[Outcome]) -> Confusions:
    pairs = (o.intents for o in outcomes if o.intents and o.has_wrong_intent)
    return Counter((joined(gold), joined(predicted)) for predicted, gold in pairs)


def joined(intents: set[str]) -> str | None:
    return " + ".join(sorted(intents)) or None
