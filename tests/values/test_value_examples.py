"""What people type, and what must not be guessed. The reference is Saturday 2 January 2027."""

from datetime import datetime

import pytest

from spacy_ecrf.values import ValueParser

REFERENCE = datetime.fromisoformat("2027-01-02T10:15:00+01:00")

# {"type locale [prefer]": {value: "text|text"}}. Money is written "amount currency".
EXAMPLES = {
    "integer en": {
        22: "twenty two|Twenty-Two|22|22nd|twenty-second|the 22nd|22.|about 22|２２|٢٢|22.0",
        12: "a dozen|dozen|one dozen|a dozen eggs",
        6: "half a dozen",
        1200: "1,200|twelve hundred|1.2k|one thousand two hundred|a thousand two hundred|1 200",
        3: "3rd|third|3rd floor|three tickets",
        4: "4 people|four adults|party of 4|for 4|four of us",
        1: "one|1 pizza|one person|first",
        2: "a couple|second",
        0: "zero|0",
        -5: "-5|minus five|−5",
        105: "a hundred and five|one hundred five",
        120000: "1,20,000",
        2500000: "2.5 million|two point five million|two and a half million",
        None: "|a|a few|a lot|2.5|banana 3 or 4|3 or 4|3-4|3 4|1,2|1,20|twenty twoo|hundreds|4 pm"
        "|4 plus|4+|over 4|12abc|3 March|3rd March|10²|2m|two thirds|24/7|nan|inf|1e5|o|$5"
        "|one hunderd|1 pm|1 or|twenty something|4 o'clock",
    },
    "number en": {
        2.5: "two and a half|2.5|2½|2 1/2|two point five|2.5 kg|2.5 stars",
        2500: "2.5k|2.5 K|2.5 thousand",
        0.5: "half|a half|one half|.5|1/2|point five",
        0.75: "three quarters|¾",
        3.14: "three point one four|three point fourteen",
        2.05: "two point zero five|two point oh five",
        None: "1.2.3|1/0|2,5|point|minus|one million and a half|two and|3/4/2027",
    },
    "number de": {
        1200.5: "1.200,5",
        1200: "1.200",
        2.5: "2,5|2.5|zwei komma fünf|zweieinhalb|two and a half",
        22: "zweiundzwanzig|22 Personen",
        1: "eine|eins|eine Person",
        3: "3.|dritte",
        1200000: "eine Million zweihunderttausend|1,2 Mio.",
        None: "ein paar|1,200.50",
    },
    "number fr": {1200.5: "1 200,5|1\u202f200,5", 97: "quatre-vingt-dix-sept", 21: "vingt et un"},
    "number es": {31: "treinta y uno", 2.5: "dos y medio", 4: "cuatro personas", 22: "veintidos"},
    "number ja": {30000: "3万"},
    "date en": {
        "2027-01-02": "today|tonight|now|this Saturday|January 2|the 2nd",
        "2027-01-03": "tomorrow|Tomorrow morning|the 3rd|3rd of this month|2027-01-03|the third",
        "2027-01-04": "the day after tomorrow|in 48 hours|Monday next week|on Mon.",
        "2026-12-31": "the day before yesterday|two days ago|last Thursday",
        "2027-01-08": "next Friday|Friday|this Friday|Friday night|Friday the 8th|Fri, Jan 8",
        "2027-01-05": "next Tuesday the 5th",
        "2027-01-09": "Saturday|a week from today|a week today|in a week's time",
        "2027-01-15": "a week from Friday|Friday after next",
        "2027-01-16": "in two weeks|in a fortnight|2 weeks from now|in 2 weeks' time",
        "2027-01-31": "end of the month|the last day of January",
        "2027-02-05": "5th of next month|next month on the 5th",
        "2027-03-03": "March 3rd|3 March|the third of March|March the 3rd|Mar. 3, 2027|3-Mar-27"
        "|3/3|march third twenty twenty seven",
        "2027-03-04": "03/04/2027|3/4/27|3-4-2027|2027/03/04",
        "2027-03-22": "March twenty second",
        "2027-12-25": "25/12/2027|12/25",
        "2028-02-29": "February 29",
        "2028-01-01": "January 1st|Jan 1 next year",
        None: "sometime soon|February 30|2027-02-29|13/13/2027|next week|March|March 2027|3|2.5|3-4"
        "|7pm|the 32nd|the 0th|Monday, March 3|Friday or Saturday|Friday Saturday|March 3-5"
        "|March 3-15|3-5 March|two weeks|in 99999 years|in 2 days ago|tomorrow banana|0/5"
        "|second Tuesday of March|the second Saturday|last Friday of the month"
        "|before Friday|in 2-3 days|in -2 days|March 20 27|1, 2, 27|Friday - Sunday",
    },
    "date en past": {
        "2027-01-01": "Friday",
        "2026-12-03": "the 3rd",
        "2026-03-03": "March 3rd",
        "1965-01-01": "1/1/65",
        "2027-01-08": "next Friday",
    },
    "date en-GB": {"2027-04-03": "03/04/2027|3/4", "2027-01-03": "Sunday this week"},
    "date xx": {"2027-12-25": "25/12/2027", "2027-01-03": "tomorrow", None: "03/04/2027"},
    "date de": {
        "2027-01-03": "morgen|morgen früh|am 3.|tomorrow",
        "2027-01-04": "übermorgen",
        "2027-01-08": "nächsten Freitag|am Freitag",
        "2027-01-16": "in zwei Wochen",
        "2026-12-30": "vor drei Tagen",
        "2027-04-03": "03.04.2027|3.4.|3. April|am dritten April|3. 4. 2027",
    },
    "date fr": {
        "2027-01-04": "après-demain|apres demain|lundi prochain",
        "2027-01-09": "dans sept jours|dans une semaine",
        "2027-03-01": "le 1er mars|premier mars 2027",
        "2027-09-17": "17 sept.|le dix-sept septembre",
    },
    "date es": {
        "2027-01-03": "mañana|manana|mañana por la mañana|el 3",
        "2027-01-08": "el próximo viernes|el viernes que viene",
        "2027-03-03": "el tres de marzo|3 de marzo de 2027",
        "2026-12-31": "hace dos días",
    },
    "date ja": {"2027-03-04": "2027年3月4日|27/03/04", "2027-01-05": "3日後"},
    "date hi": {None: "कल"},
    "time en": {
        "18:30:00": "half past six in the evening|6:30 PM|18:30|1830|six thirty pm|630pm|18h30"
        "|evening 6:30|tonight at 6:30|6:30 p.m.|6:30pm in the evening",
        "07:45:00": "quarter to 8|a quarter to eight|seven forty-five|15 minutes to 8",
        "19:00:00": "7pm|at 7 P.M.|7 tonight|around 7pm|6pm UTC|1pm EST|1 pm ET|20:00+02:00"
        "|13:00:00-05:00|18:00Z|11:30 pm GMT+5:30|nineteen hundred hours",
        "19:30:00": "7.30 pm",
        "06:00:00": "6 o'clock|6 o’clock|6|six in the morning",
        "06:05:00": "six oh five|five past six",
        "06:30:00": "half six",
        "12:00:00": "noon|midday|12 pm|12 noon",
        "00:00:00": "midnight|12am|24:00|12 at night|12 midnight",
        "02:00:00": "2 at night",
        "12:45:00": "quarter to one|quarter to 1 pm",
        "23:50:00": "ten to midnight",
        "10:15:00": "now",
        "11:45:00": "in an hour and a half|90 minutes from now|quarter to twelve in the morning",
        "10:05:00": "10 mins ago",
        None: "tomorrow|March 3rd|2027-01-03|03/04/2027|25:00|7:60|13 am|evening|7 to 9|7-9"
        "|7:00-10:00|in two weeks|7pm banana|after 7|7 am pm|2.5|2 hours|3rd|2027|5 to 7 to 9",
    },
    "time de": {
        "06:30:00": "halb sieben",
        "18:30:00": "18 Uhr 30|um 18.30 Uhr|halb sieben abends",
        "07:45:00": "Viertel vor acht",
        "06:25:00": "fünf vor halb sieben",
        "01:00:00": "ein Uhr",
        "09:15:00": "vor einer Stunde",
    },
    "time fr": {
        "18:30:00": "18h30|à 18 h 30|six heures et demie du soir",
        "07:45:00": "huit heures moins le quart",
        "12:30:00": "midi et demi",
    },
    "time es": {"18:30:00": "a las seis y media de la tarde", "07:45:00": "las ocho menos cuarto"},
    "duration en": {
        "PT1H30M": "an hour and a half|90 mins|1.5 hours|1h30|1h 30m|one and a half hours|1:30:00"
        "|1 hour and 30 minutes|hour and a half|for 90 minutes|90-minute|1 hour, 30 minutes",
        "PT30M": "PT30M|half an hour|a half hour|half hour",
        "PT45M": "three quarters of an hour",
        "PT20S": "twenty seconds|twenty second",
        "PT0.5S": "half a second",
        "PT36H": "36 hours",
        "P1DT12H": "a day and a half",
        "P14D": "two weeks|a fortnight",
        "P3D": "3 nights",
        "P1Y6M": "18 months|a year and a half",
        "PT0S": "0 minutes",
        None: "a while|a few hours|90|hours|1:30|2-3 hours|-2 hours|2 hours 3 hours|half a month"
        "|7pm|2 hours ago|2 hours and",
    },
    "duration de": {"PT1H30M": "anderthalb Stunden|90 Min.", "PT30M": "eine halbe Stunde"},
    "duration fr": {"PT1H30M": "une heure et demie", "PT15M": "un quart d'heure"},
    "duration es": {"PT1H30M": "hora y media", "PT30M": "media hora"},
    "money en": {
        "1200.50 USD": "$1,200.50|1200.5 dollars|USD 1,200.50|US$1200.50",
        "20 USD": "twenty bucks|20|20$|$20 USD|20 US dollars|$20 dollars",
        "20 CAD": "$20 CAD|20 Canadian dollars|CA$20",
        "2500 USD": "$2.5k|two and a half grand",
        "5.50 USD": "five dollars and fifty cents|5 dollars 50",
        "0.50 USD": "50 cents|half a dollar",
        "0.50 GBP": "50p",
        "3000000 EUR": "€3m|three million euros",
        "-5 USD": "-$5|$-5",
        "500 JPY": "¥500|500 yen",
        None: "cheap|$|a|a few dollars|$5-10|$5-$10|$5 €|5 bananas|20 pesos|$5 $10|twelve fifty|5%"
        "|$5 10|5 dollars 10 dollars|$5 and $10",
    },
    "money en_GB": {"50 GBP": "50|fifty quid|£50", "50 USD": "$50"},
    "money en_AU": {"50 AUD": "$50|fifty dollars"},
    "money es_MX": {"50 MXN": "$50|cincuenta pesos", "50 USD": "50 dólares"},
    "money de": {"1200.50 EUR": "1.200,50 €", "20 EUR": "zwanzig Euro|20,-|20,- €"},
    "money de_CH": {"1200.50 CHF": "CHF 1’200.50"},
    "money fr": {"3.50 EUR": "3€50|trois euros cinquante", "200 EUR": "deux cents euros"},
}


@pytest.mark.parametrize("setting", EXAMPLES)
def test_examples(setting):
    value_type, locale, *prefer = setting.split()
    parser = ValueParser(locale)
    wrong = {}
    for expected, texts in EXAMPLES[setting].items():
        if value_type == "money" and expected:
            expected = dict(zip(("amount", "currency"), expected.split()))
        for text in texts.split("|"):
            value = parser.parse(text, value_type, REFERENCE, *prefer)
            if value != expected or type(value) is not type(expected):
                wrong[text] = value
    assert not wrong, str(wrong)
