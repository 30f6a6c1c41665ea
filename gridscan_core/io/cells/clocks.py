"""Times of day, durations and offsets from UTC."""

from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gridscan_core.io.cells.numbers import matches

HALF_DAY = r"[AaPp]\.? ?[Mm]\.?"
CLOCK = rf"\d{{1,2}}[:h]\d\d(?::\d\d(?:[.,:]\d+)?)?(?: ?{HALF_DAY})?|\d{{1,2}} ?{HALF_DAY}"
_FIELDS = r"^[-−]?(?P<first>\d+)(?:[:h.](?P<second>\d\d)(?:[:.](?P<third>\d\d))?(?:[.,:](?P<fraction>\d+))?)?"
_STOPWATCH = r"^[-−]?\d+:[0-5]\d(:[0-5]\d)?([.,]\d+)?$"
_PACE = r"""^(\d+)[:'′](\d\d)(?:["″]|'')? ?(?:min)?(?:/ ?(?:km|mi|100 ?m))?$"""
_IN_WORDS = (
    r"(?i)^(P(\d+D)?T\d.*|-?\d+ days?,?( \+?\d+:\d\d:[\d.]+)?|"
    r"([\d.]+ ?(d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?),? ?){1,4})$"
)


def parse_clocks(text: pd.Series) -> pd.Series:
    """Seconds since midnight, or NaN. The day ends at 24:00."""
    cells = pa.array(text, pa.large_string())
    hours, minutes, seconds, fraction = _fields(cells)
    twelve = matches(cells, f"{HALF_DAY}$")
    hours = np.where(twelve & (hours <= 12), hours % 12 + 12 * matches(cells, "[Pp]"), hours)
    total = 3600 * hours + 60 * np.nan_to_num(minutes) + np.nan_to_num(seconds) + fraction
    valid = matches(cells, rf"^({CLOCK}|\d\d?\.\d\d(\.\d\d)?)$") & ~(minutes > 59) & (total < 25 * 3600)
    return pd.Series(np.where(valid, total, np.nan), text.index, name=text.name)


def parse_durations(text: pd.Series) -> pd.Series:
    """Seconds, or NaN. As on a stopwatch, 6:01 is minutes and seconds."""
    cells = pc.replace_substring_regex(pa.array(text, pa.large_string()), _PACE, r"\1:\2")
    first, second, third, fraction = _fields(pc.replace_substring(cells, ".", ","))
    total = np.where(np.isnan(third), 60 * first + second, 3600 * first + 60 * second + third) + fraction
    total = np.where(matches(cells, _STOPWATCH), np.where(matches(cells, "^[-−]"), -total, total), np.nan)
    worded = matches(cells, _IN_WORDS)
    spelled = (
        text[worded]
        .str.replace(r"(\d ?)d\b", r"\1D", regex=True)
        .str.replace(r"(hr|min|sec)s", r"\1", regex=True)
    )
    total[worded] = pd.to_timedelta(spelled, errors="coerce").dt.total_seconds()
    return pd.Series(total, text.index, name=text.name)


def _fields(cells: pa.Array) -> list[np.ndarray]:
    *whole, fraction = (part.fill_null("") for part in pc.extract_regex(cells, _FIELDS).flatten())
    parts = [pc.if_else(pc.equal(part, ""), None, part) for part in whole]
    parts.append(pc.replace_substring_regex(fraction, r"^(\d*)$", r"0.\1"))
    return [part.cast(pa.float64()).to_numpy(zero_copy_only=False) for part in parts]


def with_offsets(clock: pd.Series, zones: pd.Series) -> pd.Series:
    """The times that were written as `clock` and then an offset such as +01:00, shown in that offset."""
    codes, written = pd.factorize(zones.where(zones != ""))
    parts = pd.Series(written).str.extract(
        r"^(?:Z|UTC|GMT|(?=[-+]))(?:([-+])(\d\d?):?(\d\d)?)?$", expand=True
    )
    if not len(written) or not written.str.match(r"Z$|UTC|GMT|[-+]").all():
        return clock  # names such as CST mean several things, so the clock alone is kept
    minutes = (60 * parts[1].astype(float).fillna(0) + parts[2].astype(float).fillna(0)).clip(upper=1439)
    offsets = pd.Series(np.where(parts[0] == "-", -minutes, minutes)[np.maximum(codes, 0)], clock.index)
    instants = (clock - pd.to_timedelta(offsets, "min")).dt.tz_localize("UTC")
    return instants.dt.tz_convert(_zone(instants.dropna(), offsets[instants.notna()]))


def _zone(instants: pd.Series, offsets: pd.Series) -> tzinfo:
    """A zone whose clocks change as the offsets do, or else the commonest offset."""
    if offsets.nunique() > 1:
        edges = (offsets != offsets.shift()) | (offsets != offsets.shift(-1))
        known = list(zip(instants[edges].iloc[:40], offsets[edges], strict=False))
        for zone in map(ZoneInfo, sorted(available_timezones())):
            if all(instant.astimezone(zone).utcoffset() == timedelta(minutes=m) for instant, m in known):
                return zone
    return timezone(timedelta(minutes=offsets.mode().iloc[0] if len(offsets) else 0))
