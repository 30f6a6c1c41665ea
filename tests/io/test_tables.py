"""One table, saved in the ways that people save it."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from gridscan_core.errors import InputError
from gridscan_core.io import ReadingLog, read_stream

VALUES = [[1234.5, -7], [1.25, 9], [3.5, 4]]
BODY = "1234.5,-7\n1.25,9\n3.5,4\n"


def read(text, **options):
    return read_stream(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


SAVED = {
    "no header": BODY,
    "european": "\ufeffa;b\r\n1.234,5;-7\r\n\r\n1,25;9\r\n3,5;4\r\n;\r\n",
    "european, no header": "1234,5;-7,0\n1,25;9,0\n3,5;4,0\n",
    "spaces and decimal commas": "a b\n1234,5 -7\n1,25 9\n3,5 4\n",
    "aligned": "# a      b\n1234.5  -7\n  1.25   9\n   3.5   4\n",
    "thousands and brackets": 'a,b\n"$1,234.50",(7)\n$1.25,9\n$3.50,4\n',
    "typographic": "a\tb\n1\xa0234,5\t−7\n1,25\t９\n3,5\t4\n",
    "old mac": "a,b\r" + BODY.replace("\n", "\r"),
    "title": "Gauge 7, January\n\na,b\n" + BODY,
    "export details": "Exported,2024-01-01\nRows,3\n\na,b\n" + BODY,
    "units": "a,b\nm,kg\n" + BODY,
    "no units": "a,b\n-,-\n" + BODY,
    "group names": "site,site\na,b\n" + BODY,
    "comments": "# gauge 7, north\n# in metres\na,b\n" + BODY,
    "units in the cells": "a,b\n1234.5 kg,-7°C\n1.25 kg,9°C\n3.5 kg,4°C\n",
    "numbers as names": "year,101,340\n1990,1234.5,-7\n1991,1.25,9\n1992,3.5,4\n",
    "separator line": "sep=,\na,b\n" + BODY,
    "fenced": "```\na,b\n" + BODY + "```\n",
    "total": ",a,b\nx,1234.5,-7\ny,1.25,9\nz,3.5,4\nTotal,1239.25,6\n",
    "joined files": "a,b\n1234.5,-7\na,b\n1.25,9\n3.5,4\n",
    "row names from R": '"a" "b"\n"1" 1234.5 -7\n"2" 1.25 9\n"3" 3.5 4\n',
    "default names from pandas": ",0,1\n0,1234.5,-7\n1,1.25,9\n2,3.5,4\n",
    "offset": ",,\n,a,b\n,1234.5,-7\n,1.25,9\n,3.5,4\n",
    "workbook": workbook(notes=[["Read me"]], data=[["Title"], [], ["a", "b"], *VALUES]),
}


@pytest.mark.parametrize("name", SAVED)
def test_saved_many_ways(name):
    np.testing.assert_array_equal(read(SAVED[name]).values, VALUES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert read(f"Größe (°C),µ\n{BODY}".encode(encoding)).columns == ("Größe (°C)", "µ")


def test_an_encoding_can_be_named():
    assert read(f"気温,雨\n{BODY}".encode("cp932"), encoding="cp932").columns == ("気温", "雨")


@pytest.mark.parametrize("text", ["flow\n2,5\n1,5\n3,05\n", "2,5\n1,5\n3,05\n", "My flow\n2.5\n1.5\n3.05\n"])
def test_one_column(text):
    assert read(text).values.tolist() == [[2.5], [1.5], [3.05]]


def test_an_empty_line_in_one_column_is_a_gap():
    np.testing.assert_array_equal(read("a\n5\n\n2\n7\n").values[:, 0], [5, np.nan, 2, 7])


def test_bare_separators_are_a_gap_unless_the_rows_have_labels():
    assert len(read("a,b\n5,1\n,\n2,2\n7,1\n").values) == 4
    assert len(read("year,b\n1990,1\n,\n1991,2\n1992,1\n").values) == 3


def test_a_workbooks_numbers_are_never_taken_for_thousands():
    assert read(workbook(a=[["a"], [1.234], ["2,5"], ["3,5"]])).values[:, 0].tolist() == [1.234, 2.5, 3.5]


def test_any_sheet():
    content = workbook(one=VALUES, two=[[5, 1], [2, 8]])
    assert read(content, sheet="two").values.tolist() == [[5, 1], [2, 8]]


def test_parquet_and_npy():
    frame = pd.DataFrame(VALUES, pd.date_range("2024-01-01", periods=3, name="day"), ["a", "b"])
    stream = read(frame.assign(site=["x", "y", "x"]).to_parquet())
    assert (stream.values.tolist(), stream.index.name, list(stream.groups)) == (VALUES, "day", ["site"])
    np.save(file := io.BytesIO(), np.asfortranarray(VALUES))
    assert read_stream(file).values.tolist() == VALUES


def test_every_missing_cell_is_accounted_for():
    stream = read("a,b\n1,NA\n-999,2\nlost,4\n5,inf\n6,7\n", missing=-999)
    assert np.isnan(stream.values).sum(axis=1).tolist() == [1, 1, 1, 1, 0]
    assert all(word in " ".join(stream.notes) for word in ("-999", "“lost” in row 4", "infinite", "4 rows"))


def test_a_word_can_mean_missing():
    assert read("a,b\n1,x\n5,x\n3,4\n", missing="x").columns == ("a", "b")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a;b\n1,234;5\n2,345;6\n", "decimal mark"),
        ("2,5\n1,5\n3,5\n", "decimal comma"),
        ("a,b\n1.5,2\n1,234.5,3\n2.5,4\n", "Row 3 has 3 cells"),
        ("a b c\n1 2 3\n4 5\n6 7 9\n", "Row 3 has 2 cells"),
        ('a,b\n1,2.5\n3,"4\n5,6\n7,8\n', "quotation mark"),
        ("%PDF-1.7", "kind of file"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_the_log_of_a_refusal_offers_the_remedy():
    text = "a;b\n1,234;5\n2,345;6\n"
    with pytest.raises(InputError):
        read(text, log=(log := ReadingLog()))
    assert [read(text, decimal=mark).values[0, 0] for mark in log.settings["decimal"].choices] == [
        1234,
        1.234,
    ]


def test_a_far_cell_is_refused_before_the_sheet_is_laid_out():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = 1, 2
    book.save(file := io.BytesIO())
    with pytest.raises(InputError, match="limit"):
        read_stream(file)
