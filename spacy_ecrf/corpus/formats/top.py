"""TOPv2: tab-separated rows that hold a tree of intents and slots."""

from dataclasses import dataclass
from pathlib import Path

from ..records import Dataset, Mention, Utterance
from ..tables import table_rows


@dataclass
class _OpenNode:
    is_slot: bool
    label: str
    start: int
    mentions_before: int


def read_top(path: Path) -> Dataset:
    """Flatten each tree to its root intent and the slots that hold no other slot."""
    dataset = Dataset()
    for origin, row in table_rows(path, ["semantic_parse"], quoted=False):
        utterance = _flatten(row["semantic_parse"], origin)
        utterance.domain = row.get("domain", "")
        dataset.utterances.append(utterance)
    return dataset


def _flatten(tree: str, origin: str) -> Utterance:
    # The text comes from the tree, whose tokens differ from those of the "utterance" column.
    text, intents = "", []
    mentions: list[Mention] = []
    stack: list[_OpenNode] = []
    for token in tree.split():
        if token.startswith(("[IN:", "[SL:")):
            if not stack:
                intents.append(token[4:])
            stack.append(_OpenNode(token.startswith("[SL:"), token[4:], len(text), len(mentions)))
        elif token == "]" and stack:
            node = stack.pop()
            if node.is_slot and len(mentions) == node.mentions_before:
                mentions.append(Mention(node.start, max(len(text) - 1, node.start), node.label))
        elif stack:
            text += token + " "
        else:
            raise ValueError(f"{origin}: {token!r} is outside the tree's brackets.")
    if stack:
        raise ValueError(f"{origin}: the bracket of {stack[-1].label} is not closed.")
    return Utterance(text.rstrip(), mentions, intents, origin=origin)
