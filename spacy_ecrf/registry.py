"""Everything that configs can name.

spaCy imports this module for every pipeline, so the rest is imported only when it is used.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

# With `extensions`, a Doc's inputs can be set before a component exists.
from . import SPANS_KEY, extensions  # noqa: F401


def _slot_factory(name: str, model: dict[str, Any]) -> Callable:
    return Language.factory(
        name,
        assigns=["doc.spans", "doc.cats", "doc._.intent", "doc._.slot_readings"],
        default_config={
            "slots": [],
            "intents": [],
            "exclusive_intents": True,
            "locale": None,
            "spans_key": SPANS_KEY,
            "threshold": 0.0,
            "n_best": 1,
            "model": model,
            "scorer": {"@scorers": "spacy_ecrf.scorer.v1"},
        },
        default_score_weights={
            "slots_f": 1.0,
            "slots_p": 0.0,
            "slots_r": 0.0,
            "slots_per_type": None,
            "intent_acc": 0.0,
            "sentence_acc": 0.0,
        },
    )


@_slot_factory("capsule_nlu", {"@architectures": "spacy_ecrf.CapsuleNLU.v1"})
@_slot_factory("ecrf", {"@architectures": "spacy_ecrf.TransformerCRF.v1", "name": "default"})
def make_ecrf(
    nlp: Language,
    name: str,
    model: Model,
    # The schema has checks of its own, whose messages name the slot and the fix.
    slots: Any,
    intents: Any,
    exclusive_intents: bool,
    locale: str | None,
    spans_key: str,
    threshold: float,
    n_best: int,
    scorer: Callable | None,
) -> Any:
    from .pipeline.component import ElasticCRF
    from .pipeline.config_copy import protect, restore

    labels = restore({"slots": slots, "intents": intents})
    settings = {
        "exclusive_intents": exclusive_intents,
        "locale": locale or nlp.lang,
        "spans_key": spans_key,
        "threshold": threshold,
        "n_best": n_best,
    }
    component = ElasticCRF(nlp.vocab, model, name, labels, settings, scorer)
    protect(nlp, name, labels)
    return component


@Language.factory(
    "structured_intent",
    assigns=["doc._.intent_graph"],
    default_config={
        "concepts": [],
        "transitions": [],
        "threshold": 0.5,
        "model": {"@architectures": "spacy_ecrf.DescribedIntentGraph.v1"},
    },
    default_score_weights={
        "transitions_f": 0.7,
        "transitions_p": 0.0,
        "transitions_r": 0.0,
        "concepts_f": 0.3,
    },
)
def make_structured_intent(
    nlp: Language, name: str, model: Model, concepts: Any, transitions: Any, threshold: float
) -> Any:
    from .pipeline.config_copy import protect, restore
    from .structured.component import StructuredIntent

    graph = restore({"concepts": concepts, "transitions": transitions})
    component = StructuredIntent(nlp.vocab, model, name, graph, threshold)
    protect(nlp, name, graph)
    return component


@registry.architectures("spacy_ecrf.TransformerCRF.v1")
def transformer_crf(
    name: str | None = "default",
    base: str | None = None,
    quantize: bool = True,
    rehearse: bool = True,
    anchor: float = 0.0,
    gentle_steps: int = 0,
) -> Model:
    """A pretrained model by `name`. With no name, an untrained adapter and head on `base`."""
    from .pipeline.model import build_model
    from .pipeline.sources import TransformerSource

    return build_model(TransformerSource(name, base, rehearse, anchor, gentle_steps), quantize)


@registry.architectures("spacy_ecrf.BiLSTMCRF.v1")
def bilstm_crf(embedding_width: int = 50, width: int = 100, steps_without_edges: int = 0) -> Model:
    from .pipeline.model import build_model
    from .pipeline.sources import BiLSTMSource

    return build_model(BiLSTMSource(embedding_width, width), False, steps_without_edges)


@registry.architectures("spacy_ecrf.DistilledCRF.v1")
def distilled_crf() -> Model:
    from .pipeline.model import build_model
    from .pipeline.sources import Source

    return build_model(Source(), False)


@registry.architectures("spacy_ecrf.PaperCRF.v1")
def paper_crf(
    vectors: Path | None, width: int, hidden_width: int, tag_width: int, steps_without_edges: int
) -> Model:
    from .paper.plain_crf import PlainShape
    from .paper.sources import PlainCRFSource
    from .pipeline.model import build_model

    source = PlainCRFSource(vectors, width, PlainShape(hidden_width, tag_width))
    return build_model(source, False, steps_without_edges)


@registry.architectures("spacy_ecrf.ConceptTagger.v1")
def concept_tagger(vectors: Path | None, width: int, hidden_width: int, second_lstm: bool) -> Model:
    from .paper.concept_tagger import ConceptShape
    from .paper.sources import ConceptSource
    from .pipeline.model import build_model

    return build_model(
        ConceptSource(vectors, width, ConceptShape(hidden_width, second_lstm)), False
    )


@registry.architectures("spacy_ecrf.CapsuleNLU.v1")
def capsule_nlu(
    encoder: str | None = None,
    embedding_width: int = 128,
    width: int = 256,
    slot_width: int = 16,
    intent_width: int = 8,
    iterations: int = 2,
    reroute: bool = True,
) -> Model:
    """On the encoder of the pretrained model `encoder`. With none, on a new BiLSTM."""
    from .capsule.network import CapsuleShape
    from .capsule.sources import CapsuleSource
    from .pipeline.model import build_model

    shape = CapsuleShape(slot_width, intent_width, iterations, reroute)
    return build_model(CapsuleSource(encoder, embedding_width, width, shape), True)


@registry.architectures("spacy_ecrf.RecurrentIntentGraph.v1")
def recurrent_intent_graph(
    objective: str = "coCTI-MTL", word_width: int = 100, tag_width: int = 20
) -> Model:
    from .pipeline.model import build_model
    from .structured.sources import RecurrentSource

    return build_model(RecurrentSource(objective, word_width, tag_width), False)


@registry.architectures("spacy_ecrf.DescribedIntentGraph.v1")
def described_intent_graph(
    objective: str = "coCTI-MTL", encoder: str = "default", quantize: bool = False
) -> Model:
    from .pipeline.model import build_model
    from .structured.sources import DescribedSource

    return build_model(DescribedSource(objective, encoder), quantize)


@registry.scorers("spacy_ecrf.scorer.v1")
def make_scorer() -> Callable:
    from .pipeline.scorer import score_examples

    return score_examples


@registry.readers("spacy_ecrf.Corpus.v1")
def make_corpus(path: Path | None, limit: int = 0, augmenter: Callable | None = None) -> Callable:
    from .pipeline.corpus import DocBinCorpus

    return DocBinCorpus(path, limit, augmenter)


@registry.augmenters("spacy_ecrf.swap_values.v1")
def make_value_swapper(level: float = 0.5) -> Callable:
    from .pipeline.augment import ValueSwapper

    return ValueSwapper(level)


@registry.callbacks("spacy_ecrf.recalibrate.v1")
def make_recalibration(path: Path | None) -> Callable:
    from .pipeline.recalibrate import recalibrate

    return partial(recalibrate, path=path)


@registry.misc("spacy_ecrf.steps_for_data.v1")
def steps_for_data(path: Path | None, scale: float) -> int:
    """Small data gets many epochs and large data few. A multiple of 8, so the last is scored."""
    from .pipeline.corpus import count_docs

    n_docs = 0 if path is None else count_docs(path)
    return 8 * round(scale * max(n_docs, 100) ** 0.6 / 8)


@registry.misc("spacy_ecrf.share_of_steps.v1")
def share_of_steps(steps: int, share: float) -> int:
    return max(1, int(steps * share))


@registry.tokenizers("spacy_ecrf.SplitTokenizer.v1")
def make_split_tokenizer() -> Callable:
    from .tokenizer import create_split_tokenizer

    return create_split_tokenizer()
