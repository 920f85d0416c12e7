"""A tagger, and a bounded cache of the schemas that it has prepared."""

import json
import threading
from typing import Any

from cachetools import LRUCache

from ..decoding.prepared import PreparedSchema
from ..schema import Schema, SchemaError

_SCHEMA_CACHE_BYTES = 128 << 20


class Engine:
    def __init__(self, tagger: Any) -> None:
        self.tagger = tagger
        self._configured: PreparedSchema | None = None
        self._schemas: LRUCache[str, tuple[PreparedSchema, int]] = LRUCache(
            _SCHEMA_CACHE_BYTES, lambda entry: entry[1]
        )
        self._lock = threading.Lock()

    def configured(self, schema: Schema) -> PreparedSchema:
        prepared = self._configured
        if prepared is None or prepared.schema is not schema:
            prepared = self._configured = self.tagger.prepare(schema.require_labels())
        return prepared

    def own(self, data: Any) -> PreparedSchema:
        """Prepare a Doc's own schema. It is known by its whole content, so none can leak."""
        try:
            key = json.dumps(data)
        except (TypeError, ValueError) as error:
            raise SchemaError(f"doc._.slot_schema must be plain JSON data: {error}.") from None
        with self._lock:
            entry = self._schemas.get(key)
        if entry is None:
            prepared = self.tagger.prepare(Schema.parse(data).require_labels())
            # Indexed lists take about 20 bytes for each character of their JSON.
            size = sum(part.nbytes for part in (*prepared.slots, prepared.intents)) + 20 * len(key)
            entry = prepared, min(size, _SCHEMA_CACHE_BYTES)
            with self._lock:
                self._schemas[key] = entry
        return entry[0]
