"""The checks and repairs that the data of every format goes through."""

from ..limits import MAX_NAME_CHARS
from ..schema import brief, flaw_in
from .records import Dataset, Dropped, Mention, Utterance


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
    value = text[start:end] if end - start <= 200 else f"{text[start : start + 200]}..."
    return repr(f"{before}[{value}]({label}){after}")


def offset(value: object, origin: str) -> int:
    """Accept 7.0 for 7, as pandas writes it."""
    number = int(value) if isinstance(value, float) and value.is_integer() else value
    if type(number) is int and number >= 0:
        return number
    raise ValueError(f"{origin}: an offset must be a whole number, not {brief(value)}.")


def _validate(utterance: Utterance) -> None:
    text, origin = utterance.text, utterance.origin
    if not isinstance(text, str):
        raise ValueError(f"{origin}: the text must be a string, not {brief(text)}.")
    if "\0" in text:
        raise ValueError(f"{origin}: the text holds a null character. Save the file as UTF-8.")
    if flaw := flaw_in(text):
        raise ValueError(f"{origin}: the text {brief(text)} {flaw}.")
    labels = [mention.label for mention in utterance.mentions]
    for name in (*labels, *(utterance.intents or ()), *utterance.requested):
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"{origin}: a slot or intent needs a name, not {brief(name)}.")
        if flaw := flaw_in(name, MAX_NAME_CHARS):
            raise ValueError(f"{origin}: the name {brief(name)} {flaw}.")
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
    taken = bytearray(len(utterance.text))
    for mention in sorted(trimmed, key=lambda mention: mention.start - mention.end):
        if mention.start >= mention.end:
            dropped.append(dropped_mention("empty span", utterance, mention))
        elif taken[mention.start] or taken[mention.end - 1]:  # None that is kept is shorter.
            dropped.append(dropped_mention("span overlaps another", utterance, mention))
        else:
            kept.append(mention)
            taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
    return sorted(kept)


def _trim(text: str, mention: Mention) -> Mention:
    value = text[mention.start : mention.end]
    start = mention.end - len(value.lstrip())
    return Mention(start, start + len(value.strip()), mention.label)
