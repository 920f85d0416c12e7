import itertools
import os
import string
from pathlib import Path

# Thread pools fight over the cores of a busy machine, and these models are tiny.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest  # noqa: E402
import spacy  # noqa: E402
import srsly  # noqa: E402
import torch  # noqa: E402
from spacy.cli.train import train  # noqa: E402
from spacy.tokens import DocBin, Span  # noqa: E402
from spacy.training import Example  # noqa: E402

from spacy_ecrf.corpus.markup import add_marked_text  # noqa: E402
from spacy_ecrf.corpus.records import Dataset  # noqa: E402
from spacy_ecrf.nn.head import HeadShape  # noqa: E402
from spacy_ecrf.nn.storage import new_network, save_model  # noqa: E402

WORDS = "from to fly two seats leeds porto oslo paris city of departure arrival number slot intent"
TRAVEL = [
    {"name": "origin", "description": "city of departure"},
    {"name": "destination", "description": "city of arrival"},
    {"name": "seats", "description": "number of seats"},
]
CONFIGS = Path(__file__).parents[1] / "configs"
CITIES = ["Leeds", "Porto", "Oslo", "Paris"]
INTENTS = [{"name": "fly", "slots": ["origin", "destination"]}, {"name": "sit", "slots": ["seats"]}]


class Score(float):
    """Equal up to the rounding that differs between batch shapes."""

    def __eq__(self, other):
        return abs(self - other) < 1e-5


def found(doc):
    return [
        (span.start_char, span.end_char, span.label_, Score(span._.slot_score))
        for span in doc.spans["slots"]
    ]


@pytest.fixture(scope="session")
def tiny_base(tmp_path_factory):
    """A Hugging Face checkpoint with random weights."""
    from safetensors.torch import save_file
    from tokenizers import BertWordPieceTokenizer
    from transformers import BertConfig, BertModel

    folder = tmp_path_factory.mktemp("base")
    letters = string.ascii_lowercase + string.digits + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *WORDS.split(), *letters]
    pieces += [f"##{letter}" for letter in letters]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    BertWordPieceTokenizer(vocabulary).save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=2, initializer_range=0.2, **sizes)
    config.save_pretrained(folder)
    save_file(BertModel(config).state_dict(), folder / "model.safetensors")
    return folder


@pytest.fixture(scope="session")
def tiny_model(tiny_base, tmp_path_factory):
    """A model folder with random weights, which finds plenty of spans and is sure of none."""
    torch.manual_seed(0)
    network = new_network(str(tiny_base), 4, HeadShape(32, 8, 8))
    with torch.no_grad():
        network.head.log_scales.fill_(1.5)
        network.head.word_scores.bias[:4] = -0.5
        network.head.intent_terms[[0, 3]] = torch.tensor([-0.25, 0.05])
    folder = tmp_path_factory.mktemp("model")
    save_model(network, folder, str(tiny_base))
    return folder


@pytest.fixture
def make_nlp(tiny_model):
    def make(slots=TRAVEL, lang="en", quantize=True, **config):
        nlp = spacy.blank(lang)
        model = {"name": str(tiny_model), "quantize": quantize, "rehearse": False}
        nlp.add_pipe("ecrf", config={"slots": slots, "model": model, "threshold": 0.0, **config})
        return nlp

    return make


@pytest.fixture
def make_example():
    """From `[value](slot)` markup."""

    def make(nlp, markup, cats=None, key="slots", **inputs):
        utterance = add_marked_text(Dataset(), markup, "test")
        text, mentions = utterance.text, utterance.mentions
        gold = nlp.make_doc(text)
        spans = [gold.char_span(start, end) for start, end, _ in mentions]
        gold.spans[key] = [Span(gold, s.start, s.end, m.label) for s, m in zip(spans, mentions)]
        gold.cats = cats or {}
        for name, value in inputs.items():
            gold._.set(name, value)
        return Example(nlp.make_doc(text), gold)

    return make


@pytest.fixture
def make_data(make_example):
    def make(nlp):
        flights = [
            make_example(nlp, f"fly from [{a}](origin) to [{b}](destination)", {"fly": 1, "sit": 0})
            for a, b in itertools.permutations(CITIES, 2)
        ]
        cats = {"fly": 0, "sit": 1}
        return flights + [make_example(nlp, f"[{n}](seats) seats", cats) for n in ("two", 3, 4)]

    return make


@pytest.fixture
def run_training(make_data, tmp_path):
    def run(config, output="out", intents=INTENTS, **overrides):
        docs = [example.reference for example in make_data(spacy.blank("en"))]
        DocBin(docs=docs).to_disk(tmp_path / "data.spacy")
        srsly.write_json(tmp_path / "schema.json", {"slots": TRAVEL, "intents": intents})
        paths = {"train": "data.spacy", "dev": "data.spacy", "schema": "schema.json"}
        settings = {f"paths.{name}": str(tmp_path / file) for name, file in paths.items()}
        settings |= {"training.max_steps": 120, "training.eval_frequency": 40}
        if "training.optimizer.learn_rate" not in overrides:
            settings["training.optimizer.learn_rate.initial_rate"] = 0.01
        train(CONFIGS / config, tmp_path / output, overrides=settings | overrides)
        for file in set(paths.values()):
            (tmp_path / file).unlink()
        return spacy.load(tmp_path / output / "model-best")

    return run
