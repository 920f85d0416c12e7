"""Write and read spaCy's DocBin files without holding every Doc's `cats`.

Each Doc has a score for every intent, so with dozens of intents `cats` outweighs all the rest,
and DocBin's own methods hold it several times over. Here that one field is streamed, and Docs
with equal scores share a dictionary.
"""

import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab
from srsly.msgpack import Packer, Unpacker

from ..limits import MAX_DOCBIN_BYTES
from ..msgpack_hooks import remember_msgpack_hooks

Cats = dict[str, float]
_PIECE = 1 << 16

remember_msgpack_hooks()


def write_docbin(docs: Iterable[Doc], path: Path) -> None:
    """Save the words, span groups, cats and `doc._` attributes."""
    docbin, pool, all_cats = DocBin(["ORTH"], store_user_data=True), _CatsPool(), []
    for doc in docs:
        docbin.add(doc)
        all_cats.append(pool.share(docbin.cats.pop()))
    fields: Any = srsly.msgpack_loads(zlib.decompress(docbin.to_bytes()))
    del fields["cats"]
    packer, compressor = Packer(use_bin_type=True), zlib.compressobj()
    with path.open("wb") as file:
        head = packer.pack_map_header(len(fields) + 1)
        head += b"".join(packer.pack(key) + packer.pack(value) for key, value in fields.items())
        head += packer.pack("cats") + packer.pack_array_header(len(all_cats))
        file.write(compressor.compress(head))
        file.writelines(compressor.compress(packer.pack(cats)) for cats in all_cats)
        file.write(compressor.flush())


def read_docbin(path: Path) -> DocBin:
    """Load any DocBin. Do not change the `cats` of its Docs, which they share."""
    compressed, size = path.read_bytes(), 0
    with _blaming(path):
        inflating = _Inflating(compressed)
        while size <= MAX_DOCBIN_BYTES and (piece := inflating.read(16 * _PIECE)):
            size += len(piece)
    if size > MAX_DOCBIN_BYTES:
        raise ValueError(
            f"{path}: uncompressed, it is over the limit of {MAX_DOCBIN_BYTES:,} bytes. "
            "Split it into several files, and name their folder."
        )
    fields: dict[str, Any] = {}
    pool, all_cats = _CatsPool(), []
    with _blaming(path):
        # Memory is reserved for as many items as a header claims.
        bounds = dict.fromkeys(("max_buffer_size", "max_array_len", "max_map_len"), size)
        unpacker = Unpacker(_Inflating(compressed), raw=False, **bounds)
        for _ in range(unpacker.read_map_header()):
            if (key := unpacker.unpack()) == "cats":
                count = unpacker.read_array_header()
                all_cats = [pool.share(unpacker.unpack()) for _ in range(count)]
            else:
                fields[key] = unpacker.unpack()
        docbin = _CheckedDocBin(path)
        docbin.from_bytes(zlib.compress(srsly.msgpack_dumps(fields | {"cats": []}), level=0))
        docbin.cats = all_cats
        scores = (score for cats in pool.distinct for score in cats.values())
        if len(all_cats) != len(docbin) or not all(hasattr(x, "__float__") for x in scores):
            raise ValueError
    return docbin


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # spaCy checks no field, so damage can raise almost anything.
        raise ValueError(
            f"{path}: not a DocBin, or a damaged one. Make one with `python -m spacy_ecrf convert`."
        ) from error


class _CheckedDocBin(DocBin):
    """Most damage shows only when the Docs are built."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path

    def get_docs(self, vocab: Vocab) -> Iterator[Doc]:
        with _blaming(self._path):
            for doc in super().get_docs(vocab):
                for group in doc.spans.data.values():
                    if not all(_is_sound(group[index], doc) for index in range(len(group))):
                        raise ValueError
                yield doc


def _is_sound(span: Span, doc: Doc) -> bool:
    """Whether its tokens exist, and its characters are theirs."""
    span.label_  # noqa: B018 - raises if the file lacks that string
    start, end = span.start, span.end
    if not 0 <= start <= end <= len(doc):
        return False
    if start == end:
        return True
    last = doc[end - 1]
    return span.start_char == doc[start].idx and span.end_char == last.idx + len(last)


class _CatsPool:
    def __init__(self) -> None:
        self._seen: dict[tuple[Any, ...], Cats] = {}
        self.distinct = self._seen.values()

    def share(self, cats: Cats) -> Cats:
        return self._seen.setdefault((*cats, *cats.values()), cats)


class _Inflating:
    """Compressed bytes as a file that is read piece by piece."""

    def __init__(self, compressed: bytes) -> None:
        self._file = io.BytesIO(compressed)
        self._decompressor = zlib.decompressobj()

    def read(self, size: int) -> bytes:
        decompressor, piece = self._decompressor, b""
        while not piece and not decompressor.eof:
            given = decompressor.unconsumed_tail or self._file.read(_PIECE)
            piece = decompressor.decompress(given, size)
            if not piece and not given:
                raise EOFError
        return piece
