"""Round trips through independent writers (num2words, Babel, datetime), and robustness."""

import decimal
import json
import pickle
import pkgutil
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from importlib.util import find_spec
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from babel.dates import format_date, format_time, format_timedelta
from babel.numbers import format_currency, format_decimal
from num2words import num2words

from spacy_ecrf.values import VALUE_TYPES, ValueParser, parse_reference_time, words

REFERENCE = datetime(2027, 1, 2, 10, 15)
LOCALES = ["en", "en_GB", "en_IN", "de", "de_CH", "fr", "es", "it", "pt", "nl", "ru", "pl"]
ENGLISH = ValueParser("en")


@pytest.fixture
def rng():
    return random.Random(0)


@pytest.mark.parametrize("language", ["en", "de", "fr", "es"])
def test_spelled_numbers(language, rng):
    parser = ValueParser(language)
    for number in [*range(130), *(rng.randrange(10 ** rng.randint(3, 9)) for _ in range(300))]:
        # num2words misspells "hunderteintausend".
        text = num2words(number, lang=language).replace("einstausend", "eintausend")
        assert parser.parse(text, "integer", REFERENCE) == number, text
    # Spanish dates use cardinals, and text2num lacks "décimoprimero".
    for number in range(1, 11 if language == "es" else 32):
        text = num2words(number, lang=language, to="ordinal")
        assert parser.parse(text, "integer", REFERENCE) == number, text


@pytest.mark.parametrize("locale", LOCALES)
def test_what_babel_writes(locale, rng):
    def check(text, value_type, expected):
        assert ValueParser(locale).parse(text, value_type, REFERENCE) == expected, text

    for _ in range(40):
        amount = decimal.Decimal(rng.randrange(-(10**5), 10 ** rng.randint(2, 10))).scaleb(-2)
        check(format_decimal(amount, locale=locale), "number", float(amount))
        currency = rng.choice(["USD", "EUR", "GBP", "CHF", "CAD"])
        money = {"amount": str(amount), "currency": currency}
        check(format_currency(amount, currency, locale=locale), "money", money)
        moment = REFERENCE + timedelta(minutes=rng.randrange(-(10**7), 10**7))
        for width in ("short", "medium", "long", "full"):
            check(format_date(moment, width, locale), "date", moment.date().isoformat())
        check(format_time(moment, "short", locale=locale), "time", moment.time().isoformat())
        gap = timedelta(rng.choice([-6, -5, -3, 3, 5, 6, 14]))
        text = format_timedelta(gap, threshold=1, add_direction=True, locale=locale)
        check(text, "date", (REFERENCE + gap).date().isoformat())


def spacy_languages():
    folder = Path(find_spec("spacy").origin).parent / "lang"
    return [module.name for module in pkgutil.iter_modules([str(folder)]) if module.ispkg]


def test_every_spacy_language_is_right_or_silent():
    for language in spacy_languages():
        parser = ValueParser(language)
        for value_type, text, expected in [
            ("integer", "42", 42),
            ("date", "2027-03-04", "2027-03-04"),
            ("time", "18:30", "18:30:00"),
            ("duration", "90 mins", "PT1H30M"),
            ("money", "20 EUR", {"amount": "20", "currency": "EUR"}),
        ]:
            assert parser.parse(text, value_type, REFERENCE) == expected, language
        if language in ("xx", "grc"):
            continue
        for days in (-14, -3, 3, 14, 62):
            day = (REFERENCE + timedelta(days)).date()
            texts = [format_date(day, width, language) for width in ("short", "medium", "long")]
            if days < 28:
                texts.append(format_timedelta(timedelta(days), add_direction=True, locale=language))
            for text in texts:
                value = parser.parse(text, "date", REFERENCE)
                assert value in (day.isoformat(), None), (language, text)


@pytest.mark.parametrize(("prefer", "step"), [("future", 1), ("past", -1)])
def test_incomplete_dates_against_a_walk_through_the_calendar(prefer, step, rng):
    for _ in range(100):
        reference = REFERENCE + timedelta(rng.randrange(2000))
        target = date(2028, 1, 1) + timedelta(rng.randrange(366))
        for form, skip in (("%A", 1), ("the %dth", 0), ("%B %d", 0)):
            text = target.strftime(form)
            day = reference.date() + timedelta(step * skip)
            while day.strftime(form) != text:
                day += timedelta(step)
            assert ENGLISH.parse(text, "date", reference, prefer) == day.isoformat()


def test_months_are_clipped_and_hours_elapse_across_daylight_saving():
    assert ENGLISH.parse("in a month", "date", datetime(2027, 1, 31)) == "2027-02-28"
    eve = datetime(2027, 3, 28, 0, 30, tzinfo=ZoneInfo("Europe/London"))
    assert ENGLISH.parse("in 2 hours", "time", eve) == "03:30:00"
    assert ENGLISH.parse("noon ET", "time", datetime(2027, 7, 1, tzinfo=UTC)) == "16:00:00"


@pytest.mark.parametrize("locale", ["en", "de", "fr", "es"])
def test_no_text_raises_or_is_slow(locale, rng):
    tables = [words.QUANTITY, words.ORDINAL, words.DURATION, words.DATE, words.TIME, words.MONEY]
    pieces = [
        "0",
        "1",
        "12",
        "31",
        "2027",
        "9" * 23,
        "1/2",
        "7:30",
        "1.5",
        "\ud800",
        "\0",
        "²",
        "٣",
    ]
    pieces += [num2words(number, lang=locale) for number in (1, 20, 100, 1000)]
    known = [
        phrase
        for table in tables
        for language in ("*", locale)
        for phrases in table.get(language, {}).values()
        for phrase in phrases.split("|")
    ]
    texts = [
        rng.choice([" ", " ", "", "-"]).join(
            rng.choice(rng.choice([pieces, known])) for _ in range(rng.randint(1, 5))
        )
        for _ in range(2000)
    ]
    texts += [(f"{piece} " * 200)[:200] for piece in pieces + known]
    texts += ["9" * 200, "1" * 10**6, "1 day after " * 16 + "today", "1d from " * 24]
    parser = ValueParser(locale)
    start = time.process_time()
    for text in texts:
        reference = rng.choice([REFERENCE, datetime.min, datetime.max.replace(tzinfo=UTC)])
        for value_type in VALUE_TYPES:
            json.dumps(parser.parse(text, value_type, reference), allow_nan=False)
    assert time.process_time() - start < 5


def test_a_pickled_parser_works_from_many_threads():
    parser = pickle.loads(pickle.dumps(ValueParser("de_AT")))
    with ThreadPoolExecutor(8) as pool:
        values = set(pool.map(lambda _: parser.parse("3. Jänner", "date", REFERENCE), range(64)))
    assert values == {"2027-01-03"}


def test_the_callers_decimal_precision_is_ignored():
    with decimal.localcontext(prec=2):
        assert ENGLISH.parse("1.234k", "integer", REFERENCE) == 1234


def test_reference_times():
    assert parse_reference_time("2027-01-02T09:30Z") == datetime(2027, 1, 2, 9, 30, tzinfo=UTC)
    assert parse_reference_time("2027-01-02") == datetime(2027, 1, 2)
    assert parse_reference_time(REFERENCE) is REFERENCE
    assert abs(parse_reference_time(None) - datetime.now(UTC)) < timedelta(minutes=1)


@pytest.mark.parametrize("bad", ["banana", "", "en_", "../en", "en_GB_x_y_z", 7])
def test_errors_name_the_bad_value(bad):
    for call in (
        ValueParser,
        parse_reference_time,
        lambda value_type: ENGLISH.parse("1", value_type, REFERENCE),
        lambda prefer: ENGLISH.parse("1", "date", REFERENCE, prefer),
    ):
        with pytest.raises(ValueError, match=repr(bad)):
            call(bad)


def test_libraries_are_imported_on_first_use():
    script = (
        "import sys; from spacy_ecrf.values import ValueParser; ValueParser('en');"
        "assert not {'spacy', 'torch', 'babel', 'text_to_num'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
