"""Prodigy JSONL, as `db-out` writes it."""

from pathlib import Path
from typing import Any

from ..json_records import expecting, json_records, typed
from ..quoted_spans import add_span
from ..records import Dataset, Dropped, Utterance


def read_prodigy(path: Path) -> Dataset:
    dataset = Dataset()
    for origin, task in json_records(path):
        with expecting("a Prodigy task", origin):
            answer = task.get("answer", "accept")
            if answer not in ("accept", "reject", "ignore"):
                raise ValueError(f"{origin}: {answer!r:.80} is not accept, reject or ignore.")
            if answer != "accept":
                dataset.dropped.append(Dropped(f"task answered {answer!r}", origin, ""))
                continue
            utterance = Utterance(task["text"], intents=_intents(task), origin=origin)
            for span in task.get("spans") or []:
                if span.get("answer", "accept") == "accept":
                    add_span(utterance, span, span["label"])
                else:
                    dataset.dropped.append(Dropped("span that was not accepted", origin, ""))
        dataset.utterances.append(utterance)
    return dataset


def _intents(task: dict[str, Any]) -> list[str] | None:
    if "accept" in task:
        return [str(x) if isinstance(x, int) else x for x in typed(task["accept"], list)]
    intent = task.get("intent") or task.get("label")
    return [intent] if intent else None
