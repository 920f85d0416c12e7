"""Split words into an encoder's pieces.

Each word is split on its own, so pieces align with spaCy's tokens whatever the tokenizer. Words
are put in lower case, so that a result does not hang on how a text was capitalised.
"""

import json
import re
from collections.abc import Iterable, Sequence

from tokenizers import Tokenizer, models, processors

from ..schema import Intent, SchemaError, Slot

# With these two, a window or a description always fits an encoder's 512 positions.
MAX_WORD_PIECES = 8
MAX_LABEL_PIECES = 160
MAX_SHOWN_EXAMPLES = 8
_CACHE_SIZE = 50_000
_MAX_WORD_CHARS = 64
_LABEL_WORD = re.compile(r"\w+|[^\w\s]")


class Splitter:
    def __init__(self, tokenizer_json: str, known_labels: Sequence[str] | None = None) -> None:
        """With `known_labels`, each of those is one piece of its own, and there are no others."""
        self._tokenizer = tokenizer = Tokenizer.from_str(tokenizer_json)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # A text that spells "[SEP]" is text.
        tokenizer.encode_special_tokens = True
        framed = tokenizer.encode("a")
        inner = [index for index, special in enumerate(framed.special_tokens_mask) if not special]
        self.prefix = tuple(framed.ids[: inner[0]])
        self.suffix = tuple(framed.ids[inner[-1] + 1 :])
        self._word_mark = tokenizer.token_to_id("▁")
        self._blank = tuple(tokenizer.encode("_", add_special_tokens=False).ids[-1:])
        self._cache: dict[str, tuple[int, ...]] = {}
        self.known_labels = known_labels
        self._label_pieces = {key: piece for piece, key in enumerate(known_labels or (), len(self))}

    @classmethod
    def of_whole_words(cls, words: Iterable[str]) -> "Splitter":
        """One piece for each of these words, and piece 0 for every other."""
        vocabulary = ["<unknown>", "<start>", *sorted({word.lower() for word in words})]
        ids = {" " + word: index for index, word in enumerate(dict.fromkeys(vocabulary))}
        tokenizer = Tokenizer(models.WordLevel(ids, unk_token=" <unknown>"))
        start = [("<start>", 1)]
        tokenizer.post_processor = processors.TemplateProcessing("<start> $A", special_tokens=start)
        return cls(tokenizer.to_str())

    def without_frame(self) -> "Splitter":
        """Drop pieces such as [CLS] and [SEP], which are a sixth of a short text's cost."""
        return Splitter(json.dumps(json.loads(self.to_json()) | {"post_processor": None}))

    def for_only(self, labels: Iterable[Slot | Intent]) -> "Splitter":
        """For a network that learns these labels themselves, and reads no descriptions."""
        return Splitter(self.without_frame().to_json(), [_label_key(label) for label in labels])

    def __len__(self) -> int:
        return self._tokenizer.get_vocab_size()

    def __reduce__(self) -> tuple[type, tuple]:
        return Splitter, (self.to_json(), self.known_labels)

    def to_json(self) -> str:
        return self._tokenizer.to_str()

    def split(self, words: Sequence[str]) -> list[tuple[int, ...]]:
        """At least one piece for each word."""
        cached = self._cache.get
        return [cached(word) or self._split_word(word) for word in words]

    def frame(self, pieces: Iterable[tuple[int, ...]]) -> list[int]:
        return [*self.prefix, *(piece for word in pieces for piece in word), *self.suffix]

    def label(self, label: Slot | Intent) -> tuple[int, ...]:
        """The pieces that stand for a slot or an intent."""
        if self.known_labels is not None:
            if _label_key(label) not in self._label_pieces:
                raise SchemaError(
                    f"This distilled pipeline did not learn the {_label_key(label)}. Distil it "
                    "again with that in its schema."
                )
            return (self._label_pieces[_label_key(label)],)
        pieces = [piece for word in self.split(label_words(label)) for piece in word]
        return tuple(self.frame([tuple(pieces[:MAX_LABEL_PIECES])]))

    def _split_word(self, word: str) -> tuple[int, ...]:
        # The space marks a word's start for byte-level tokenizers. Lone surrogates become "?".
        text = " " + word[:_MAX_WORD_CHARS].lower().encode("utf-8", "replace").decode()
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        ids = [piece for piece in ids if piece != self._word_mark]
        if len(ids) > MAX_WORD_PIECES:
            ids[MAX_WORD_PIECES - 2 : -2] = []
        if len(self._cache) >= _CACHE_SIZE:
            self._cache.clear()
        pieces = tuple(ids) or self._blank
        if len(word) <= _MAX_WORD_CHARS:
            self._cache[word] = pieces
        return pieces


def _label_key(label: Slot | Intent) -> str:
    return f"{type(label).__name__.lower()} '{label.name}', described as '{label.description}'"


def label_words(label: Slot | Intent) -> list[str]:
    entries = label.examples + label.values if isinstance(label, Slot) else label.examples
    # Spread over the list, since long lists are often sorted.
    n_shown = min(len(entries), MAX_SHOWN_EXAMPLES)
    shown = [entries[index * len(entries) // n_shown].value for index in range(n_shown)]
    text = f"{'slot' if isinstance(label, Slot) else 'intent'}: {label.description}"
    if shown:
        text += " = " + " | ".join(value[:200] for value in shown)
    return words_of(text)


def words_of(text: str) -> list[str]:
    """For names and descriptions, which have no tokenizer of their own."""
    return _LABEL_WORD.findall(text)
