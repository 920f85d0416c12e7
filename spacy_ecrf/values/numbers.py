"""The integer and number types, and the quantities inside the other types."""

import re
from decimal import Decimal

from .context import Context

_QUANTITY = re.compile(
    r"(?:(?P<minus>MINUS )|PLUS )?"
    r"(?:(?P<whole>[\d.,']+|A) (?:POINT (?P<decimals>(?:\d+ )+))?"
    r"|POINT (?P<bare_decimals>(?:\d+ )+)"
    r"|(?:(?P<units>\d{1,3}|A) (?:AND |(?=\d+/)))?"
    r"(?:(?P<numerator>\d+)/(?P<denominator>[1-9]\d*) "
    r"|(?:(?P<parts>[123])|A)? ?(?P<part>HALF|QUARTER) )"
    r"(?:A )?)?"
    r"(?:X(?P<scale>\d+) )?"
)
_COUNT = re.compile(r"(?:THE )?(?:(\d+ )TH |(.+?))(?:NOUN )?")


def read_quantity(symbols: str, context: Context) -> Decimal | None:
    """The value of "1,200.5", "2 AND A HALF", "3 QUARTER A X1000000" and the like."""
    match = _QUANTITY.fullmatch(symbols)
    if not match:
        return None
    decimals = (match["decimals"] or match["bare_decimals"] or "").replace(" ", "")
    if match["part"] or match["denominator"]:
        numerator = Decimal(match["numerator"] or match["parts"] or 1)
        denominator = int(match["denominator"] or (2 if match["part"] == "HALF" else 4))
        if numerator >= denominator:  # "24/7" and "50/50" are not fractions
            return None
        value = int((match["units"] or "0").replace("A", "1")) + numerator / denominator
    elif match["whole"] or decimals:
        numeral = context.conventions.numeral.fullmatch((match["whole"] or "0").replace("A", "1"))
        if not numeral or (numeral[2] and decimals):
            return None
        whole = re.sub(r"\D", "", numeral[1]) or "0"
        value = Decimal(f"{whole}.{numeral[2] or decimals}")
    elif match["scale"]:
        value = Decimal(1)
    else:
        return None
    if match["scale"]:
        value = (value * int(match["scale"])).normalize()
    return -value if match["minus"] else value


def parse_number(symbols: str, context: Context) -> int | float | None:
    match = _COUNT.fullmatch(symbols)
    # German "eine" is a number by itself, but English "a" is not.
    if not match or (match[2] == "A " and context.language == "en"):
        return None
    value = read_quantity(match[1] or match[2], context)
    if value is None:
        return None
    return int(value) if value == int(value) else float(value)


def parse_integer(symbols: str, context: Context) -> int | None:
    value = parse_number(symbols, context)
    return value if isinstance(value, int) else None
