"""Capsule-NLU on SNIPS and ATIS: from scratch, without re-routing, and on a pretrained encoder."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from .corpora import Corpora
from .report import Figures, argument_parser, over_seeds, run_parts
from .trained import Run, Trained

_MODEL = "components.capsule_nlu.model"


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--runs", type=Path, default=Path("training/capsule"))
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    corpora = Corpora(arguments.corpora, arguments.assets)
    variants = {
        "scratch": Run("capsule_nlu.cfg"),
        "no-rerouting": Run("capsule_nlu.cfg", {f"{_MODEL}.reroute": False}),
        "pretrained": Run("capsule_nlu_pretrained.cfg", {f"{_MODEL}.encoder": arguments.model}),
    }

    def measure(name: str, seed: int) -> Figures:
        run = replace(variants[name], seed=seed)
        tests = Trained(corpora, arguments.runs / f"{name}-{seed}", run)
        for label, figure in (*tests.snips(), *tests.atis()):
            yield f"{name}, {label}", figure

    parts = {x: partial(over_seeds, partial(measure, x), arguments.seeds) for x in variants}
    run_parts(parts, arguments)


if __name__ == "__main__":
    main()
