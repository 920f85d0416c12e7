"""Sentence patterns: `(a|b)` choices, `[optional]` words and `{slot}` fields."""

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple


class Field(NamedTuple):
    name: str
    literal: str


class Choice(NamedTuple):
    branches: list["Pattern"]


Pattern = list[str | Field | Choice]
_MARK = re.compile(r"(\{[^{}]*\}|[][()|])")
_CLOSERS = {"(": ")", "[": "]"}


def parse_pattern(text: str) -> Pattern:
    branches = _parse_branches(iter(filter(None, _MARK.split(text))), closer=None)
    if len(branches) > 1:
        raise ValueError("'|' outside brackets")
    return branches[0]


def _parse_branches(parts: Iterator[str], closer: str | None) -> list[Pattern]:
    branches: list[Pattern] = [[]]
    for part in parts:
        if part == closer:
            return branches
        if part == "|":
            branches.append([])
        elif part in _CLOSERS:
            inner = _parse_branches(parts, _CLOSERS[part])
            if part == "[":
                branches[-1].append(Choice([[Choice(inner)], []]))
            else:
                branches[-1] += [Choice(inner)] if len(inner) > 1 else ["(", *inner[0], ")"]
        elif part[0] == "{" and part[-1] == "}":
            name, _, literal = part[1:-1].partition(":")
            branches[-1].append(Field(name.strip(), literal.strip()))
        elif set(part) & set("{}])"):
            raise ValueError(f"unbalanced bracket in {part!r}")
        else:
            branches[-1].append(part)
    if closer:
        raise ValueError(f"missing {closer!r}")
    return branches


def fields(pattern: Pattern) -> Iterator[Field]:
    for node in pattern:
        if isinstance(node, Field):
            yield node
        elif isinstance(node, Choice):
            for branch in node.branches:
                yield from fields(branch)


def choose(pattern: Pattern, rng: Random) -> Iterator[str | Field]:
    """Take one way through the pattern's choices."""
    for node in pattern:
        if isinstance(node, Choice):
            yield from choose(rng.choice(node.branches), rng)
        else:
            yield node
