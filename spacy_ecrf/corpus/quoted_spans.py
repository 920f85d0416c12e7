"""Spans from annotation tools, which may quote their text beside their offsets."""

from typing import Any

from spacy_ecrf.corpus.records import Mention, Utterance
from spacy_ecrf.corpus.tidy import offset


def add_span(utterance: Utterance, span: dict[str, Any], label: str) -> None:
    """Add a `{"start", "end", "text"}` span, making sure that its offsets select its text."""
    start, end = (offset(span[key], utterance.origin) for key in ("start", "end"))
    text, quoted = utterance.text, span.get("text")
    if quoted is not None and not _same(selected := text[start:end], quoted):
        # JavaScript counts an emoji as two characters.
        units = text.encode("utf-16-le", "surrogatepass")
        start, end = (len(units[: 2 * n].decode("utf-16-le", "replace")) for n in (start, end))
        if not _same(text[start:end], quoted):
            raise ValueError(
                f"{utterance.origin}: the offsets of {quoted!r} select {selected!r}. "
                "Was the text edited after it was labelled?"
            )
    utterance.mentions.append(Mention(start, end, label))


def _same(selected: str, quoted: str) -> bool:
    # Label Studio quotes a line break as a backslash and an "n".
    return selected.replace("\\n", " ").split() == quoted.replace("\\n", " ").split()
