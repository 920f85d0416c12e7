"""The checks and repairs that the data of every format goes through."""

from spacy_ecrf.corpus.records import Dataset, Dropped, Mention, Utterance


def tidy(dataset: Dataset) -> Dataset:
    """Leave only texts with words in them, and trimmed mentions in order that do not overlap."""
    utterances = []
    for utterance in dataset.utterances:
        _validate(utterance)
        if utterance.text.strip():
            utterance.mentions = _usable_mentions(utterance, dataset.dropped)
            utterances.append(utterance)
        else:
            dataset.dropped.append(Dropped("empty text", utterance.origin, ""))
    dataset.utterances = utterances
    return dataset


def dropped_mention(reason: str, utterance: Utterance, mention: Mention) -> Dropped:
    return Dropped(reason, utterance.origin, in_context(utterance, mention))


def in_context(utterance: Utterance, mention: Mention) -> str:
    """The mention as markup, with a little of the text around it, for messages."""
    text, (start, end, label) = utterance.text, mention
    before, after = text[max(start - 20, 0) : start], text[end : end + 20]
    return repr(f"{before}[{text[start:end]}]({label}){after}")


def offset(value: object, origin: str) -> int:
    """Accept 7.0 for 7, as pandas writes it."""
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return int(value)
    raise ValueError(f"{origin}: an offset must be a whole number, not {value!r}.")


def _validate(utterance: Utterance) -> None:
    text, origin = utterance.text, utterance.origin
    if not isinstance(text, str):
        raise ValueError(f"{origin}: the text must be a string, not {text!r}.")
    if "\0" in text:
        raise ValueError(f"{origin}: the text holds a null character. Save the file as UTF-8.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ValueError(f"{origin}: the text {text!a} holds half of an emoji.") from None
    labels = [mention.label for mention in utterance.mentions]
    for name in (*labels, *(utterance.intents or ()), *utterance.requested):
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"{origin}: a slot or intent needs a name, not {name!r}.")
    utterance.mentions = [
        Mention(offset(start, origin), offset(end, origin), label)
        for start, end, label in utterance.mentions
    ]
    for start, end, label in utterance.mentions:
        if not 0 <= start <= end <= len(text):
            raise ValueError(
                f"{origin}: the {label!r} span from {start} to {end} does not fit "
                f"a text of {len(text)} characters."
            )


def _usable_mentions(utterance: Utterance, dropped: list[Dropped]) -> list[Mention]:
    trimmed = dict.fromkeys(_trim(utterance.text, mention) for mention in utterance.mentions)
    kept: list[Mention] = []
    for mention in sorted(trimmed, key=lambda mention: mention.start - mention.end):
        if mention.start >= mention.end:
            dropped.append(dropped_mention("empty span", utterance, mention))
        elif any(mention.start < other.end and other.start < mention.end for other in kept):
            dropped.append(dropped_mention("span overlaps another", utterance, mention))
        else:
            kept.append(mention)
    return sorted(kept)


def _trim(text: str, mention: Mention) -> Mention:
    value = text[mention.start : mention.end]
    start = mention.end - len(value.lstrip())
    return Mention(start, start + len(value.strip()), mention.label)
