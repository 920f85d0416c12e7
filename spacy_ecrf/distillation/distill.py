"""From a pipeline and plain lines to a small pipeline for the same schema."""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import spacy
import torch
from spacy.language import Language
from spacy.training import Example

from .. import limits
from ..corpus.progress import progress
from ..nn.batch import Lesson
from ..nn.calibration import fit_temperature
from ..nn.network import Network
from ..pipeline.component import ElasticCRF
from ..pipeline.lessons import doc_input
from ..pipeline.model import holder_of
from .student import train_student
from .teaching import Teacher

_MOST_HELD_OUT = 400
_FOREIGN_SHARE = 0.1
# Few texts are copied, with other values, up to about this many.
_ENOUGH_TEXTS = 40_000
_MOST_COPIES = 20


class Distilled(NamedTuple):
    nlp: Language
    # The student's scores against its teacher's readings of lines that it did not learn from.
    agreement: dict[str, Any]
    n_held_out: int


def distill(
    nlp: Language,
    component: ElasticCRF,
    lines: Sequence[str],
    labelled: Sequence[Example] = (),
    n_steps: int | None = None,
    seed: int = 0,
) -> Distilled:
    """`component` teaches. Where a text is also `labelled`, its labels are used instead."""
    rng, schema = Random(seed), component.schema.require_labels()
    texts = _usable_texts(lines, labelled, rng)
    n_held_out = min(_MOST_HELD_OUT, len(texts) // 10)
    held_out, texts = texts[:n_held_out], texts[n_held_out:]
    teacher = Teacher(nlp, component, rng)
    lessons = _lessons(teacher, texts, labelled)
    n_steps = n_steps or round(17 * min(len(texts) + len(labelled), 20_000) ** 0.6)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        known = holder_of(component.model).require_network()
        network = train_student(known, schema, lessons, n_steps, rng)
    sampled = list(teacher.sampled_examples(held_out))
    fit_temperature(network, teacher.maker()(sampled, in_part=False))
    agreement = _pipeline(nlp, component, network).evaluate(list(teacher.best_examples(held_out)))
    # A fresh one, whose vocabulary holds none of the user's text.
    return Distilled(_pipeline(nlp, component, network), agreement, n_held_out)


def _usable_texts(lines: Sequence[str], labelled: Sequence[Example], rng: Random) -> list[str]:
    if any(doc_input(example, "slot_schema") is not None for example in labelled):
        raise ValueError("A distilled pipeline has one schema, but labelled Docs bring their own.")
    known = {"", *(example.reference.text.strip() for example in labelled)}
    texts = [text for text in dict.fromkeys(map(str.strip, lines)) if text not in known]
    if len(texts) < limits.MIN_DISTILL_LINES:
        raise ValueError(
            f"There are only {len(texts):,} distinct unlabelled lines. Distilling needs at least "
            f"{limits.MIN_DISTILL_LINES}, and does best with thousands."
        )
    if (size := sum(map(len, texts))) > limits.MAX_DISTILL_CHARS:
        raise ValueError(
            f"The lines hold {size:,} characters, and the limit is {limits.MAX_DISTILL_CHARS:,}. "
            "Give a random sample of them: 50,000 short lines are plenty."
        )
    return rng.sample(texts, len(texts))


def _lessons(teacher: Teacher, texts: list[str], labelled: Sequence[Example]) -> list[Lesson]:
    n_copies = max(1, min(_MOST_COPIES, _ENOUGH_TEXTS // (len(texts) + len(labelled))))
    lessons: list[Lesson] = []
    if labelled:
        # A slot that the labelled texts never use was not looked for in them.
        key, names = teacher.component.key, set(teacher.component.labels)
        used = {span.label_ for x in labelled for span in x.reference.spans.get(key, ())}
        maker = teacher.maker(untaught=names - used)
        maker(list(labelled), in_part=False)
        maker.tally.require_usable()
        maker.tally.warn("The labelled data")
        lessons += teacher.varied(labelled, maker, n_copies)
    examples = teacher.best_examples(progress(texts, "labelling", len(texts)))
    lessons += teacher.varied(examples, teacher.maker(), n_copies)
    foreign = teacher.best_examples(teacher.foreign_texts(int(_FOREIGN_SHARE * len(texts))))
    return lessons + teacher.maker()(list(foreign), in_part=False) * 2 * n_copies


def _pipeline(nlp: Any, teacher: ElasticCRF, network: Network) -> Language:
    """The teacher's tokenizer, schema and settings, and nothing else of its pipeline."""
    small: Any = spacy.blank(
        nlp.lang, config={"nlp": {"tokenizer": nlp.config["nlp"]["tokenizer"]}}
    )
    small.tokenizer.from_bytes(nlp.tokenizer.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    small.meta["name"] = "distilled"
    model = {"@architectures": "spacy_ecrf.DistilledCRF.v1"}
    config = {**teacher.schema.to_data(), **teacher.cfg, "model": model}
    student: Any = small.add_pipe("ecrf", teacher.name, config=config)
    holder_of(student.model).set_network(network)
    return small
