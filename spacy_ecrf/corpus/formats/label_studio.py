"""Label Studio's JSON and JSON-MIN exports."""

from pathlib import Path
from typing import Any

from ..json_records import expecting, json_records, typed
from ..quoted_spans import add_span
from ..records import Dataset, Dropped, Utterance


def read_label_studio(path: Path) -> Dataset:
    dataset = Dataset()
    for origin, task in json_records(path):
        with expecting("a Label Studio task", origin):
            if "data" in task:
                _add_task(dataset, task, origin)
            else:
                dataset.utterances.append(_flat_task(task, origin))
    return dataset


def flat_spans(task: dict[str, Any]) -> list[dict[str, Any]]:
    """The spans of a JSON-MIN task, which lie under whatever name the project gave its labels."""
    entries = (entry for value in task.values() if isinstance(value, list) for entry in value)
    return [entry for entry in entries if isinstance(entry, dict) and "labels" in entry]


def _add_task(dataset: Dataset, task: dict[str, Any], origin: str) -> None:
    annotations = [item for item in task.get("annotations") or [] if not item.get("was_cancelled")]
    if not annotations:
        # Keeping it would teach that its text holds no slots.
        dataset.dropped.append(Dropped("task without an annotation", origin, ""))
        return
    *others, chosen = sorted(annotations, key=lambda item: bool(item.get("ground_truth")))
    dataset.dropped += [Dropped("further annotation of a task", origin, "") for _ in others]
    utterance = Utterance(_text(task["data"], origin), origin=origin)
    for result in chosen["result"]:
        value = result.get("value", {})
        if "labels" in value:
            _add_labels(utterance, value)
        elif "choices" in value and "start" not in value:
            utterance.intents = (utterance.intents or []) + value["choices"]
        else:
            dataset.dropped.append(Dropped(f"result of type {result.get('type')!r}", origin, ""))
    dataset.utterances.append(utterance)


def _flat_task(task: dict[str, Any], origin: str) -> Utterance:
    utterance = Utterance(task["text"], origin=origin)
    for span in flat_spans(task):
        _add_labels(utterance, span)
    if intent := task.get("intent"):
        utterance.intents = [intent] if isinstance(intent, str) else typed(intent["choices"], list)
    return utterance


def _add_labels(utterance: Utterance, span: dict[str, Any]) -> None:
    for label in typed(span["labels"], list):
        add_span(utterance, span, label)


def _text(data: dict[str, Any], origin: str) -> str:
    if "text" in data:
        return data["text"]
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    if len(texts) != 1:
        raise ValueError(
            f"{origin}: cannot tell which of {list(texts)} holds the text. Name that field 'text'."
        )
    return texts.popitem()[1]
