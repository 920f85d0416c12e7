"""Schema-Guided Dialogue: `dialogues_*.json` files beside a `schema.json`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..json_records import expecting, json_records, typed
from ..records import Dataset, Mention, Utterance


@dataclass
class _Service:
    prefix: str
    # Categorical slots have no spans, so they are left out.
    slots: list[str]


def read_sgd(path: Path, *, always_qualify: bool = False) -> Dataset:
    """Read a folder or one of its dialogue files: an utterance for each frame of a user's turn.

    Names repeat across services, so with several they become "Service.name".
    """
    schema_path = (path if path.is_dir() else path.parent) / "schema.json"
    if not schema_path.exists():
        raise ValueError(f"{path}: SGD dialogues need their schema.json in the same folder.")
    records = list(json_records(schema_path))
    qualify = always_qualify or len(records) > 1
    dataset, services = Dataset(), {}
    for origin, record in records:
        with expecting("an SGD service", origin):
            name = record["service_name"]
            services[name] = _declare(dataset, record, f"{name}." if qualify else "")
    for file in sorted(path.glob("dialogues*.json")) if path.is_dir() else [path]:
        for origin, dialogue in json_records(file):
            with expecting("an SGD dialogue of a service in schema.json", origin):
                dataset.utterances += _user_turns(typed(dialogue["turns"], list), services, origin)
    return dataset


def _declare(dataset: Dataset, record: dict[str, Any], prefix: str) -> _Service:
    slots = [
        {"name": prefix + slot["name"], "description": slot["description"]}
        for slot in typed(record["slots"], list)
        if not typed(slot["is_categorical"], bool)
    ]
    service = _Service(prefix, [slot["name"] for slot in slots])
    dataset.slots += slots
    dataset.intents += [
        {
            "name": prefix + intent["name"],
            "description": intent["description"],
            "slots": _span_slots(service, _slots_of(intent)),
        }
        for intent in typed(record["intents"], list)
    ]
    return service


def _slots_of(intent: dict[str, Any]) -> list[str]:
    optional = intent["optional_slots"]  # Names, with or without their defaults.
    names = list(optional) if isinstance(optional, dict) else typed(optional, list)
    return typed(intent["required_slots"], list) + names


def _span_slots(service: _Service, names: list[str]) -> list[str]:
    return [service.prefix + name for name in names if service.prefix + name in service.slots]


def _acts(frame: dict[str, Any], act: str) -> list[dict[str, Any]]:
    actions = typed(frame.get("actions", []), list)
    return [action for action in actions if typed(action["act"], str) == act]


def _user_turns(
    turns: list[dict[str, Any]], services: dict[str, _Service], origin: str
) -> Iterator[Utterance]:
    requests: dict[str, list[str]] = {}
    for turn in turns:
        if turn["speaker"] not in ("USER", "SYSTEM"):
            raise ValueError(f"{origin}: a speaker is USER or SYSTEM, not {turn['speaker']!r:.80}.")
        frames = typed(turn["frames"], list)
        if turn["speaker"] == "SYSTEM":
            requests = {
                frame["service"]: [action["slot"] for action in _acts(frame, "REQUEST")]
                for frame in frames
            }
            continue
        for frame in frames:
            service = services[frame["service"]]
            prefix = service.prefix
            yield Utterance(
                turn["utterance"],
                [
                    Mention(span["start"], span["exclusive_end"], prefix + span["slot"])
                    for span in typed(frame["slots"], list)
                    if "copy_from" not in typed(span, dict)  # A value carried over has no span.
                ],
                intents=[
                    prefix + typed(act["values"], list)[0] for act in _acts(frame, "INFORM_INTENT")
                ]
                or None,
                requested=_span_slots(service, requests.get(frame["service"], [])),
                domain=frame["service"],
                origin=origin,
                annotated=service.slots if len(services) > 1 else None,
            )
