"""What the names of columns suggest. Wherever the values can bear a name out, they must."""

import re
import unicodedata

LATITUDE = r"(.* )?(lat|latitude|latitud)( dd| deg| degrees| wgs84| n)?|decimallatitude|breite(ngrad)?"
LONGITUDE = (
    r"(.* )?(lon|lng|longitude|longitud)( dd| deg| degrees| wgs84| e)?|long( dd| deg)?|decimallongitude"
    r"|länge(ngrad)?"
)
COUNT = r"n|(.* )?counts?|number( .*)?|deaths|cases|events|freq(uency)?"
POPULATION = r"(.* )?(population|pop|births|inhabitants|residents|at risk|person years)( .*)?|expected"
YEAR = (
    r"((fiscal|calendar|financial|school|water|crop|report|survey) )?"
    r"(year|yr|jahr|année|annee|año|ano|anno|jaar|år|rok|год)|yyyy|yy|fy"
)
DATE = (
    r"(.* )?(date|datetime|timestamp|datum|fecha|epoch|unix|unixtime|utc|yyyymm\w*|yearmonth|ym)( .*)?"
    r"|(.* )?(created|updated|modified)( .*)?|ts|dt|ds|data|\w+ at"
)
TIME = (
    r"t( \w{1,3})?|(.* )?(time|zeit|temps|tiempo)( ?\w+)?|elapsed.*|seconds|minutes|hours|days|millis"
    r"|secs?|ms|step|period[eo]?|sample|frame|cycle|trial|run|batch|iteration|tick|visit|wave|round|hhmmss"
)
# The parts of a date that can each have a column.
PARTS = {
    "month": r"month|mon|mo|mm|mnth|monat|mois|mes|mês|maand",
    "quarter": r"quarter|qtr|q|quartal|trimestre",
    "week": r"(iso |epi |calendar )?week( no| number)?|wk|kw|woche|semaine|semana",
    "day": r"day|dd|dy|da|day of month|tag|jour|d[ií]a|dag",
    "day of year": r"doy|day of year|day_of_year|yday|jday|julian day",
    "hour": r"hour( ending| of day)?|hr|hh|hhmm|stunde|heure|hora",
    "minute": r"minute|min|mn|mm|mi",
    "second": r"second|sec|ss",
}
# Those names that mean nothing else, even where no year stands beside them.
CALENDAR = (
    rf"{YEAR}|month|monat|mois|mes|quarter|qtr|{PARTS['week']}|day|tag|{PARTS['day of year']}|{PARTS['hour']}"
    r"|minute|day of (week|month)|weekday|dow"
)
TOTAL = r"(sub ?|grand )?totals?|totale|totaal|sum|summe|zwischensumme|gesamt|insgesamt|suma|somme"
AVERAGE = r"mean|average|avg|mittel(wert)?|durchschnitt|moyenne|promedio"
SUMMARY = rf"{TOTAL}|{AVERAGE}|median|std|st ?dev|sd|min(imum)?|max(imum)?|count|annual|ytd"


def named(name: str, pattern: str) -> bool:
    """Whether a name is `pattern`, whatever its case, punctuation or unit. OrderID is two words."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    words = re.sub(r"\(.*\)|\[.*\]|[_.:/\-]|^#(?=.)", " ", spaced.casefold())
    return bool(re.fullmatch(pattern, " ".join(words.split())))


def mentions(name: str, pattern: str) -> bool:
    """Whether `pattern` is among the words of a name."""
    return named(name, f"(.* )?({pattern})( .*)?")


def natural_order(label: str) -> str:
    """A key that sorts A2 before A10, and Z before AA."""
    return label.rjust(2) if label.isalpha() else re.sub(r"\d+", lambda digits: digits[0].zfill(12), label)
