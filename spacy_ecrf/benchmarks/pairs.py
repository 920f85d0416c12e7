"""Generated entity pairs against biomedical pairs that were set aside, beside their baselines."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from statistics import mean

import torch

from ..corpus.tables import table_rows
from ..pairs.generator import PairGenerator
from ..pairs.triples import Triple, distinct
from ..pairs.vae import Settings
from .report import Figures, argument_parser, over_seeds, run_parts

_TOP = 1000
_SIGNIFICANT = 0.005
VARIANTS: dict[str, dict] = {
    "CRVAE": {},
    "names": {"partner_weight": 0},
    "thesis": {"contextual": False, "partner_weight": 0},
    "plain": {"conditional": False},
    "untranslated": {"translate": False},
}


def biomedical_pairs(root: Path) -> Iterator[Triple]:
    def rows(file: str, column: str) -> Iterator[dict[str, str]]:
        return (row for _, row in table_rows(root / "hetionet" / file, [column]))

    for row in rows("indications/catalog/indications.tsv", "drug"):
        if row["category"] != "NOT":
            yield Triple(row["drug"], "treats", row["disease"])
    for row in rows("drugcentral/rephetio/drug-to-class.tsv", "class_name"):
        yield Triple(row["drugbank_name"], "is in class", row["class_name"])
    for row in rows("medline/data/disease-disease-cooccurrence.tsv", "p_fisher"):
        # The table has each pair in both orders.
        if float(row["p_fisher"]) < _SIGNIFICANT and row["doid_name_0"] < row["doid_name_1"]:
            yield Triple(row["doid_name_0"], "resembles", row["doid_name_1"])


def by_frequency(train: list[Triple], relation: str) -> list[tuple[str, str]]:
    """The pairs that drawing heads and tails by their frequency gives most often."""
    own = [triple for triple in train if triple.relation == relation]
    heads, tails = Counter(t.head for t in own), Counter(t.tail for t in own)
    ranked = sorted(product(heads, tails), key=lambda pair: -heads[pair[0]] * tails[pair[1]])
    known = {frozenset(triple[::2]) for triple in own}
    found: list[tuple[str, str]] = []
    for pair in ranked:
        if len(found) < _TOP and len(ends := frozenset(pair)) == 2 and ends not in known:
            known.add(ends)
            found.append(pair)
    return found


def judge(generator: PairGenerator, relation: str, aside: set[frozenset]) -> Figures:
    found = generator.generate(relation, _TOP)
    yield "set aside (%)", 100 * sum(frozenset((x.head, x.tail)) in aside for x in found) / _TOP
    drawn = torch.cat([nearest[..., 0] for nearest, _ in generator.draw(relation, 10 * _TOP)])
    index = generator.relations.index(relation)
    known = set(map(tuple, generator.triples[generator.triples[:, 1] == index, ::2].tolist()))
    yield "novelty", mean(tuple(pair) not in known for pair in drawn.tolist())
    closeness = 1 / (2 - torch.cosine_similarity(*generator.vectors[drawn.T]))
    yield (
        "support",
        float((closeness.mean() - closeness.min()) / (closeness.max() - closeness.min())),
    )


def speed(root: Path, model: str) -> Figures:
    rng, triples = Random(0), distinct(biomedical_pairs(root))
    many = [t._replace(tail=rng.choice(triples).tail) for t in rng.choices(triples, k=100_000)]
    start = time.perf_counter()
    generator = PairGenerator.learn(many, Settings(model))
    trained = time.perf_counter()
    n_found = len(generator.generate("is in class", 10_000))
    yield "Seconds to train on 100,000 pairs", trained - start
    label = f"Ranked new pairs a second, among {len(generator.entities):,} entities"
    yield label, n_found / (time.perf_counter() - trained)


def write_samples(generator: PairGenerator, path: Path) -> None:
    """For judging quality, since a pair that was not set aside may still be true."""
    tops = (generator.generate(relation, _TOP) for relation in sorted(generator.relations))
    rows = ("\t".join(pair[:3]) for top in tops for pair in Random(0).sample(top, 40))
    path.write_text("\n".join(rows), "utf-8")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--on-dev", action="store_true", help="score validation pairs, for tuning")
    parser.add_argument("--overrides", type=json.loads, default={}, help="settings, as JSON")
    parser.add_argument("--samples", type=Path, help="a file for 40 pairs of each top 1,000")
    arguments = parser.parse_args()
    triples = distinct(biomedical_pairs(arguments.corpora))
    settings = Settings(arguments.model, **arguments.overrides)

    def quality() -> Figures:
        shuffled, tenth = Random(0).sample(triples, len(triples)), len(triples) // 10
        scored, train = shuffled[: 2 * tenth], shuffled[2 * tenth :]
        if arguments.on_dev:
            scored, train = train[:tenth], train[tenth:]
        aside: dict[str, set[frozenset]] = defaultdict(set)
        for triple in scored:
            aside[triple.relation].add(frozenset(triple[::2]))
        for relation, own in sorted(aside.items()):
            yield f"{relation}: pairs set aside", len(own)
            n_right = sum(frozenset(pair) in own for pair in by_frequency(train, relation))
            yield f"{relation}, by frequency: set aside (%)", 100 * n_right / _TOP

        def measure(name: str, seed: int) -> Figures:
            generator = PairGenerator.learn(train, replace(settings, seed=seed, **VARIANTS[name]))
            if arguments.samples and name == "CRVAE" and seed == 0:
                write_samples(generator, arguments.samples)
            for relation, own in sorted(aside.items()):
                for label, figure in judge(generator, relation, own):
                    yield f"{relation}, {name}: {label}", figure

        for name in arguments.variants:
            yield from over_seeds(partial(measure, name), arguments.seeds)

    run_parts({"quality": quality}, arguments)


if __name__ == "__main__":
    main()
