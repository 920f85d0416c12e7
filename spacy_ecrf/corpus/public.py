"""The public corpora, each in its upstream layout under `root/<corpus>`. Free of spaCy.

Splits that a corpus lacks raise ValueError: test for snips, dev for hwu64 and restaurant8k,
train for xSID. NLU++ has only folds: 0-15 are train here, 16-17 dev and 18-19 test.
Only sgd and nlupp declare slots and intents; for the others those lists are empty.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .formats.conll import read_conll
from .formats.hwu import read_hwu
from .formats.multidogo import read_multidogo
from .formats.nlupp import read_nlupp_fold, read_nlupp_ontology
from .formats.restaurant8k import read_restaurant8k
from .formats.seq import read_seq
from .formats.sgd import read_sgd
from .formats.sim import read_sim
from .formats.snips import read_snips
from .formats.top import read_top
from .json_records import json_records
from .records import Dataset
from .tidy import tidy

_SGD_X_VARIANTS = ("v1", "v2", "v3", "v4", "v5")


@dataclass(frozen=True)
class _Corpus:
    read: Callable[[Path], Dataset]
    # A glob pattern under the root, with "{}" where the splits differ.
    pattern: str
    # What stands for "{}" in each split: alternatives are separated by spaces.
    splits: dict[str, str]


def _read_snips_goo(folder: Path) -> Dataset:
    dataset = read_seq(folder)
    for utterance in dataset.utterances:
        utterance.domain = (utterance.intents or [""])[0]
    return dataset


_SPLITS = {"train": "train", "dev": "dev", "test": "test"}
_CORPORA = {
    "sgd": _Corpus(partial(read_sgd, always_qualify=True), "sgd/{}", _SPLITS),
    "topv2": _Corpus(read_top, "topv2/raw_datasets/TOPv2/*_{}.tsv", _SPLITS | {"dev": "eval"}),
    "multidogo": _Corpus(
        read_multidogo,
        "multidogo/data/paper_splits/splits_annotated_at_turn_level/*/{}.tsv",
        _SPLITS,
    ),
    "hwu64": _Corpus(
        read_hwu,
        "hwu64/CrossValidation/autoGeneFromRealAnno/*/CrossValidation/KFold_1/{}/*.csv",
        {"train": "trainset", "test": "testset/csv"},
    ),
    "nlupp": _Corpus(
        read_nlupp_fold,
        "nlupp/nlupp/data/*/fold{}.json",
        {"train": "[0-9] 1[0-5]", "dev": "1[67]", "test": "1[89]"},
    ),
    "wnut17": _Corpus(
        read_conll,
        "wnut17/{}",
        {
            "train": "wnut17train.conll",
            "dev": "emerging.dev.conll",
            "test": "emerging.test.annotated",
        },
    ),
    "snips": _Corpus(
        read_snips,
        "snips/2017-06-custom-intent-engines/*/{}.json",
        {"train": "train_*_full", "dev": "validate_*"},
    ),
    "snips_goo": _Corpus(_read_snips_goo, "snips_goo/data/snips/{}", _SPLITS | {"dev": "valid"}),
    "atis": _Corpus(read_seq, "atis/data/atis/{}", _SPLITS | {"dev": "valid"}),
    "sim-M": _Corpus(read_sim, "sim/sim-M/{}.json", _SPLITS),
    "sim-R": _Corpus(read_sim, "sim/sim-R/{}.json", _SPLITS),
    "restaurant8k": _Corpus(
        read_restaurant8k,
        "restaurant8k/span_extraction/restaurant8k/{}.json",
        {"train": "train_0", "test": "test"},
    ),
}


def read_corpus(name: str, root: Path, split: str) -> Dataset:
    """Read one split. Its texts are not blank, and its mentions are in order and disjoint."""
    corpus = _corpus(name)
    if split not in corpus.splits:
        raise ValueError(f"{name} has no {split!r} split, only {', '.join(corpus.splits)}.")
    dataset = Dataset()
    for part in corpus.splits[split].split():
        pattern = corpus.pattern.format(part)
        paths = sorted(root.glob(pattern))
        if not paths:
            raise ValueError(f"{name}: nothing matches {root / pattern}. Fetch the corpus first.")
        for path in paths:
            dataset.extend(corpus.read(path))
    if name == "nlupp":
        dataset.extend(read_nlupp_ontology(root / "nlupp/nlupp/data/ontology.json"))
    return tidy(dataset)


def sgd_paraphrases(root: Path, split: str) -> dict[str, list[str]]:
    """The five SGD-X descriptions of each slot and intent, by the name that read_corpus gives."""
    folders = [f"sgd/{split}", *(f"sgd/sgd_x/data/{v}/{split}" for v in _SGD_X_VARIANTS)]
    schemas = [
        [service for _, service in json_records(root / folder / "schema.json")]
        for folder in folders
    ]
    paraphrases = {}
    # SGD-X renames everything, so only the position ties a variant to its original.
    for services in zip(*schemas, strict=True):
        for kind in ("slots", "intents"):
            for original, *variants in zip(*(service[kind] for service in services), strict=True):
                if not original.get("is_categorical"):
                    name = f"{services[0]['service_name']}.{original['name']}"
                    paraphrases[name] = [variant["description"] for variant in variants]
    return paraphrases


def _corpus(name: str) -> _Corpus:
    if name.startswith("xsid-"):
        pattern = f"xsid/data/xSID-0.7/{name.removeprefix('xsid-')}.{{}}.conll"
        return _Corpus(read_conll, pattern, {"dev": "valid", "test": "test"})
    if name not in _CORPORA:
        raise ValueError(f"Unknown corpus {name!r}. Choose {', '.join(_CORPORA)} or xsid-<lang>.")
    return _CORPORA[name]
