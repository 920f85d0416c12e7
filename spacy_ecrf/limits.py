"""Every limit on input, each well above real use. docs/reference.md lists them for users."""

import json
from typing import Any

MAX_SLOTS = 5_000
MAX_INTENTS = 5_000
MAX_NAME_CHARS = 500
MAX_DESCRIPTION_CHARS = 2_000
# Examples, values and synonyms, over a whole schema.
MAX_LIST_ENTRIES = 2_000_000
MAX_N_BEST = 1_000
# A pattern is tried on spans of up to this many tokens.
MAX_PATTERN_TOKENS = 32
MIN_DISTILL_LINES = 100
MAX_DISTILL_CHARS = 20_000_000
MAX_RELATIONS = 5_000
MAX_ENTITIES = 500_000
MAX_PAIR_CANDIDATES = 200_000
# A longer span has no parsed value. This bounds the time that the grammars can take.
MAX_VALUE_CHARS = 200
# Between two spaces. spaCy's tokenizer takes quadratic time on them.
MAX_RUN_SYMBOLS = 5_000
# A line of `tag --input`, which may hold a whole schema.
MAX_LINE_CHARS = 50_000_000
# Python's csv module enforces this one.
MAX_CELL_CHARS = 131_072
# One file, uncompressed.
MAX_DOCBIN_BYTES = 2_000_000_000
# Lists and mappings inside one another, in JSON and YAML.
MAX_NESTING = 100
# All that the aliases of a YAML file stand for.
MAX_ALIAS_CHARS = 10_000_000

_TOO_DEEP = f"the nesting is over the limit of {MAX_NESTING} levels"


class BoundedDecoder(json.JSONDecoder):
    """Raises ValueError for JSON that is nested too deeply."""

    def raw_decode(self, s: str, idx: int = 0) -> tuple[Any, int]:
        try:
            data, end = super().raw_decode(s, idx)
        except RecursionError:
            raise ValueError(_TOO_DEEP) from None
        if s.count("[", idx, end) + s.count("{", idx, end) > MAX_NESTING:
            level = [data] if isinstance(data, list | dict) else []
            for _ in range(MAX_NESTING):
                groups = (item.values() if isinstance(item, dict) else item for item in level)
                level = [x for group in groups for x in group if isinstance(x, (list, dict))]
            if level:
                raise ValueError(_TOO_DEEP)
        return data, end


def check_yaml(text: str) -> None:
    """Raise a YAMLError for deep nesting or swollen aliases, before any loader builds the data.

    libyaml's loader recurses in C, so deep nesting can crash the interpreter.
    """
    import yaml

    size = aliased = 0
    # Of each open collection: its anchor, the size before it, and the heights of its items.
    stack: list[tuple[str | None, int, set[int]]] = [(None, 0, set())]
    # The size and height of what each anchor names. An open one could hold itself, without end.
    anchors: dict[str | None, tuple[int, int]] = {}
    for event in yaml.parse(text, yaml.CBaseLoader):
        added = height = 0
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append((event.anchor, size, {0}))
            anchors[event.anchor], added = (0, MAX_NESTING + 1), 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, heights = stack.pop()
            height = max(heights) + 1
            anchors[anchor] = size - before, height
        elif isinstance(event, yaml.ScalarEvent):
            added = len(event.value) + 1
            anchors[event.anchor] = added, 0
        elif isinstance(event, yaml.AliasEvent):
            added, height = anchors.get(event.anchor, (0, 0))
            aliased += added
        size += added
        stack[-1][2].add(height)
        if len(stack) - 1 + height > MAX_NESTING:
            raise yaml.MarkedYAMLError(problem=_TOO_DEEP, problem_mark=event.start_mark)
        if aliased > MAX_ALIAS_CHARS:
            problem = f"the aliases expand past the limit of {MAX_ALIAS_CHARS:,} characters"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
