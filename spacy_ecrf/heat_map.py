"""A table of probabilities that a network offers for drawing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

MAX_COLUMNS = 200


class HeatMap(NamedTuple):
    name: str
    title: str
    caption: str
    rows: Sequence[str]
    columns: Sequence[str]
    probabilities: np.ndarray  # [rows, columns]
    # The row to outline in each column, or -1.
    outlined: Sequence[int]
