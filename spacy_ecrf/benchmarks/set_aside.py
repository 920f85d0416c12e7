"""Thresholds, and ways to describe a slot, on the pretraining domains that were set aside."""

from collections.abc import Callable
from dataclasses import replace

from ..decoding.prepared import Request
from ..decoding.tagger import Tagger
from ..nn.storage import load_model
from ..pretraining.dataset import PreparedDomain, read_prepared
from ..pretraining.sampler import plain_lessons
from ..reports.figures import threshold_curve
from .report import Figures, argument_parser, run_parts

# Prepared written domains list their descriptions from a few words to a sentence, then the name.
_STYLES = {"a bare name": -1, "a few plain words": 0, "a sentence": -2}


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    domains = read_prepared(arguments.corpora / "dev.json.xz")
    written = [domain for domain in domains if domain.corpus == "written"]
    tagger = Tagger(load_model(arguments.model))

    def f1(chosen: list[PreparedDomain], n_texts: int, n_examples: int = 0) -> Callable:
        scores, right, n_gold = [], [], 0
        for domain in chosen:
            lessons = plain_lessons(domain, n_texts, n_examples)
            schema = tagger.prepare(replace(lessons[0].schema, intents=()))
            results = tagger([Request(lesson.text, schema) for lesson in lessons])
            for lesson, result in zip(lessons, results):
                scores += result.scores
                right += [span in lesson.spans for span in result.readings[0].spans]
                n_gold += len(lesson.spans)
        return lambda threshold=0: 100 * threshold_curve(scores, right, n_gold, [threshold])[0].f1

    def thresholds() -> Figures:
        public = [domain for domain in domains if domain.corpus != "written"]
        for name, at in (("public", f1(public, 200)), ("written", f1(written, 30))):
            for threshold in (0, 0.2, 0.3, 0.4, 0.5):
                yield f"{name} domains, threshold {threshold}", at(threshold)

    def descriptions() -> Figures:
        for style, index in _STYLES.items():
            worded = [
                replace(d, slots={k: [v[index]] for k, v in d.slots.items()}) for d in written
            ]
            yield f"written domains, {style}", f1(worded, 30)()
        for count in (1, 3, 8):
            yield (
                f"written domains, a few plain words and {count} examples",
                f1(written, 30, count)(),
            )

    run_parts({"thresholds": thresholds, "descriptions": descriptions}, arguments)


if __name__ == "__main__":
    main()
