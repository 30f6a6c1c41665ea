"""The rules of docs/files.md, each on files as people write them."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import gridscan_core as gs

N = 48
RNG = np.random.default_rng(0)
X, Z = RNG.normal(50, 8, (2, N)).round(2)
DAYS = pd.date_range("2023-01-01", periods=N)
MONTHS = pd.date_range("2019-01-01", periods=N, freq="MS")
WEEKS = pd.date_range("2022-10-03", periods=N, freq="7D")
QUARTERS = pd.date_range("1995-01-01", periods=N, freq="QS")
HOURS = pd.date_range("2023-03-14 01:00", periods=N, freq="h")
SECONDS = DAYS.as_unit("s").astype("int64").to_numpy()


def read(table, /, **options):
    text = table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False)
    return gs.read_stream(io.StringIO(text), **options)


def each(cases):
    return pytest.mark.parametrize("case", cases.values(), ids=list(cases))


def in_language(months, form):
    return [form.format(d=day, m=months.split()[day.month - 1]) for day in MONTHS]


@each(
    {
        "epoch": {"unix": SECONDS},
        "epoch in milliseconds, under any name": {"k": 1000 * SECONDS + RNG.integers(0, 999, N)},
        "a second time": {"updated_at": RNG.permutation(SECONDS)},
        "a month's number": {"k": MONTHS.strftime("%Y%m")},
        "a decimal year": {"decimal": (2023 + np.arange(N) / 365).round(5)},
        "order numbers": {"OrderNo": 10**6 + RNG.integers(1, 900, N).cumsum()},
        "numbers that skip": {"Beleg": 4000 + RNG.integers(1, 6, N).cumsum()},
        "identifiers": {"customerID": RNG.integers(1, 10**6, N)},
        "a count that starts again": {"slot": np.arange(N) % 12},
        "an odometer": {"odometer (km)": X.cumsum().round(1) * 3},
        "a running total": {"so far": X.cumsum().round(2)},
        "a moving average": {"7-day avg": pd.Series(X).rolling(7).mean()},
        "a time of day": {"start": [f"{h:02}:15" for h in RNG.integers(6, 22, N)]},
        "a serial number": {"PO": 4_500_000 + np.arange(N) ** 2 % 17 + 40 * np.arange(N)},
        "rounded years": {"when": (2001 + np.arange(N) / 12).round(2)},
        "a moving average, under any name": {"trend": pd.Series(X).rolling(7, center=True).mean()},
        "a second date": {
            "shipped": (DAYS + pd.to_timedelta(RNG.integers(0, 9, N), "D")).strftime("%d/%m/%Y")
        },
    }
)
def test_a_clock_or_a_counter_is_not_tested(case):
    stream = read({"date": DAYS, **case, "x": X})
    assert (stream.columns, stream.values[:, 0].tolist()) == (("x",), X.tolist())


@each(
    {
        "growth": {"users": 100 + RNG.integers(20, 90, N).cumsum()},
        "a price index": {"index": (100 + RNG.random(N).cumsum()).round(1)},
        "sunspots": {"sunspot number": RNG.integers(0, 200, N)},
        "a response time": {"response time": RNG.gamma(4, 50, N).round()},
        "a total of other things": {"total": Z},
        "counts near a year's size": {"visits": RNG.integers(1900, 2030, N)},
        "minutes": {"min": RNG.integers(0, 59, N)},
        "a race time": {"time": [f"{m}:{s}" for m, s in RNG.integers([21, 10], [27, 59], (N, 2))]},
    }
)
def test_a_measurement_is_tested_whatever_it_resembles(case):
    assert read({"date": DAYS, **case, "x": X}).columns == (*case, "x")


@each(
    {
        "Jan-19": (MONTHS, {"Month": MONTHS.strftime("%b-%y")}),
        "19-Jan": (MONTHS, {"Month": MONTHS.strftime("%y-%b")}),
        "201901": (MONTHS, {"period": MONTHS.strftime("%Y%m")}),
        "1/2019": (MONTHS, {"m": [f"{d.month}/{d.year}" for d in MONTHS]}),
        "01/02/2019, by month": (MONTHS, {"date": MONTHS.strftime("%d/%m/%Y")}),
        "French": (
            MONTHS,
            {
                "mois": in_language(
                    "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc.", "{m} {d.year}"
                )
            },
        ),
        "Spanish": (
            MONTHS,
            {"fecha": in_language("ene feb mar abr may jun jul ago sep oct nov dic", "1 de {m} de {d.year}")},
        ),
        "Japanese": (DAYS, {"日付": [f"{d.year}年{d.month}月{d.day}日" for d in DAYS]}),
        "23-01-05": (DAYS, {"date": DAYS.strftime("%y-%m-%d")}),
        "05-01-23": (DAYS, {"date": DAYS.strftime("%d-%m-%y")}),
        "05JAN2023": (DAYS, {"date": DAYS.strftime("%d%b%Y").str.upper()}),
        "January 5th": (DAYS, {"date": [f"{d:%A, %B} {d.day}th, {d.year}" for d in DAYS]}),
        "a spreadsheet's days": (DAYS, {"date": 44927 + np.arange(N)}),
        "day of the year": (DAYS, {"YEAR": 2023, "DOY": DAYS.day_of_year}),
        "2022-W40": (WEEKS, {"week": WEEKS.strftime("%G-W%V")}),
        "year and week": (WEEKS, {"year": WEEKS.strftime("%G"), "week": WEEKS.strftime("%V")}),
        "1Q95": (QUARTERS, {"q": [f"{d.quarter}Q{d:%y}" for d in QUARTERS]}),
        "year and quarter": (
            QUARTERS,
            {"Year": QUARTERS.year, "Quarter": [f"Q{d.quarter}" for d in QUARTERS]},
        ),
        "1 p.m.": (HOURS, {"t": HOURS.strftime("%m/%d/%Y %I %p").str.replace("PM", "p.m.")}),
        "a log's stamp": (HOURS, {"t": HOURS.strftime("%d/%b/%Y:%H:%M:%S")}),
        "ctime": (HOURS, {"t": HOURS.strftime("%a %b %d %H:%M:%S %Y")}),
        "hours from 1 to 24": (
            HOURS,
            {"date": np.repeat(["2023-03-14", "2023-03-15"], 24), "hour": [*range(1, 25)] * 2},
        ),
        "0100": (HOURS, {"date": HOURS.strftime("%Y%m%d"), "time": HOURS.strftime("%H%M")}),
        "a buoy's columns": (
            HOURS,
            {
                k: HOURS.strftime(f"%{f}")
                for k, f in zip(("#YY", "MM", "DD", "hh", "mm"), "YmdHM", strict=True)
            },
        ),
    }
)
def test_certain_dates_put_the_rows_in_order(case):
    times, columns = case
    stream = read(pd.DataFrame({**columns, "x": X})[::-1])
    assert (stream.columns, stream.values[:, 0].tolist(), list(stream.index)) == (
        ("x",),
        X.tolist(),
        list(times),
    )


@each(
    {
        "no year": pd.date_range("2023-12-10", periods=N).strftime("%b %d"),
        "no year, day first": pd.date_range("2023-12-10", periods=N).strftime("%d-%b"),
        "no year, in numbers": pd.date_range("2023-12-10", periods=N).strftime("%d/%m"),
        "weeks that start again": WEEKS.strftime("%V"),
        "a clock through midnight": HOURS.strftime("%H:%M"),
        "no a.m. or p.m.": HOURS.strftime("%Y-%m-%d %I:%M"),
        "summer time ends": pd.date_range("2023-10-29", periods=N, freq="10min", tz="CET").strftime(
            "%Y-%m-%d %H:%M"
        ),
        "seasons": [f"{year}-{(year + 1) % 100:02}" for year in range(1970, 1970 + N)],
        "half converted by a spreadsheet": [
            f"{d:%Y-%d-%m}" if d.day <= 12 else f"{d:%d/%m/%Y}" for d in DAYS
        ],
        "day and month first in turn": [f"{d:%m/%d/%Y}" if d.month == 1 else f"{d:%d/%m/%Y}" for d in DAYS],
        "dates as numbers, day first": DAYS.strftime("%d%m%Y"),
    }
)
def test_doubtful_dates_leave_the_rows_as_they_are(case):
    stream = read({"date": case, "x": X})
    assert (stream.columns, stream.values[:, 0].tolist()) == (("x",), X.tolist())


def test_offsets_are_kept_as_they_were_written():
    times = pd.date_range("2023-10-28 12:00", periods=N, freq="h", tz="Europe/Paris")
    written = [time.isoformat() for time in times]
    stream = read(pd.DataFrame({"time": written, "x": X}).sample(frac=1, random_state=0))
    assert ([time.isoformat() for time in stream.index], stream.values[:, 0].tolist()) == (
        written,
        X.tolist(),
    )


def test_two_dates_that_give_different_orders_are_asked_about():
    table = {"ordered": RNG.permutation(DAYS), "paid": RNG.permutation(DAYS), "x": X}
    with pytest.raises(gs.AmbiguityError) as caught:
        read(table)
    assert (caught.value.option, caught.value.choices) == ("time", ("ordered", "paid", False))


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("x", ["0.4", "<0.1", "< 0.1", ">9", "<LOD"], [0.4, 0.05, 0.05, 9, 0]),
        ("lead (µg/L)", ["0.4", "ND", "0.7", "n.d."], [0.4, 0, 0.7, 0]),
        ("rain", ["1.2", "T", "0", "Tr", "M"], [1.2, 0, 0, 0, np.nan]),
        ("x", ["12.3 E", "4*", "e5.1", "7 (p)", "8.5¹", "3.5[2]", "~6"], [12.3, 4, 5.1, 7, 8.5, 3.5, 6]),
        ("x", ["12 A", "13 A", "11 P"], [12, 13, 11]),
        ("x", ["R$ 1.234,50", "-R$ 3,00", "R$ -", "R$ 12,-"], [1234.5, -3, 0, 12]),
        ("x", ["CHF 1'234.50", "CHF 12.00"], [1234.5, 12]),
        ("x", ["12,34,567.5", "1.5"], [1234567.5, 1.5]),
        ("x", ["1.5", "-", "2.5"], [1.5, np.nan, 2.5]),
        ("refunds", ["1.5", "–", "2.5"], [1.5, 0, 2.5]),
        ("x", ["950", "1.2K", "3M"], [950, 1200, 3e6]),
        ("x", ["12.1", "12.3M", "12.2"], [12.1, 12.3, 12.2]),
        ("x", ["850 ms", "1.2 s", "900 ms"], [850, 1200, 900]),
        ("x", ["1.5 kg", "900 g", "2 kg"], [1.5, 0.9, 2]),
        ("x", ["5.2 m³/s", "1.1 m³/s"], [5.2, 1.1]),
        ("x", ["0.12", "15%", "0.2"], [0.12, 0.15, 0.2]),
        ("x", ["1.5 ± 0.2", "2×10⁻³", "1,5E-3"], [1.5, 0.002, 0.0015]),
        ("x", ["59:30", "1:02:10", "0:45.5"], [3570, 3730, 45.5]),
        ("x", ["1h 20m", "45m", "2h 5m", "0 days 00:01:02", "PT1M30S"], [4800, 2700, 7500, 62, 90]),
        ("x", ["5'03\"", "4:58 /km", "1 hour 2 minutes"], [303, 298, 3720]),
        ("x", ["12", "TNTC", "nil", "3½", "2 1/4"], [12, 12, 0, 3.5, 2.25]),
        ("x", ["R 1 200,50", "R 3,00"], [1200.5, 3]),
        ("x", ["512 MiB", "1.5 GiB", "256 MiB"], [512, 1536, 256]),
        ("x", ["PASS", "FAIL", "PASS"], [1, 0, 1]),
        ("x", ["Yes", "no", "", "yes"], [1, 0, np.nan, 1]),
    ],
)
def test_no_value_is_dropped_for_its_spelling(name, cells, values):
    np.testing.assert_allclose(read({"date": DAYS[: len(cells)], name: cells}).values[:, 0], values)


@pytest.mark.parametrize("labels", [["A1", "B2", "A3"], ["1st", "2nd", "3rd"], ["0-4", "5-9", "70+"]])
def test_names_with_digits_are_no_amounts(labels):
    assert read({"kind": np.tile(labels, N // 3), "x": X}).columns == ("x",)


def test_units_that_cannot_be_compared_are_named():
    with pytest.raises(gs.InputError, match="mixes kg, lb"):
        read({"date": DAYS, "weight": [f"{x} {'kg' if i < 30 else 'lb'}" for i, x in enumerate(X)]})


def test_nd_is_asked_about():
    table = {"rate": ["1.5", "ND", "2.5", "2"]}
    with pytest.raises(gs.AmbiguityError, match="not detected"):
        read(table)
    np.testing.assert_array_equal(
        [read(table, nondetects=it).values[1, 0] for it in (True, False)], [0, np.nan]
    )


LONG = pd.DataFrame({"date": np.tile(DAYS, 2), "site": np.repeat(["a", "b"], N), "x": np.r_[X, Z]})
WIDE = pd.DataFrame([X, Z], pd.Index(["a", "b"], name="site"), range(1970, 1970 + N))


@each(
    {
        "in turn": LONG.sort_values("date"),
        "with a height": LONG.assign(height=np.repeat([12.5, 300], N), id=range(2 * N)),
        "named once": LONG.assign(site=LONG.site.mask(LONG.site.duplicated())),
        "with their total": pd.concat([LONG, pd.DataFrame({"date": DAYS, "site": "Total", "x": X + Z})]),
        "polled in turn": LONG.assign(date=LONG.date + pd.to_timedelta(RNG.integers(0, 50, 2 * N), "s")),
        "by step": LONG.assign(date=np.tile(np.arange(N) / 2, 2)).rename(columns={"date": "t"}),
        "without years": LONG.assign(date=LONG.date.dt.strftime("%b %d")),
        "weeks across": WIDE.set_axis([f"Week {k}" for k in range(N)], axis=1).reset_index(),
        "201901 across": WIDE.set_axis(MONTHS.strftime("%Y%m"), axis=1).reset_index(),
        "years across": WIDE.reset_index(),
        "years across, newest first, with a mean": WIDE.iloc[:, ::-1].assign(Mean=1.5).reset_index(),
        "years across, with a total": pd.concat([WIDE, WIDE.sum().to_frame("All sites").T]).reset_index(),
        "years across, with codes": WIDE.rename(columns=lambda y: f"{y} [YR{y}]").reset_index(),
        "dates across": WIDE.set_axis(DAYS.strftime("%m/%d/%y"), axis=1).assign(Lat=[1.5, 7]).reset_index(),
        "beside their mean": {"date": DAYS, "a": X, "b": Z, "Average": ((X + Z) / 2).round(1)},
    }
)
def test_each_series_gets_its_own_column(case):
    stream = read(case)
    assert (stream.columns, stream.values.tolist()) == (("a", "b"), np.c_[X, Z].tolist())


def test_a_sum_is_known_by_its_values_whatever_its_name():
    assert read({"a": X, "b": Z, "c": X[::-1], "World": X + Z + X[::-1]}).columns == ("a", "b", "c")
    close = {name: X + noise for name, noise in zip("abcd", RNG.normal(0, 0.01, (4, N)), strict=True)}
    assert read(close).columns == tuple(close)


def test_series_that_two_columns_name():
    table = pd.concat([LONG.assign(kind="hot"), LONG.assign(kind="wet", x=-LONG.x)])
    assert read(table).columns == ("a, hot", "a, wet", "b, hot", "b, wet")
    assert read(table, where={"kind": "wet"}).values.tolist() == np.c_[-X, -Z].tolist()


def test_quarters_are_no_series():
    table = {"year": [f"FY{q.year}" for q in QUARTERS], "qtr": [f"Q{q.quarter}" for q in QUARTERS], "x": X}
    assert read(table).values[:, 0].tolist() == X.tolist()


def test_a_long_table_can_keep_its_rows():
    for options in ({"series": False}, {"groups": ["site"]}):
        assert read(LONG, **options).groups["site"].tolist() == ["a", "b"] * N


def test_sales_that_share_a_day_are_one_series():
    table = {
        "date": np.sort(RNG.choice(DAYS[:12], N)),
        "till": RNG.choice([*"abc"], N),
        "n": RNG.integers(1, 9, N),
        "x": X,
    }
    assert read(table).values[:, 1].tolist() == X.tolist()


CALENDAR = pd.DataFrame(
    X.reshape(4, 12), pd.Index(range(2019, 2023), name="Year"), MONTHS[:12].strftime("%b")
)


@each(
    {
        "months across": CALENDAR.assign(**{"J-D": CALENDAR.mean(axis=1)}).reset_index(),
        "numbered months across": CALENDAR.set_axis(range(1, 13), axis=1).reset_index(),
        "months across, without a header": CALENDAR.to_csv(header=False),
        "year and month, without a header": "".join(
            f"{m.year} {m.month} {x}\n" for m, x in zip(MONTHS, X, strict=True)
        ),
        "months down": CALENDAR.T.rename_axis("Month").reset_index(),
        "the year written once": {
            "Year": pd.Series(MONTHS.year).where(MONTHS.month == 1),
            "Month": MONTHS.strftime("%B"),
            "x": X,
        },
    }
)
def test_a_calendar_is_one_series(case):
    stream = read(case)
    assert (stream.values.tolist(), list(stream.index)) == (X[:, None].tolist(), list(MONTHS))


@pytest.mark.parametrize("label", ["Subtotal", "Week total", "Total week 1", "Average", ""])
def test_subtotals_are_no_data(label):
    lines = ["date,x"]
    for days, values in zip(np.split(DAYS.strftime("%Y-%m-%d"), 4), np.split(X, 4), strict=True):
        lines += [*map("{},{}".format, days, values, strict=True), f"{label},{values.sum():.2f}"]
    assert read("\n".join(lines)).values[:, 0].tolist() == X.tolist()


def test_a_group_called_average_is_data():
    assert len(read({"grade": np.tile(["good", "average", "poor"], N // 3), "x": X}).values) == N


def test_another_table_below_is_left_out_and_can_be_read():
    text = pd.DataFrame({"date": DAYS, "x": X}).to_csv(index=False) + "\nBy site\nsite,mean\na,51.5\nb,49.5\n"
    assert read(text).values[:, 0].tolist() == X.tolist()
    assert read(text, header_row=N + 4).values[:, 0].tolist() == [51.5, 49.5]


def test_merged_cells():
    book = openpyxl.Workbook()
    for row in [["Flows"], ["", "", "North", None, "South"], ["Year", "Month", "in", "out", "in", "out"]]:
        book.active.append(row)
    for i, day in enumerate(MONTHS[:24]):
        book.active.append([day.year, day.month, X[i], Z[i], X[-i], Z[-i]])
    for cells in ("A1:F1", "C2:D2", "E2:F2", "A4:A15", "A16:A27"):
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    stream = gs.read_stream(file)
    assert stream.columns == ("North in", "North out", "South in", "South out")
    assert list(stream.index) == list(MONTHS[:24])


@pytest.mark.parametrize("code", [-9999, -999.9, -99, 9999, 99999.9, -32768, -3.4028235e38, 9.96921e36])
def test_a_code_is_missing(code):
    table = {"date": DAYS, "x": np.where(np.arange(N) % 9 == 3, code, X)}
    assert np.flatnonzero(np.isnan(read(table).values)).tolist() == [3, 12, 21, 30, 39]
    assert not np.isnan(read(table, codes=False).values).any()


def test_a_value_among_its_like_is_no_code():
    assert not np.isnan(
        read({"x": np.r_[Z * 15, 999], "change": np.r_[(X - 50) * 9, -99]}).values[:, 1]
    ).any()
    assert not np.isnan(read({"x": np.r_[Z * 15, 999, 999, 999]}).values).any()


def test_a_code_just_beyond_the_values_is_known_by_its_heap():
    assert np.isnan(read({"x": np.r_[(X - 50) * 30, [-999] * 8]}).values).sum() == 8


def test_a_doubtful_code_is_asked_about():
    table = {"x": np.r_[X, -1, -1, -1]}
    with pytest.raises(gs.AmbiguityError, match="-1 can be a code"):
        read(table)
    assert [np.isnan(read(table, **it).values).sum() for it in ({"codes": True}, {"missing": -1})] == [3, 3]


def test_dates_alone_are_counted():
    times = pd.Timestamp("2023-01-01 15:00") + pd.to_timedelta(RNG.uniform(0, 20, 400), "D")
    table = {"opened": times.strftime("%Y-%m-%d %H:%M"), "ticket id": range(400)}
    whole_days = times.normalize().value_counts().sort_index()[1:-1]
    stream = read(table)
    assert (list(stream.index), stream.values[:, 0].tolist()) == (list(whole_days.index), whole_days.tolist())
    assert read(table, per="hour").values.sum() == 400
