"""Tokenize the public and the written corpora, and set validation domains aside."""

import argparse
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from random import Random

import spacy
import srsly
from spacy.tokens import Doc
from tqdm import tqdm

from ..corpus.public import read_corpus, sgd_paraphrases
from ..corpus.records import Dataset, Mention, Utterance
from ..schema import name_to_words
from ..tokenizer import blank_pipeline
from ..windows import MAX_WINDOW_WORDS
from .dataset import PreparedDomain, Row, write_domains
from .written.domains import Domain, read_domains
from .written.generate import generate
from .written.sources import Sources

# Whole domains that never train, so that they can stand for a user's unseen slots.
SET_ASIDE = {
    "topv2": {"event", "messaging"},
    "multidogo": {"fastfood"},
    "hwu64": {"email", "qa", "transport", "iot"},
}
WRITTEN_SET_ASIDE_ONE_IN = 16
SHARED_WITH_SGD_TEST = {"Alarm_1", "Hotels_4", "Restaurants_2", "Services_4"}
ROWS_PER_WRITTEN_DOMAIN = 300
MAX_ROWS_PER_DOMAIN = 8_000
MIN_MENTIONS = 8
# TOPv2 counts "at" as part of "at 5 pm". The other corpora, like most users, do not.
_LEADING_PREPOSITION = re.compile(r"(for|on|at|to|by|in|during|until|from) (?=\S)", re.IGNORECASE)


class Preparer:
    def __init__(self, corpora: Path, assets: Path) -> None:
        self.corpora, self.assets = corpora, assets
        self.sources = Sources(assets / "written/lists.txt")
        self.rng = Random(0)

    def written(self) -> Iterator[PreparedDomain]:
        names: set[str] = set()
        for path in tqdm(sorted(self.assets.glob("written/*/*.txt")), "written files"):
            for domain in read_domains(path, self.sources):
                if domain.name in names:
                    raise ValueError(f"{path}: the domain name {domain.name} is already taken.")
                names.add(domain.name)
                yield self._expand(domain, path)
        chatter = [Utterance(text, intents=[]) for text in self.sources.lists["chatter"]]
        yield PreparedDomain("chatter", "chatter", {}, {}, {}, self.rows(chatter, {}))

    def _expand(self, domain: Domain, path: Path) -> PreparedDomain:
        corpus, lang = ("languages", path.stem) if path.match("languages/*") else ("written", "en")
        utterances = generate(domain, self.sources, ROWS_PER_WRITTEN_DOMAIN, Random(domain.name))
        # Validation reads the first description: make it the one of a few plain words.
        slots = {name: [*d[1:], d[0]] for name, d in domain.slots.items()}
        allowed = {name: domain.slots_of(name) for name in domain.intents}
        rows, roles = self.rows(utterances, slots, lang), domain.role_groups()
        is_clear, topic = path.name.startswith("intents_"), name_to_words(domain.name)
        # Elsewhere an intent's description can be as bare as "change class".
        intents = {
            name: descriptions if is_clear else [f"{topic}: {d}" for d in descriptions]
            for name, descriptions in domain.intents.items()
        }
        return PreparedDomain(corpus, domain.name, slots, intents, allowed, rows, roles, is_clear)

    def public(self, corpus: str, split: str = "train") -> Iterator[PreparedDomain]:
        dataset = read_corpus(corpus, self.corpora, split)
        if corpus == "topv2":
            # Unsupported requests were not labelled for slots.
            kept = (u for u in self._without_xsid(dataset) if "UNSUPPORTED" not in str(u.intents))
            dataset.utterances = list(map(_trim_prepositions, kept))
        slots, intents = self._descriptions(corpus, split, dataset)
        by_domain = defaultdict(list)
        for utterance in dataset.utterances:
            by_domain[utterance.domain].append(utterance)
        for name, utterances in by_domain.items():
            counts = Counter(m.label for utterance in utterances for m in utterance.mentions)
            own_slots = {s: slots[s] for s in slots if counts[s] >= MIN_MENTIONS}
            allowed: dict[str, set[str]] = defaultdict(set)
            for utterance in utterances:
                if not set(utterance.intents or ()) <= intents.keys() or not intents:
                    utterance.intents = None
                for intent in utterance.intents or ():
                    allowed[intent].update(m.label for m in utterance.mentions)
            rows = self.rows(self._balance(utterances), own_slots)
            own_intents = {intent: intents[intent] for intent in allowed}
            lists = {intent: sorted(used & own_slots.keys()) for intent, used in allowed.items()}
            yield PreparedDomain(corpus, name, own_slots, own_intents, lists, rows)

    def rows(
        self, utterances: Iterable[Utterance], slots: dict[str, list[str]], lang: str = "en"
    ) -> list[Row]:
        """Texts with a mention that cuts through a token are left out."""
        rows = []
        for utterance in utterances:
            tokenizer = self.rng.choice(_tokenizers(lang))
            tokens = [token for token in tokenizer(utterance.text) if not token.is_space]
            starts = {token.idx: index for index, token in enumerate(tokens)}
            ends = {token.idx + len(token): index for index, token in enumerate(tokens, 1)}
            mentions = [mention for mention in utterance.mentions if mention.label in slots]
            aligned = all(start in starts and end in ends for start, end, _ in mentions)
            if aligned and 0 < len(tokens) <= MAX_WINDOW_WORDS:
                spans = [(starts[start], ends[end], label) for start, end, label in mentions]
                requested = [slot for slot in utterance.requested if slot in slots]
                words = "\t".join(token.text_with_ws for token in tokens)
                rows.append(Row(words, spans, utterance.intents, requested))
        return rows

    def _balance(self, utterances: list[Utterance]) -> list[Utterance]:
        """Distinct texts, at most a quarter of them with no label, and the rare slots first."""
        distinct = list({(u.text.lower(), *u.requested): u for u in utterances}.values())
        self.rng.shuffle(distinct)
        labelled = [u for u in distinct if u.mentions or u.intents]
        blank = [u for u in distinct if not (u.mentions or u.intents)]
        counts = Counter(mention.label for u in labelled for mention in u.mentions)

        def rarity(utterance: Utterance) -> float:
            least = min((counts[mention.label] for mention in utterance.mentions), default=3000)
            return least * self.rng.random()

        kept = sorted(labelled, key=rarity)[:MAX_ROWS_PER_DOMAIN]
        return kept + blank[: len(kept) // 3]

    def _descriptions(
        self, corpus: str, split: str, dataset: Dataset
    ) -> list[dict[str, list[str]]]:
        written = srsly.read_yaml(self.assets / "descriptions.yml").get(corpus, {})
        paraphrases = sgd_paraphrases(self.corpora, split) if corpus == "sgd" else {}
        tables = []
        for kind, records in (("slots", dataset.slots), ("intents", dataset.intents)):
            given = written.get(kind) or {r["name"]: [r["description"]] for r in records}
            table = {}
            for name, descriptions in given.items():
                bare = name_to_words(name.split(".")[-1])
                table[name] = [*descriptions, bare, *paraphrases.get(name, ())]
                table[name] += [bare] * (name in paraphrases)
            tables.append(table)
        return tables

    def _without_xsid(self, dataset: Dataset) -> list[Utterance]:
        def key(utterance: Utterance) -> str:
            return re.sub(r"\W", "", utterance.text.lower())

        splits = (read_corpus("xsid-en", self.corpora, split) for split in ("dev", "test"))
        repeated = {key(utterance) for split in splits for utterance in split.utterances}
        return [utterance for utterance in dataset.utterances if key(utterance) not in repeated]


@cache
def _tokenizers(lang: str) -> list[Callable[[str], Doc]]:
    """Users have either: spaCy's own, or the one that the training configs set."""
    return [spacy.blank(lang).tokenizer] * 2 + [blank_pipeline(lang).tokenizer]


def _trim_prepositions(utterance: Utterance) -> Utterance:
    for index, (start, end, label) in enumerate(utterance.mentions):
        leading = _LEADING_PREPOSITION.match(utterance.text, start, end)
        if leading and label.startswith(("DATE_TIME", "DURATION")):
            utterance.mentions[index] = Mention(leading.end(), end, label)
    return utterance


def is_set_aside(domain: PreparedDomain) -> bool:
    if domain.corpus == "written":
        return zlib.crc32(domain.name.encode()) % WRITTEN_SET_ASIDE_ONE_IN == 0
    return domain.name in SET_ASIDE.get(domain.corpus, ())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "assets", "output"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    preparer = Preparer(arguments.corpora, arguments.assets)
    domains = list(preparer.written())
    for corpus in tqdm(("sgd", "topv2", "multidogo", "hwu64", "nlupp", "wnut17"), "corpora"):
        domains += preparer.public(corpus)
    train = [domain for domain in domains if not is_set_aside(domain)]
    known = SHARED_WITH_SGD_TEST | {domain.name for domain in train}
    dev = [domain for domain in domains if is_set_aside(domain)]
    dev += [domain for domain in preparer.public("sgd", "dev") if domain.name not in known]
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, split in (("train", train), ("dev", dev)):
        write_domains(split, arguments.output / f"{name}.json.xz")
        n_slots, n_rows = (sum(len(getattr(d, key)) for d in split) for key in ("slots", "rows"))
        print(f"{name}: {len(split):,} domains, {n_slots:,} slots, {n_rows:,} texts")


if __name__ == "__main__":
    main()
