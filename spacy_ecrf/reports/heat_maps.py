"""Heat maps as one SVG image."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..heat_map import MAX_COLUMNS, HeatMap
from .rendering import render

_COLUMNS_PER_LINE = 20
_MAX_ROW_LABEL = 26
_MAX_COLUMN_LABEL = 18


class _Label(NamedTuple):
    full: str
    short: str
    # Its width in a monospaced font.
    columns: int


def heat_maps_svg(maps: Sequence[HeatMap], notes: Sequence[str] = ()) -> str:
    if (longest := max(len(one.columns) for one in maps)) > MAX_COLUMNS:
        notes = [*notes, f"Showing the first {MAX_COLUMNS} of {longest} words."]
    drawn = [
        {
            **one._asdict(),
            "rows": [_label(name, _MAX_ROW_LABEL) for name in one.rows],
            "columns": [_label(name, _MAX_COLUMN_LABEL) for name in one.columns[:MAX_COLUMNS]],
            "probabilities": one.probabilities[:, :MAX_COLUMNS].tolist(),
        }
        for one in maps
    ]
    return render("heat_maps.svg.j2", maps=drawn, notes=notes, per_line=_COLUMNS_PER_LINE)


def _label(text: str, most_columns: int) -> _Label:
    widths = np.cumsum([1 + (unicodedata.east_asian_width(c) in "WF") for c in text])
    if widths[-1] <= most_columns:
        return _Label(text, text, int(widths[-1]))
    return _Label(text, text[: (widths < most_columns).sum()] + "…", most_columns)
