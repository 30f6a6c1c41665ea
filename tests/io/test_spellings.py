"""One table, written in many spellings, orders and layouts, gives the same result or a question."""

import gzip
import io
import lzma

import numpy as np
import pandas as pd
import pytest

import gridscan_core as gs

NAMES = ["Größe", "north", "west"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%y", "%b %d, %Y", "%Y%m%d", "%A %d %B %Y"]
GAPS = ["", "NA", "n/a", "#N/A", "-9999", "-999.9"]
AFFIXES = ["{}", "{}", "{} kg", "R$ {}", "{} €", "{}*", "{} E"]


def pick(rng, options):
    return options[rng.integers(len(options))]


def amounts(rng, shape):
    values = rng.normal(pick(rng, [0, 50, 5000]), pick(rng, [3, 20]), shape).round(2)
    return np.where(rng.random(shape) < 0.03, np.nan, values)


def spelled(rng, values, has_comma):
    """Each value as text, all in one style."""
    style, gap, affix = pick(rng, ["{:.2f}", "{:,.2f}"]), pick(rng, GAPS), pick(rng, AFFIXES)
    marks = str.maketrans(",.", ".,") if has_comma else {}

    def spell(value):
        if np.isnan(value):
            return gap.replace(".", ",") if has_comma else gap
        return affix.format(style.format(value).translate(marks))

    return np.vectorize(spell, otypes=[object])(values)


def saved(rng, frame, has_comma):
    separator = pick(rng, [";", "\t"] if has_comma else [",", "\t", "|"])
    text = frame.to_csv(sep=separator, index=False, lineterminator=pick(rng, ["\n", "\r\n"]))
    text = pick(rng, ["", "Quarterly report\n\n", "# exported by hand\n"]) + text
    text += pick(rng, ["", "\n\n", "\nSource: our own records\n"])
    content = text.encode(pick(rng, ["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return io.BytesIO(pick(rng, [bytes, bytes, gzip.compress, lzma.compress])(content))


def in_some_order(rng, frame):
    return pick(rng, [frame, frame[::-1], frame.sample(frac=1, random_state=rng)])


def answered(reader, file, **answers):
    """What is read, once each question has its true answer. Only those in `answers` may be asked."""
    try:
        return reader(file)
    except gs.AmbiguityError as question:
        return reader(file, **{question.option: answers[question.option]})


@pytest.mark.parametrize("seed", range(40))
def test_series(seed):
    rng = np.random.default_rng(seed)
    start = pd.Timestamp("2015-01-01") + pd.Timedelta(days=rng.integers(2000))
    days = pd.date_range(start, periods=rng.integers(20, 50), freq=pick(rng, ["D", "B", "7D", "MS"]))
    values, form, has_comma = amounts(rng, (len(days), 3)), pick(rng, DATES), rng.random() < 0.4
    wide = pd.DataFrame(spelled(rng, values, has_comma), pd.Index(days.strftime(form), name="date"), NAMES)
    layouts = [
        wide.reset_index(),
        wide.assign(**{"order no": 1000 + rng.integers(1, 30, len(days)).cumsum()}).reset_index(),
        wide.assign(unix=days.as_unit("s").astype("int64")).reset_index(),
        wide.reset_index().melt("date", var_name="site"),
        wide.T.reset_index(names="site"),
    ]
    file = saved(rng, in_some_order(rng, pick(rng, layouts)), has_comma)
    stream = answered(gs.read_stream, file, day_first=form.startswith("%d"))
    assert sorted(stream.columns) == NAMES
    np.testing.assert_allclose(stream.values[:, np.argsort(stream.columns)], values)


@pytest.mark.parametrize("seed", range(30))
def test_grids(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(6, 14, 2)
    values, has_comma = amounts(rng, (height, width)), rng.random() < 0.4
    cells, (i, j) = spelled(rng, values, has_comma), np.indices(values.shape).reshape(2, -1)
    matrix = pd.DataFrame(cells, columns=range(1, width + 1))
    places = [
        {"row": i + 1, "col": j + 1},
        {"plot": np.arange(len(i)), "Row": i, "Column": j},
        {"easting": 400_000 + 20 * j, "northing": 5_000_000 - 20 * i},
        {"lat": [f"{20 + k}S" for k in i], "lon": [f"{80 - k}W" for k in j]},
        {"lat": [f"42°{50 - k}'N" for k in i], "lon": (177 + j + 180) % 360 - 180},
        {"well": [f"{chr(65 + a)}{b + 1}" for a, b in zip(i, j, strict=True)]},
    ]
    layouts = [
        matrix.set_axis([chr(65 + k) for k in range(height)]).reset_index(names=""),
        matrix.set_axis(range(1, height + 1)).reset_index(names="row"),
        *(in_some_order(rng, pd.DataFrame({**place, "Größe": cells.ravel()})) for place in places),
    ]
    lattice = answered(gs.read_lattice, saved(rng, pick(rng, layouts), has_comma))
    np.testing.assert_allclose(lattice.values, values)
