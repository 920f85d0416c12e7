"""What the benchmark commands share: their arguments, and their output."""

import argparse
import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from statistics import mean
from typing import Any

from ..files import replacing

Figures = Iterable[tuple[str, float]]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path, help="the folder that holds the public corpora")
    parser.add_argument("parts", nargs="*", help="the parts to run; all unless set")
    parser.add_argument("--assets", type=Path, default=Path("assets"))
    parser.add_argument("--model", default="default")
    parser.add_argument("--output", type=Path, help="a JSON file for the figures")
    return parser


def over_seeds(measure: Callable[[int], Figures], n_seeds: int) -> Figures:
    """Each figure's mean, and how far its highest and lowest are apart."""
    runs = [dict(measure(seed)) for seed in range(n_seeds)]
    for label in runs[0]:
        figures = [run[label] for run in runs]
        yield label, mean(figures)
        yield f"  {label}, range", max(figures) - min(figures)


def run_parts(parts: Mapping[str, Callable[[], Figures]], arguments: Any) -> None:
    if unknown := set(arguments.parts) - parts.keys():
        raise SystemExit(f"No part is called {', '.join(unknown)}. Choose {', '.join(parts)}.")
    figures = {}
    for name in arguments.parts or parts:
        for label, figure in parts[name]():
            assert label not in figures, f"Two figures are called {label!r}."
            figures[label] = round(float(figure), 4)
            print(f"{label:<72}{figure:>11.4f}", flush=True)
    if arguments.output:
        with replacing(arguments.output) as temporary:
            temporary.write_text(json.dumps(figures, indent=2) + "\n", "utf-8")
