"""Turn tagged tokens into an utterance."""

import re
from collections.abc import Sequence
from itertools import accumulate

from .records import Mention, Utterance

# BIO, BILUO and BIOES.
TAG = re.compile(r"O|[BILUES]-.+")


def token_starts(tokens: Sequence[str]) -> list[int]:
    """Where each token starts once they are joined by spaces, and where a next one would."""
    return list(accumulate((len(token) + 1 for token in tokens), initial=0))


def check_tag(tag: str, origin: str) -> str:
    if not TAG.fullmatch(tag):
        raise ValueError(f"{origin}: {tag!r:.80} is not a tag such as O, B-city or I-city.")
    return tag


def tagged_utterance(tokens: Sequence[str], tags: Sequence[str], origin: str) -> Utterance:
    """Join the tokens with spaces. An I tag that continues nothing opens a span, as in IOB1."""
    if len(tokens) != len(tags):
        raise ValueError(f"{origin}: {len(tokens)} tokens but {len(tags)} tags.")
    mentions: list[Mention] = []
    open_label = None
    for start, token, tag in zip(token_starts(tokens), tokens, tags):
        prefix, _, label = tag.partition("-")
        if prefix in "ILE" and label == open_label:
            mentions[-1] = mentions[-1]._replace(end=start + len(token))
        elif prefix != "O":
            mentions.append(Mention(start, start + len(token), label))
        open_label = label if prefix in "BI" else None
    return Utterance(" ".join(tokens), mentions, origin=origin)
