"""Episodes from the written corpus that fine-tuning replays, so that other slots keep working."""

import json
import lzma
import random
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from random import Random

from ..matching import Matcher, Text
from ..schema import Schema
from .batch import Lesson
from .storage import SHIPPED

EPISODES = SHIPPED / "rehearsal.json.xz"


def write_episodes(episodes: Iterable[list[Lesson]], path: Path) -> None:
    """The lessons of an episode share one schema."""
    records = [
        [
            lessons[0].schema.to_data(),
            [[*x.text, x.spans, x.intents, x.requested, x.annotated] for x in lessons],
        ]
        for lessons in episodes
    ]
    path.write_bytes(lzma.compress(json.dumps(records).encode()))


@cache
def _read_episodes() -> list[list]:
    return json.loads(lzma.decompress(EPISODES.read_bytes()))


def random_episode(rng: Random | None = None) -> list[Lesson]:
    data, rows = (rng or random).choice(_read_episodes())
    schema = Schema.parse(data)
    matcher = Matcher(schema)
    return [
        Lesson(text := Text(words, gaps), schema, spans, intents, True, asked, matcher(text), known)
        for words, gaps, spans, intents, asked, known in rows
    ]
