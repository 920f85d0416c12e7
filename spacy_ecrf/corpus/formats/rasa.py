"""Rasa 2 and 3 YAML: one file, or a project folder with its NLU data and domain.

Each entity becomes a slot. Lookup tables, synonyms and categorical values only guide Rasa's
extractor, so they become `examples`, which bind nothing. A regex could only become a
`pattern`, which binds, so it is left out.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..json_records import expecting, typed
from ..markup import add_marked_text
from ..records import Dataset, Dropped
from ..yaml_lines import Located, yaml_documents
from .rasa_domain import Domain

YAML_SUFFIXES = (".yml", ".yaml")
_BLOCK_KINDS = ("intent", "synonym", "lookup", "regex")


@dataclass
class _Block:
    kind: str
    name: str
    origin: str
    examples: list[str] = field(default_factory=list)


def rasa_files(folder: Path) -> list[Path]:
    """The YAML files of a project, without its tests and deployment settings."""
    is_project = (folder / "data").is_dir()
    patterns = ("domain*", "domain*/**/*", "data/**/*") if is_project else ("**/*",)
    return [
        path
        for pattern in patterns
        for path in sorted(folder.glob(pattern))
        if path.suffix.lower() in YAML_SUFFIXES
        and not any(part[0] == "." or part == "tests" for part in path.relative_to(folder).parts)
    ]


def read_rasa(path: Path) -> Dataset:
    dataset, domain = Dataset(), Domain()
    hints: list[_Block] = []
    for file in rasa_files(path) if path.is_dir() else [path]:
        for document in yaml_documents(file):
            with expecting("Rasa's NLU data or domain", f"{file}:1"):
                domain.read(typed(document, dict), file)
                for block in document.get("nlu") or []:
                    hints += _read_block(dataset, block, file)
    labelled = {mention.label for item in dataset.utterances for mention in item.mentions}
    domain.declare(dataset, labelled)
    declared = {slot["name"] for slot in dataset.slots}
    _add_hints(dataset, hints, sorted(labelled | declared))
    if declared - labelled:
        # Duckling or spaCy finds such entities for Rasa, so texts hold them without markup.
        annotated = sorted(labelled)
        for utterance in dataset.utterances:
            utterance.annotated = annotated
    return dataset


def _read_block(dataset: Dataset, block: Any, file: Path) -> list[_Block]:
    """Add an intent's examples to the dataset. Return any other block, as a hint."""
    first = block if isinstance(block, Located) else next(iter(block), None)
    origin = f"{file}:{getattr(first, 'line', 1)}"
    kind = next((kind for kind in _BLOCK_KINDS if isinstance(block, dict) and kind in block), None)
    if kind is None or not isinstance(block[kind], str):
        raise ValueError(f"{origin}: an item of 'nlu' must name one of {', '.join(_BLOCK_KINDS)}.")
    name = str(block[kind]).strip()
    with expecting("a block with examples", origin):
        examples = list(_examples(block["examples"], file))
    if kind != "intent":
        return [_Block(kind, name, origin, [example for _, example in examples])]
    for example_origin, example in examples:
        add_marked_text(dataset, example, example_origin).intents = [name]
    return []


def _examples(examples: Located | list[Any], file: Path) -> Iterator[tuple[str, str]]:
    if not isinstance(examples, Located):
        for entry in typed(examples, list):
            text = entry if isinstance(entry, Located) else entry["text"]
            yield f"{file}:{text.line}", str(text).strip()
        return
    for number, line in enumerate(map(str.strip, examples.split("\n")), examples.line):
        if line.startswith("-"):
            yield f"{file}:{number}", line[1:].strip()
        elif line and not line.startswith("#"):
            raise ValueError(f"{file}:{number}: the example {line!r:.80} must start with '- '.")


def _add_hints(dataset: Dataset, hints: list[_Block], slots: list[str]) -> None:
    for hint in hints:
        if hint.kind == "regex":
            detail = f"{hint.name}: {' '.join(hint.examples)}"
            dataset.dropped.append(Dropped("regex (a pattern would bind)", hint.origin, detail))
        elif hint.kind == "lookup":
            owners = [slot for slot in slots if f"{slot}.".startswith(f"{hint.name}.")]
            _add_examples(dataset, hint, owners, hint.examples)
    # Rasa's synonyms name no entity, so each goes to the slots that have one of its forms.
    slots_by_value = _slots_by_value(dataset)
    for hint in hints:
        if hint.kind == "synonym":
            forms = [form.casefold() for form in (hint.name, *hint.examples)]
            owners = sorted({slot for form in forms for slot in slots_by_value.get(form, ())})
            _add_examples(dataset, hint, owners, [{"value": hint.name, "synonyms": hint.examples}])


def _add_examples(dataset: Dataset, hint: _Block, owners: list[str], entries: list[Any]) -> None:
    dataset.slots += [{"name": slot, "examples": entries} for slot in owners]
    if not owners:
        dataset.dropped.append(Dropped(f"{hint.kind} of no known entity", hint.origin, hint.name))


def _slots_by_value(dataset: Dataset) -> dict[str, set[str]]:
    slots = defaultdict(set)
    for utterance in dataset.utterances:
        for start, end, label in utterance.mentions:
            slots[utterance.text[start:end].casefold()].add(label)
    for slot in dataset.slots:
        for entry in slot.get("examples", []):
            value = entry if isinstance(entry, str) else entry["value"]
            slots[value.casefold()].add(slot["name"])
    return slots
