"""Shared value sources: `@city` from a list, `@date` or `@int(1,9)` generated."""

import calendar
import re
import string
from collections.abc import Callable
from pathlib import Path
from random import Random

SOURCE = re.compile(r"@(\w+)(?:\((.*)\))?")
_SPELT = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]

# Each shape is filled by `Sources.draw`, so that shapes can use other sources.
_SHAPES = {
    "date": "today|tomorrow|yesterday|the day after tomorrow|<weekday>|<weekday>|next <weekday>"
    "|this <weekday>|last <weekday>|<month> <day>|<month> <digits(1,28)>|the <day>|<day> <month>"
    "|<day> of <month>|<month> <digits(1,28)>, <year>|<digits(1,28)> <month> <year>|next week"
    "|<digits(1,12)>/<digits(1,28)>/<year>|<digits(1,12)>/<digits(1,28)>|this weekend|next month"
    "|<year>-<digits(10,12)>-<digits(10,28)>|<weekday> the <day>|<weekday>, <month> <day>",
    "time": "<digits(1,12)>pm|<digits(1,12)> am|<int(1,12)> pm|<digits(1,12)>:<minute>|noon"
    "|<digits(1,12)>:<minute> pm|<digits(1,12)>.<minute>am|<digits(10,23)>:<minute>|midnight"
    "|<int(1,12)> o'clock|half past <int(1,12)>|quarter to <int(1,12)>|<int(1,12)>"
    "|<int(5,11)> in the morning|half past <int(5,9)> in the evening|<digits(1,12)> p.m.",
    "minute": "00|15|30|30|45|10|20|50|05",
    "datetime": "<date> at <time>|<time> <date>|<time> on <weekday>|<weekday> morning|tonight"
    "|tomorrow afternoon|<weekday> evening|in <duration>|<duration> from now|<date>|now",
    "duration": "<int(2,59)> minutes|<int(2,12)> hours|<int(2,30)> days|<int(2,8)> weeks|an hour"
    "|<int(2,18)> months|<int(2,10)> years|half an hour|an hour and a half|a week|a fortnight"
    "|<digits(5,90)> mins|<digits(2,9)> hrs|<int(2,5)> hours and <int(5,45)> minutes",
    "money": "$<digits(1,999)>|£<digits(1,999)>|€<digits(1,999)>|<int(2,500)> dollars"
    "|<int(2,500)> euros|<int(2,99)> pounds|<int(5,99)> bucks|$<digits(1,99)>.<digits(10,99)>"
    "|$<digits(1,99)>,<digits(1,9)>00|$<digits(1,9)>,<digits(100,999)>.50|<digits(5,900)> USD"
    "|£<digits(2,90)>k",
    "percent": "<digits(1,99)>%|<int(1,99)> percent|<decimal(0,20)>%",
    "year": "<digits(1900,2030)>|<digits(1990,2030)>",
    "weekday": "|".join(calendar.day_name),
    "month": "|".join([*calendar.month_name[1:], *calendar.month_name[1:], "Jan", "Oct", "Dec"]),
    "phone": "<code(999-999-9999)>|<code(07999 999999)>|+<code(99 999 999 9999)>|<code(9999999999)>"
    "|<code(999-9999)>",
    "email": "<handle>@<host>|<handle>.<handle>@<host>|<handle><digits(1,99)>@<host>",
    "host": "gmail.com|outlook.com|<handle>.org|<handle>.co.uk|<handle>.io|<handle>.com",
    "url": "https://<host>/<handle>|www.<host>|<host>/<handle>",
    "address": "<digits(1,999)> <street>|<digits(1,99)> <street>|<digits(1,200)> <street>, <city>",
    "person": "<first_name> <last_name>|<first_name> <last_name>|<first_name> <last_name>"
    "|<first_name>|<first_name>|Mr <last_name>|Dr. <last_name>|Ms <last_name>",
}


class Sources:
    def __init__(self, lists_file: Path) -> None:
        rows = (line.split("=", 1) for line in lists_file.read_text("utf-8").splitlines())
        self.lists = {row[0].strip(): split_choices(row[1]) for row in rows if len(row) == 2}
        self._generators: dict[str, Callable[..., str]] = {
            "digits": lambda rng, low, high: str(rng.randint(int(low), int(high))),
            "int": _integer,
            "decimal": lambda rng, low, high: f"{rng.uniform(float(low), float(high)):.1f}",
            "code": _code,
            "measure": _measure,
            "day": lambda rng: _ordinal(rng, 31),
            "ordinal": lambda rng: _ordinal(rng, 12),
            "handle": lambda rng: re.sub(r"\W", "", rng.choice(self.lists["last_name"])).lower(),
        }

    def draw(self, source: str, rng: Random) -> str:
        """Return a value of `@source`; anything else is a literal, and returned as it is."""
        match = SOURCE.fullmatch(source)
        if match is None:
            return source
        name, arguments = match.groups()
        if name in self.lists:
            return rng.choice(self.lists[name])
        if name in _SHAPES:
            shape = rng.choice(_SHAPES[name].split("|"))
            return re.sub("<(.+?)>", lambda part: self.draw("@" + part[1], rng), shape)
        try:
            return self._generators[name](rng, *(arguments.split(",") if arguments else ()))
        except (KeyError, TypeError, ValueError, IndexError):
            raise ValueError(f"unknown source, or wrong arguments: {source}") from None


def split_choices(text: str) -> list[str]:
    return [choice.strip() for choice in text.split("|") if choice.strip()]


def _integer(rng: Random, low: str, high: str) -> str:
    number = rng.randint(int(low), int(high))
    if not 0 <= number < 100 or rng.random() < 0.6:
        return str(number)
    if number < 20:
        return _SPELT[number]
    tens, units = divmod(number, 10)
    return _TENS[tens - 2] + (rng.choice(" -") + _SPELT[units] if units else "")


def _ordinal(rng: Random, high: int) -> str:
    number = rng.randint(1, high)
    if number <= len(_ORDINALS) and rng.random() < 0.5:
        return _ORDINALS[number - 1]
    suffix = "th" if 10 < number < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def _code(rng: Random, shape: str) -> str:
    alphabets = {"A": string.ascii_uppercase, "9": string.digits}
    return "".join(rng.choice(alphabets.get(mark, mark)) for mark in shape)


def _measure(rng: Random, low: str, high: str, *units: str) -> str:
    amount = rng.uniform(float(low), float(high))
    number = f"{amount:.1f}" if "." in low + high else str(round(amount))
    return f"{number} {rng.choice(units).strip()}"
