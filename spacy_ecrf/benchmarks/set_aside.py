"""Thresholds, and ways to describe a slot, on the pretraining domains that were set aside."""

from collections.abc import Callable, Iterator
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

    def read(domain: PreparedDomain, n_texts: int, n_examples: int = 0) -> Iterator[tuple]:
        lessons = plain_lessons(domain, n_texts, n_examples)
        schema = tagger.prepare(replace(lessons[0].schema, intents=()))
        return zip(lessons, tagger([Request(lesson.text, schema) for lesson in lessons]))

    def f1(chosen: list[PreparedDomain], n_texts: int, n_examples: int = 0) -> Callable:
        scores, right, n_gold = [], [], 0
        for domain in chosen:
            for lesson, result in read(domain, n_texts, n_examples):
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

    def roles() -> Figures:
        right = []
        for domain in (domain for domain in written if domain.role_groups):
            names, groups = list(domain.slots), list(map(set, domain.role_groups))
            for lesson, result in read(domain, 30):
                found = {(start, end): slot for start, end, slot in result.readings[0].spans}
                for start, end, slot in (span for span in lesson.spans if span[:2] in found):
                    pair = {names[slot], names[found[start, end]]}
                    right += [len(pair) == 1] * any(pair <= group for group in groups)
        yield "written domains, values found for slots that differ by role", len(right)
        yield "  given the right role (%)", 100 * sum(right) / len(right)

    run_parts({"thresholds": thresholds, "descriptions": descriptions, "roles": roles}, arguments)


if __name__ == "__main__":
    main()
