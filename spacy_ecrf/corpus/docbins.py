"""Write and read spaCy's DocBin files without holding every Doc's `cats`.

Each Doc has a score for every intent, so with dozens of intents `cats` outweighs all the rest,
and DocBin's own methods hold it several times over. Here that one field is streamed, and Docs
with equal scores share one copy.
"""

import io
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc, DocBin, Span
from spacy.training.corpus import walk_corpus
from spacy.vocab import Vocab
from srsly.msgpack import Packer, Unpacker

from ..files import check_exists
from ..limits import MAX_DOCBIN_BYTES
from ..msgpack_hooks import remember_msgpack_hooks

_PIECE = 1 << 16

remember_msgpack_hooks()


def write_docbin(docs: Iterable[Doc], path: Path) -> None:
    """Save the words, span groups, cats and `doc._` attributes, unless they are over the limit."""
    docbin, packer = DocBin(["ORTH"], store_user_data=True), Packer(use_bin_type=True)
    distinct: dict[bytes, bytes] = {}
    all_cats, size = [], 0
    for doc in docs:
        docbin.add(doc)
        cats = packer.pack(docbin.cats.pop())
        all_cats.append(distinct.setdefault(cats, cats))
        size += len(cats)
        _check_writable(size, path)
    fields: Any = srsly.msgpack_loads(zlib.decompress(docbin.to_bytes()))
    del fields["cats"]
    head = packer.pack_map_header(len(fields) + 1)
    head += b"".join(packer.pack(key) + packer.pack(value) for key, value in fields.items())
    head += packer.pack("cats") + packer.pack_array_header(len(all_cats))
    _check_writable(len(head) + size, path)
    compressor = zlib.compressobj()
    with path.open("wb") as file:
        file.writelines(map(compressor.compress, (head, *all_cats)))
        file.write(compressor.flush())


def _check_writable(size: int, path: Path) -> None:
    if size > MAX_DOCBIN_BYTES:
        raise ValueError(
            f"{path.name}: uncompressed, it would be over the limit of {MAX_DOCBIN_BYTES:,} bytes. "
            "Split the input, and convert each part into one folder, with the same --schema."
        )


def docbin_files(path: Path) -> list[Path]:
    """The file itself, or the .spacy files under a folder, as `spacy train` finds them."""
    check_exists(path)
    return walk_corpus(path, ".spacy") if path.is_dir() else [path]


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
    distinct: dict[tuple[Any, ...], dict[str, float]] = {}
    all_cats = []
    with _blaming(path):
        # Memory is reserved for as many items as a header claims.
        bounds = dict.fromkeys(("max_buffer_size", "max_array_len", "max_map_len"), size)
        unpacker = Unpacker(_Inflating(compressed), raw=False, **bounds)
        for _ in range(unpacker.read_map_header()):
            if (key := unpacker.unpack()) == "cats":
                each = (unpacker.unpack() for _ in range(unpacker.read_array_header()))
                all_cats = [distinct.setdefault((*cats, *cats.values()), cats) for cats in each]
            else:
                fields[key] = unpacker.unpack()
        docbin = _CheckedDocBin(path)
        docbin.from_bytes(zlib.compress(srsly.msgpack_dumps(fields | {"cats": []}), level=0))
        docbin.cats = all_cats
        scores = (score for cats in distinct.values() for score in cats.values())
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
