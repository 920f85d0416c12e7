"""Write and read spaCy's DocBin files without holding every Doc's `cats`.

Each Doc has a score for every intent, so with dozens of intents `cats` outweighs all the rest,
and DocBin's own methods hold it several times over. Here that one field is streamed, and Docs
with equal scores share a dictionary.
"""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc, DocBin
from srsly.msgpack import Packer, Unpacker, UnpackException

from ..msgpack_hooks import remember_msgpack_hooks

Cats = dict[str, float]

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
    unpacker = Unpacker(_Inflating(path.read_bytes()), raw=False, max_buffer_size=2**31 - 1)
    fields: dict[str, Any] = {"cats": []}
    pool, all_cats = _CatsPool(), []
    try:
        for _ in range(unpacker.read_map_header()):
            if (key := unpacker.unpack()) == "cats":
                count = unpacker.read_array_header()
                all_cats = [pool.share(unpacker.unpack()) for _ in range(count)]
            else:
                fields[key] = unpacker.unpack()
        docbin = DocBin().from_bytes(zlib.compress(srsly.msgpack_dumps(fields), level=0))
    except (zlib.error, UnpackException, KeyError, ValueError):
        raise ValueError(
            f"{path}: not a DocBin, or a damaged one. Make one with `python -m spacy_ecrf convert`."
        ) from None
    docbin.cats = all_cats
    return docbin


class _CatsPool:
    def __init__(self) -> None:
        self._seen: dict[tuple[Any, ...], Cats] = {}

    def share(self, cats: Cats) -> Cats:
        return self._seen.setdefault((*cats, *cats.values()), cats)


class _Inflating:
    """Compressed bytes as a file that is read piece by piece."""

    def __init__(self, compressed: bytes) -> None:
        self._rest = compressed
        self._decompressor = zlib.decompressobj()

    def read(self, size: int) -> bytes:
        piece = self._decompressor.decompress(self._rest, size)
        self._rest = self._decompressor.unconsumed_tail
        return piece
