"""Draw episodes: a freshly worded schema, and a few texts to read with it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from random import Random
from typing import NamedTuple

from ..matching import Matcher, Text
from ..nn.batch import Lesson
from ..schema import Entry, Intent, Schema, Slot, normalize
from ..windows import MAX_WINDOW_WORDS
from .dataset import PreparedDomain, Row

MAX_SLOTS = 20
MAX_INTENTS = 8
_FINAL_MARKS = (".", "?", "!")


@dataclass
class Mix:
    """How often each corpus, and each kind of episode, is drawn."""

    corpora: dict[str, float] = field(
        default_factory=lambda: {
            "written": 0.62,
            "sgd": 0.14,
            "topv2": 0.11,
            "hwu64": 0.07,
            "multidogo": 0.025,
            "nlupp": 0.015,
            "wnut17": 0.02,
        }
    )
    texts_per_episode: int = 8
    with_examples: float = 0.4
    # For domains whose intents are loosely labelled, and for the others.
    with_intents: tuple[float, float] = (0.15, 0.8)
    several_domains: float = 0.2
    unrelated_slots: int = 4
    # Texts under another domain's schema. Their labels are unknown: only a teacher can use them.
    foreign_texts: float = 0.0
    joined_texts: float = 0.08
    # Episodes about two slots that are easily confused, and nothing else. Roles are learned from
    # these: in ordinary episodes they are too small a part of the loss.
    contrasts: float = 0.0


class Pool:
    """A domain, indexed for sampling."""

    def __init__(self, domain: PreparedDomain) -> None:
        self.domain = domain
        values: dict[str, dict[str, None]] = {slot: {} for slot in domain.slots}
        self.by_intent: dict[str, list[Row]] = defaultdict(list)
        for row in domain.rows:
            tokens = row.tokens.split("\t")
            for start, end, slot in row.spans:
                values[slot]["".join(tokens[start:end]).strip()] = None
            for intent in row.intents or ():
                self.by_intent[intent].append(row)
        self.values = {slot: list(seen) for slot, seen in values.items()}
        self.value_words = {slot: _signature(seen[:100]) for slot, seen in self.values.items()}
        self.all_value_words = set().union(*self.value_words.values())

    def contrasts(self) -> Iterator["Contrast"]:
        """Pairs of slots that take the same values, or single names that stand side by side."""
        rows: dict[str, list[Row]] = defaultdict(list)
        touching: Counter[frozenset[str]] = Counter()
        for row in self.domain.rows:
            for _, _, slot in row.spans:
                rows[slot].append(row)
            for (start, middle, left), (after, end, right) in pairwise(row.spans):
                touching[frozenset((left, right))] += middle == after and end - start == 2
        for pair in combinations(self.domain.slots, 2):
            one, other = (set(self.values[slot]) for slot in pair)
            own = rows[pair[0]] + rows[pair[1]]
            if min(len(rows[slot]) for slot in pair) < 10:
                continue
            are_names = all(
                sum(map(_is_name, values)) > 0.9 * len(values) for values in (one, other)
            )
            if are_names and touching[frozenset(pair)] > 0.2 * len(own):
                yield Contrast(self, pair, own, 8.0)
            elif len(one & other) > 0.25 * min(len(one), len(other)) or any(
                set(pair) <= set(group) for group in self.domain.role_groups
            ):
                # From and to are the commonest roles, and the ones that most others follow.
                cued = sum(
                    bool(re.search("(?i)from .* to ", row.tokens.replace("\t", ""))) for row in own
                )
                weight = (1 + 12 * cued / len(own)) * (1 if self.domain.corpus == "written" else 3)
                yield Contrast(self, pair, own, weight)

    def could_fill(self, other: "Pool", slot: str) -> bool:
        """Whether this domain's texts may well hold values of the other's slot."""
        words = other.value_words[slot]
        return len(words & self.all_value_words) > 0.12 * len(words)


class Contrast(NamedTuple):
    pool: Pool
    slots: tuple[str, ...]
    rows: list[Row]
    weight: float


def _signature(values: list[str]) -> set[str]:
    words = set(re.findall(r"\w+", re.sub(r"\d+", "0", " ".join(values).lower())))
    return words - {"the", "a", "of", "and", "to", "in", "my", "s", "on", "for", "it", "is"}


Owned = tuple[Pool, str]


class Sampler:
    def __init__(self, domains: list[PreparedDomain], mix: Mix) -> None:
        self.mix = mix
        self.chatter = [row for d in domains if d.corpus == "chatter" for row in d.rows]
        self.pools = [Pool(d) for d in domains if d.slots and mix.corpora.get(d.corpus)]
        sizes = [len(p.domain.rows) ** 0.5 * (1 + p.domain.clear_intents) for p in self.pools]
        totals: dict[str, float] = defaultdict(float)
        for pool, size in zip(self.pools, sizes):
            totals[pool.domain.corpus] += size
        self.weights = [
            size * mix.corpora[pool.domain.corpus] / totals[pool.domain.corpus]
            for pool, size in zip(self.pools, sizes)
        ]
        self.contrasts = [pair for pool in self.pools if mix.contrasts for pair in pool.contrasts()]

    def episode(self, rng: Random) -> list[Lesson]:
        mix = self.mix
        if self.contrasts and rng.random() < mix.contrasts:
            (pair,) = rng.choices(self.contrasts, [pair.weight for pair in self.contrasts])
            chosen = [
                (pair.pool, row) for row in rng.choices(pair.rows, k=mix.texts_per_episode // 2)
            ]
            return self._lessons(chosen, [(pair.pool, slot) for slot in pair.slots], [], [], rng)
        own, *others = rng.choices(self.pools, self.weights, k=8)
        # Services of one corpus overlap too much to tell apart.
        others = [
            pool
            for pool in dict.fromkeys(others)
            if pool is not own and "written" in (pool.domain.corpus, own.domain.corpus)
        ]
        pools = [own, *others[:1]] if rng.random() < mix.several_domains else [own]
        rows = [(pool, rng.choice(pool.domain.rows)) for pool in pools * mix.texts_per_episode]
        rows = rows[: mix.texts_per_episode]
        intents: list[Owned] = []
        if own.domain.intents and rng.random() < mix.with_intents[own.domain.clear_intents]:
            intents = self._intents(pools, others, rows, rng)
        return self._lessons(rows, self._slots(pools, others, rows, rng), intents, others, rng)

    def _lessons(
        self,
        rows: list[tuple[Pool, Row]],
        slots: list[Owned],
        intents: list[Owned],
        others: list[Pool],
        rng: Random,
    ) -> list[Lesson]:
        mix = self.mix
        schema = self._schema(slots, intents, rng)
        matcher = Matcher(schema)
        slot_index = {owned: index for index, owned in enumerate(slots)}
        intent_index = {owned: index for index, owned in enumerate(intents)}
        exclusive = rows[0][0].domain.corpus != "nlupp"
        lessons = []
        for pool, row in rows:
            annotated: list[int] | None = None
            if others and rng.random() < mix.foreign_texts:
                pool, annotated = others[-1], []
                row = rng.choice(pool.domain.rows)._replace(spans=[], intents=None)
            elif self.chatter and rng.random() < 0.03:
                row = rng.choice(self.chatter)
            else:
                row = self._vary(row, pool, rng)
            spans = [
                (i, j, slot_index[pool, s]) for i, j, s in row.spans if (pool, s) in slot_index
            ]
            lesson = Lesson(row.text, schema, exclusive_intents=exclusive, annotated=annotated)
            lesson.matches = matcher(lesson.text)
            # A value that a closed list lacks is not that slot's.
            listed = {match[:3] for match in lesson.matches}
            lesson.spans = [s for s in spans if not schema.slots[s[2]].values or s in listed]
            lesson.requested = [
                slot_index[pool, s] for s in row.requested if (pool, s) in slot_index
            ]
            if row.requested and not lesson.requested and len(row.tokens) < 40:
                # Without its question, a short answer may fit any slot.
                lesson.annotated = []
            if intents and row.intents is not None:
                owned = [(pool, intent) for intent in row.intents]
                lesson.intents = [intent_index[key] for key in owned if key in intent_index]
            lessons.append(lesson)
        return lessons

    def _intents(
        self, pools: list[Pool], others: list[Pool], rows: list[tuple[Pool, Row]], rng: Random
    ) -> list[Owned]:
        used = dict.fromkeys((pool, intent) for pool, row in rows for intent in row.intents or ())
        # A text whose intent is missing teaches "no intent".
        kept = [owned for owned in used if rng.random() > 0.07]
        siblings = [(pool, intent) for pool in pools for intent in pool.domain.intents]
        unrelated = [(pool, intent) for pool in others[1:] for intent in pool.domain.intents]
        extras = [owned for owned in siblings if owned not in used]
        rng.shuffle(extras)
        extras = extras[:4] + rng.sample(unrelated, min(len(unrelated), rng.randint(0, 4)))
        return (kept + extras)[:MAX_INTENTS]

    def _slots(
        self, pools: list[Pool], others: list[Pool], rows: list[tuple[Pool, Row]], rng: Random
    ) -> list[Owned]:
        used = dict.fromkeys((pool, slot) for pool, row in rows for _, _, slot in row.spans)
        unused = [(p, slot) for p in pools for slot in p.domain.slots if (p, slot) not in used]
        rng.shuffle(unused)
        slots = [*used, *unused[:6]]
        if len(pools) == 1 and rng.random() < 0.4:
            share = rng.choice([0.85, 0.85, 0.6, 0.3])
            slots = [owned for owned in slots if rng.random() < share] or slots[:1]
        for pool in others[1 : 1 + rng.randint(0, self.mix.unrelated_slots)]:
            slot = rng.choice(list(pool.domain.slots))
            if not any(own.could_fill(pool, slot) for own in pools):
                slots.append((pool, slot))
        return slots[:MAX_SLOTS]

    def _schema(self, slots: list[Owned], intents: list[Owned], rng: Random) -> Schema:
        example_rate = rng.choice([1.0, 1.0, 0.5]) if rng.random() < self.mix.with_examples else 0
        lists_slots, shows_texts = rng.random() < 0.7, rng.random() < 0.15
        made_slots = [
            _slot(str(index), pool, slot, example_rate, rng)
            for index, (pool, slot) in enumerate(slots)
        ]
        made_intents = []
        for index, (pool, intent) in enumerate(intents):
            listed = pool.domain.intent_slots[intent]
            allowed = tuple(str(i) for i, (p, s) in enumerate(slots) if p is pool and s in listed)
            shown = rng.choices(pool.by_intent[intent], k=rng.randint(1, 3)) if shows_texts else []
            texts = tuple(Entry(row.tokens.replace("\t", "")) for row in shown)
            description = rng.choice(pool.domain.intents[intent])
            made_intents.append(
                Intent(str(index), description, texts, allowed if lists_slots else None)
            )
        return Schema(tuple(made_slots), tuple(made_intents))

    def _vary(self, row: Row, pool: Pool, rng: Random) -> Row:
        tokens = row.tokens.split("\t")
        if rng.random() < 0.3:
            if tokens[-1].strip() not in _FINAL_MARKS:
                tokens.append(rng.choice("...?!"))
            elif len(tokens) > max((end for _, end, _ in row.spans), default=1):
                tokens.pop()
        row = row._replace(tokens="\t".join(tokens))
        if 0 < len(row.spans) < 3 and not row.requested and rng.random() < 0.1:
            row = row._replace(requested=[slot for _, _, slot in row.spans])
        while rng.random() < self.mix.joined_texts or (row.intents is None and rng.random() < 0.05):
            more, shift = rng.choice(pool.domain.rows), row.tokens.count("\t") + 1
            if more.requested or shift + more.tokens.count("\t") >= MAX_WINDOW_WORDS:
                break
            spans = row.spans + [(start + shift, end + shift, s) for start, end, s in more.spans]
            intents = None
            if row.intents and more.intents:
                intents = list(dict.fromkeys(row.intents + more.intents))
            row = Row(f"{row.tokens.rstrip()} \t{more.tokens}", spans, intents, row.requested)
        return row


def _is_name(value: str) -> bool:
    return value[0].isupper() and value.replace(" ", "").isalpha() and len(value) < 40


def _slot(name: str, pool: Pool, slot: str, example_rate: float, rng: Random) -> Slot:
    description, values = rng.choice(pool.domain.slots[slot]), pool.values[slot]
    if values and len(values) <= 40 and rng.random() < 0.06:
        # A closed list must work even when its description says little.
        description = rng.choice([description, description, "option", "type", "name"])
        return Slot(name, description, values=_entries(values, len(values), rng))
    if values and rng.random() < example_rate:
        # Few enough that most of a text's values are not among them, as with real lists.
        most = max(1, min(rng.choice([2, 3, 3, 3, 5, 8]), len(values) // 4 + 1))
        return Slot(name, description, _entries(values, most, rng))
    return Slot(name, description)


def _entries(values: list[str], count: int, rng: Random) -> tuple[Entry, ...]:
    distinct = {normalize(value): value for value in rng.sample(values, count)}
    return tuple(map(Entry, distinct.values()))


def plain_lessons(domain: PreparedDomain, n_texts: int, n_examples: int) -> list[Lesson]:
    """A domain's texts under its own schema, for validation."""
    rng, pool = Random(0), Pool(domain)
    slots = tuple(
        Slot(name, d[0], _entries(pool.values[name], min(n_examples, len(pool.values[name])), rng))
        for name, d in domain.slots.items()
    )
    intents = tuple(
        Intent(name, d[0], slots=tuple(domain.intent_slots[name]))
        for name, d in domain.intents.items()
    )
    schema, names = Schema(slots, intents), list(domain.intents)
    matcher = Matcher(schema)
    lessons = []
    for row in rng.sample(domain.rows, min(n_texts, len(domain.rows))):
        text: Text = row.text
        spans = [(start, end, schema.slot_index[slot]) for start, end, slot in row.spans]
        gold = None if row.intents is None else [names.index(name) for name in row.intents]
        requested = schema.indices(row.requested, domain.name)
        lessons.append(Lesson(text, schema, spans, gold, True, requested, matcher(text)))
    return lessons
