"""The `evaluate` command."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from ..files import check_outputs, replacing
from .loading import LangOption, ModelOption, PipelineOption, SchemaOption, load_pipeline


def evaluate(
    data: Annotated[Path, typer.Argument(metavar="DATA.spacy", help="The gold DocBin.")],
    schema: SchemaOption = None,
    pipeline: PipelineOption = None,
    model: ModelOption = None,
    lang: LangOption = None,
    train: Annotated[
        Path | None, typer.Option(help="The training DocBin, to tell seen from unseen values.")
    ] = None,
    json_path: Annotated[
        Path | None, typer.Option("--json", help="Write the figures to this JSON file.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(help="Write charts and errors to this HTML file.")
    ] = None,
) -> None:
    """Score a pipeline, or a schema, on gold data, and show the errors."""
    from ..reports.evaluation_page import evaluation_page
    from ..reports.outcomes import judge, read_values
    from ..reports.summary import summarize

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"{report}: the report's name must end in .html.")
    check_outputs([data, schema, train], [json_path, report])
    nlp, component = load_pipeline(schema, pipeline, model, lang)
    training_values = read_values(train, nlp, component.key) if train else None
    figures, outcomes = judge(nlp, component, data)
    summary = summarize(figures, outcomes, component.cfg["threshold"], training_values)
    typer.echo("\n".join(_table(summary)))
    unknown = sorted(summary["slots_per_type"].keys() - set(component.labels))
    if unknown and component.labels:
        typer.echo(f"Warning: {data} has labels with no slot: {', '.join(unknown)}.", err=True)

    outputs = {}
    if json_path:
        outputs[json_path] = json.dumps(summary, ensure_ascii=False, indent=2) + "\n"
    if report:
        outputs[report] = evaluation_page(data.name, summary, outcomes, component.schema)
    with ExitStack() as stack:
        for path, content in outputs.items():
            stack.enter_context(replacing(path)).write_text(content, encoding="utf-8")
    for path in outputs:
        typer.echo(f"Wrote {path}")


def _table(summary: dict[str, Any]) -> Iterator[str]:
    from ..reports.rendering import percent
    from ..reports.summary import accuracies

    rows = [
        (slot, *(percent(figures[name]) for name in "prf"), summary["n_gold_per_type"][slot])
        for slot, figures in summary["slots_per_type"].items()
    ]
    overall = (percent(summary[f"slots_{name}"]) for name in "prf")
    rows.append(("All slots", *overall, summary["n_gold_spans"]))
    totals = [(title, percent(value)) for title, value in accuracies(summary)]
    if summary["calibration_error"] is not None:
        totals.append(("Calibration error", f"{summary['calibration_error']:.3f}"))
    totals.append(("Texts", f"{summary['n_texts']:,}"))

    width = max(len(str(row[0])) for row in (*rows, *totals))
    for title, *cells in (("Slot", "Precision", "Recall", "F1", "Gold"), *rows, ("",), *totals):
        yield (f"{title:<{width}}" + "".join(f"{cell:>11}" for cell in cells)).rstrip()
