"""How often pruning and the bounded search agree with exact decoding."""

from collections.abc import Iterator
from statistics import mean
from typing import Any
from unittest.mock import patch

import spacy

from ..decoding import lattice, search
from ..decoding.pruning import Pruning
from ..pipeline.model import holder_of
from ..pipeline.scorer import labelled_spans
from .corpora import Corpora, sample
from .report import Figures, argument_parser, run_parts
from .speed import written_slots


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--texts", type=int, default=400)
    arguments = parser.parse_args()
    corpora = Corpora(arguments.corpora, arguments.assets)
    texts = [u.text for u in sample(corpora.utterances("snips", "dev"), arguments.texts)]

    def tag(slots: Any, pruning: Pruning) -> Iterator[set]:
        nlp = spacy.blank("en")
        config = {"slots": slots, "model": {"name": arguments.model}, "threshold": 0.0}
        component: Any = nlp.add_pipe("ecrf", config=config)
        holder_of(component.model).engine().tagger.pruning = pruning
        return (labelled_spans(doc, "slots") for doc in nlp.pipe(texts))

    def pruned() -> Figures:
        slots = corpora.slots("snips") + written_slots(corpora, 461)
        pairs = zip(tag(slots, Pruning()), tag(slots, Pruning(exact_slots=len(slots))))
        yield (
            "500 slots: texts whose spans equal exact decoding",
            100 * mean(a == b for a, b in pairs),
        )

    def one_value() -> Figures:
        slots = [slot | {"multiple": False} for slot in corpora.slots("snips")]
        bounded = list(tag(slots, Pruning()))
        with patch.object(lattice, "BEAM", 20_000), patch.object(search, "_NEGLIGIBLE", 1e-6):
            pairs = list(zip(bounded, tag(slots, Pruning(exact_slots=len(slots)))))
        label = "39 one-value slots: texts whose spans equal a far wider search's"
        yield label, 100 * mean(a == b for a, b in pairs)

    run_parts({"pruned": pruned, "one_value": one_value}, arguments)


if __name__ == "__main__":
    main()
