"""The money type."""

import re
from decimal import Decimal
from functools import cache

from .context import Context
from .numbers import read_quantity

_DOLLARS = (
    "USD",
    "CAD",
    "AUD",
    "NZD",
    "SGD",
    "HKD",
    "TWD",
    "JMD",
    "TTD",
    "BBD",
    "BZD",
    "BSD",
    "FJD",
    "NAD",
    "XCD",
)
_PESOS = ("MXN", "ARS", "CLP", "COP", "CUP", "DOP", "UYU")
# Names that several currencies share: the one meant outside their countries, and all of them.
_FAMILIES: dict[str, tuple[str | None, tuple[str, ...]]] = {
    "$": ("USD", _DOLLARS + _PESOS),
    "dollar": ("USD", _DOLLARS),
    "peso": (None, (*_PESOS, "PHP")),
    "pound": ("GBP", ("GBP", "EGP", "GIP", "FKP")),
    "¥": ("JPY", ("JPY", "CNY")),
    "crown": (None, ("SEK", "NOK", "DKK", "ISK")),
    "franc": ("CHF", ("CHF", "XAF", "XOF", "XPF")),
    "rupee": ("INR", ("INR", "PKR", "LKR", "NPR", "MUR")),
}
_CURRENCY = re.compile(r"¤(\S+) ")
_MONEY = re.compile(
    r"(?P<minus>MINUS )?(?:¤\S+ )*(?:(?P<only_cents>[^¤]+?)CENT |(?P<amount>[^¤]+?)"
    r"(?:(?:¤\S+ )+(?:AND )?(?:(?P<cents>\d\d?) CENT |(?P<bare_cents>\d\d) ))?)(?:¤\S+ )*"
)


def parse_money(symbols: str, context: Context) -> dict[str, str | None] | None:
    match = _MONEY.fullmatch(symbols)
    if not match or symbols == "A ":
        return None
    amount = read_quantity(match["only_cents"] or match["amount"], context)
    names = _CURRENCY.findall(symbols)
    currency = _choose_currency(names, context.conventions.currency)
    if amount is None or (names and not currency) or (match["minus"] and amount < 0):
        return None
    places = _decimal_places(currency)
    cents = match["cents"] or match["bare_cents"]
    if cents or match["only_cents"]:
        # "$5 $10" is two amounts.
        if places != 2 or (cents and amount % 1) or (match["bare_cents"] and len(names) > 1):
            return None
        amount = (
            amount + Decimal(cents).scaleb(-2).copy_sign(amount) if cents else amount.scaleb(-2)
        )
    decimals = len(f"{amount:f}".partition(".")[2])
    if decimals > 12:  # a third of a dollar
        return None
    amount = -amount if match["minus"] else amount
    return {"amount": f"{amount:.{decimals and max(decimals, places)}f}", "currency": currency}


def _choose_currency(names: list[str], local: str | None) -> str | None:
    """The currency that fits every name, as CAD does in "$20 CAD"."""
    families = [_FAMILIES.get(name, (name, (name,))) for name in names]
    for currency in (local, *(default for default, _ in families)):
        if all(currency in members for _, members in families):
            return currency
    return None


@cache
def _decimal_places(currency: str | None) -> int:
    from babel.numbers import get_currency_precision

    return get_currency_precision(currency) if currency else 2
