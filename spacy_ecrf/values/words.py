"""The everyday words that CLDR lacks, as {meaning: "phrase|phrase"}, by topic and language.

Meanings are the symbols that the grammars match, and are upper case so that no text spells one:

    M1-M12   months                W0-W6   Monday to Sunday       D-1, D0, D1   days from today
    X1000    a multiplier          TH      an ordinal's ending    ¤EUR, ¤dollar a currency or family
    Z+01:00  a zone                VAGUE   matches no grammar     ""            is dropped
    EDGE     is dropped at either end of a span, and matches no grammar elsewhere

"*" holds for every language. Accents may be left off in the text.
"""

Words = dict[str, dict[str, str]]

_GERMAN_COUNTS = ("zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht", "neun", "zehn")

QUANTITY: Words = {
    "*": {"EDGE": ".|,|!|?|¿|¡|\"|'|(|)|~|。", "MINUS": "-", "PLUS": "+"},
    "en": {
        "EDGE": "about|around|approximately|approx|roughly|exactly|just|only|for|please",
        "A": "a|an",
        "AND": "and|&",
        "HALF": "half|halves",
        "QUARTER": "quarter|quarters",
        "POINT": "point",
        "0": "oh",
        "MINUS": "minus|negative",
        "2": "a couple|a couple of|couple of|a pair|a pair of",
        "X12": "dozen",
        "": "of",
        "VAGUE": "o|tens|dozens|hundreds|thousands|millions|billions",
    },
    "de": {
        "EDGE": "etwa|ungefähr|circa|ca|genau|nur|für|bitte",
        "A": "ein|eine|einen|einem|einer",
        "AND": "und",
        "HALF": "halb|halbe|halben|halbes",
        "QUARTER": "viertel",
        "3 QUARTER": "dreiviertel",
        "POINT": "komma",
        "MINUS": "minus",
        "X12": "dutzend",
        "1 1/2": "anderthalb|eineinhalb",
        **{f"{count} 1/2": f"{word}einhalb" for count, word in enumerate(_GERMAN_COUNTS, 2)},
        "VAGUE": "ein paar|hunderte|tausende",
    },
    "fr": {
        "EDGE": "environ|exactement|pour",
        "AND": "et",
        "HALF": "demi|demie",
        "QUARTER": "quart|quarts",
        "POINT": "virgule",
        "MINUS": "moins",
        "X12": "douzaine|douzaines",
        "": "de|d",
        "VAGUE": "dizaines|centaines|milliers|un peu",
    },
    "es": {
        "EDGE": "unos|unas|aproximadamente|exactamente|para|por favor",
        "AND": "y|con",
        "HALF": "medio|media",
        "POINT": "coma",
        "MINUS": "menos",
        "X12": "docena|docenas",
        "21": "veintiún",
        "22": "veintidos",
        "23": "veintitres",
        "26": "veintiseis",
        "": "de",
        "VAGUE": "decenas|cientos|miles|un poco",
    },
}

ORDINAL: Words = {
    "*": {"TH": "º|.º"},
    "en": {"TH": "st|nd|rd|th", "THE": "the"},
    "de": {"TH": "te|ten|ter", "THE": "der|die|das|den|dem|am"},
    "fr": {"TH": "er|re|ère|e|ème", "THE": "le|la|l"},
    "es": {"THE": "el|la", "2 TH": "segundo|segunda"},
}

NUMBER: Words = {
    "*": {"X1000": "k", "VAGUE": "am|pm", "NOUN": "%|x|kg|g|km|cm|mm|ml"},
    "en": {
        "EDGE": "party of|table for|group of",
        "NOUN": "people|person|children|child|men|women|adult|guest|pax|ppl|of us|star|bedroom"
        "|percent|feet|lb|oz|years old",
        "VAGUE": "plus|less|ish|odd|more|few|something|perhaps|is|was|has|yes|this"
        "|thirds|fifths|not|nor",
        "1": "once|single|a single",
        "2": "twice",
    },
    "de": {
        "NOUN": "person|leute|erwachsene|kinder|gäste|zimmer|nächte|tage|plätze|stück|mal|prozent"
    },
    "fr": {"VAGUE": "plus|tiers"},
    "es": {"VAGUE": "más|tercios|cuartos"},
}

# What the noun in "4 tickets" looks like. Not any word will do: "twenty twoo" is not 20.
PLURAL_NOUNS = {"en": r"\w{2,}s", "de": r"\w{3,}(?:en|s)", "fr": r"\w{2,}[sx]", "es": r"\w{2,}s"}

DURATION: Words = {
    "*": {"HOUR": "h", "MINUTE": "min", "SECOND": "s", "AND": ","},
    "en": {
        "EDGE": "long|lasting|pt",  # "PT1H30M"
        "YEAR": "y|yr|yrs",
        "MONTH": "mo|mos",
        "FORTNIGHT": "fortnight|fortnights",
        "WEEK": "w|wk|wks",
        "DAY": "d|night|nights",
        "HOUR": "hr|hrs",
        "MINUTE": "m|mins",
        "SECOND": "secs",
    },
    "de": {
        "EDGE": "lang",
        "DAY": "nacht|nächte",
        "QUARTER HOUR": "viertelstunde",
        "3 QUARTER HOUR": "dreiviertelstunde",
    },
    "fr": {"EDGE": "pendant", "YEAR": "année|années", "DAY": "nuit|nuits|journée", "MINUTE": "mn"},
    "es": {"EDGE": "durante|por", "DAY": "noche|noches", "QUARTER": "cuarto|cuartos"},
}

OFFSET: Words = {
    "en": {
        "IN": "from now|later|hence",
        "AGO": "ago",
        "NOW": "right now",
        "EDGE": "time|s time",
    },
    "es": {"IN": "en"},
}

DATE: Words = {
    "*": {"": ",|."},
    "en": {
        "EDGE": "on",
        "D0": "tonight|this morning|this afternoon|this evening|later today",
        "D1": "tmrw|tmr|tomorow|tommorow|tommorrow",
        "D2": "day after tomorrow",
        "D-1": "last night",
        "D-2": "day before yesterday",
        "PERIOD": "morning|afternoon|evening|night",
        "DAY": "nights",
        "W1": "tues",
        "W2": "weds",
        "W3": "thur|thurs",
        "M9": "sep|sept",
        "THIS": "this",
        "NEXT": "next|coming|this coming|upcoming",
        "LAST": "last|past|this past|previous",
        "AFTER": "after|from",
        "BEFORE": "before",
        "END": "end|last day|at the end",
        "2 TH": "second",
    },
    "de": {
        "D0": "heute morgen",
        "PERIOD": "früh|vormittag|mittag|nachmittag|abend|nacht",
        "W5": "sonnabend",
        "THIS": "diese|dieser|diesen|dieses",
        "NEXT": "nächste|nächster|nächsten|nächstes|kommenden",
        "LAST": "letzte|letzter|letzten|letztes|vergangenen",
        "MONTH": "monats",
        "END": "ende",
        "": "des",
    },
    "fr": {
        "D0": "ce matin|cet après-midi|ce soir",
        "PERIOD": "matin|après-midi|soir",
        "THIS": "ce|cette",
        "NEXT": "prochain|prochaine",
        "LAST": "dernier|dernière",
        "END": "fin",
        "": "du",
        # "sept" is both September and seven.
        "THE 7": "le sept",
        "7 DAY": "sept jours",
        "7 WEEK": "sept semaines",
        "7 MONTH": "sept mois",
        "7 YEAR": "sept ans",
    },
    "es": {
        "D0": "esta mañana|esta tarde|esta noche",
        "D-1": "anoche",
        "PERIOD": "por la mañana|por la tarde|por la noche",
        "THIS": "este|esta",
        "NEXT": "próximo|próxima|que viene",
        "LAST": "pasado|pasada",
        "END": "fin",
        "4 TH": "cuarto",
        "": "del",
    },
}

TIME: Words = {
    "*": {
        "HOUR_OR_OCLOCK": "h",
        "AM": "am|a.m.",
        "PM": "pm|p.m.",
        "": ",",
        "UTC": "utc|gmt|z",
        "Z+01:00": "cet|bst",
        "Z+02:00": "cest|eet",
        "Z+03:00": "eest",
        "Z+09:00": "jst",
    },
    "en": {
        "EDGE": "at|@|sharp|ish",
        "OCLOCK": "o'clock|oclock",
        "PAST": "past|after",
        "TO": "to|till|til|before",
        "QUARTER TO": "quarter of",
        "VAGUE": "of",
        "0": "o",
        "NOON": "midday|at noon",
        "MORNING": "this morning",
        "AFTERNOON": "this afternoon",
        "EVENING": "this evening|tonight",
        "NIGHT": "night|in the night",
        "Z-04:00": "edt",
        "Z-05:00": "est|cdt",
        "Z-06:00": "cst|mdt",
        "Z-07:00": "mst|pdt",
        "Z-08:00": "pst",
        "ZAmerica/New_York": "et|eastern|eastern time",
        "ZAmerica/Chicago": "ct|central|central time",
        "ZAmerica/Denver": "mt|mountain time",
        "ZAmerica/Los_Angeles": "pt|pacific|pacific time",
    },
    "de": {
        "EDGE": "um|gegen",
        "OCLOCK": "uhr",
        "1 OCLOCK": "ein uhr",
        "PAST": "nach",
        "AGO": "vor",
        "HALF TO": "halb",
        "QUARTER TO": "dreiviertel",
        "NOON": "mittag|mittags",
        "MORNING": "früh|am morgen|am vormittag",
        "AFTERNOON": "am nachmittag",
        "EVENING": "am abend|heute abend",
        "Z+01:00": "mez",
        "Z+02:00": "mesz",
    },
    "fr": {
        "EDGE": "à|vers|pile",
        "LESS": "moins",
        "HOUR_OR_OCLOCK": "heure|heures",
        "QUARTER": "le quart",
        "MORNING": "matin|du matin",
        "EVENING": "ce soir",
    },
    "es": {
        "EDGE": "a|al|la|las|sobre",
        "LESS": "menos",
        "HOUR_OR_OCLOCK": "horas",
        "TO": "para las|para la",
        "": "en punto",
        "MIDNIGHT": "medianoche",
        "AFTERNOON": "tarde|de la tarde|por la tarde",
        "MORNING": "por la mañana",
    },
}

MONEY: Words = {
    "*": {
        "X1000": "k",
        "¤dollar": "dollar|dollars",
        "¤$": "$",
        "¤USD": "us$",
        "¤CAD": "c$",
        "¤AUD": "au$",
        "¤EUR": "euro|euros",
        "¤pound": "£",
        "¤¥": "¥",
        "¤crown": "kr|krona|krone|kronor|kroner",
        "¤peso": "peso|pesos",
        "¤franc": "franc|francs",
        "¤JPY": "yen|円",
        "¤CNY": "yuan|rmb",
        "¤RUB": "₽",
        "¤TRY": "₺",
        "¤UAH": "₴",
        "¤PLN": "zł",
        "CENT": "¢",
        "": ",-|.-",
    },
    "en": {
        "X1000": "grand",
        "X1000000": "m|mn|mil",
        "X1000000000": "b|bn",
        "¤dollar": "buck|bucks",
        "¤pound": "pound|pounds",
        "¤GBP": "quid|sterling|pounds sterling",
        "¤rupee": "rupee|rupees|rs",
        "CENT": "cent|cents|c",
        "CENT ¤GBP": "p|pence|penny",
    },
    "de": {"¤pound": "pfund", "¤franc": "franken", "CENT": "cent|ct"},
    "fr": {"¤pound": "livre|livres", "CENT": "centime|centimes"},
    "es": {
        "¤dollar": "dólar|dólares",
        "¤pound": "libra|libras",
        "CENT": "céntimo|céntimos|centavo|centavos",
    },
}
