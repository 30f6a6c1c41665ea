"""Whatever the bytes and options, a reader gives a sound result or an InputError."""

import io
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from gridscan_core.errors import InputError
from gridscan_core.io import ReadingLog, read_lattice, read_stream, stream_from_frame

NAMES = [
    "x",
    "y",
    "row",
    "col",
    "year",
    "month",
    "date",
    "time",
    "id",
    "count",
    "lat",
    "lon",
    "a",
    "",
    "Total",
]
ODD = [
    "",
    "NA",
    "inf",
    "1e308",
    "-1e308",
    "1e-320",
    "1,5",
    "1.234",
    '"',
    "é",
    "yes",
    "0",
    "9999-99-99",
    "1:5",
]


def random_column(rng, n):
    kinds = [
        np.arange(n),
        np.arange(n) // 3,
        np.arange(n) % 3,
        rng.normal(size=n).round(2),
        rng.choice(["yes", "no"], n),
        rng.choice(ODD, n),
        [f"{day % 12 + 1}/{day // 5 + 1}/2024" for day in range(n)],
        [f"2024-01-{day + 1:02} 10:00" for day in range(n)],
        [f"{hour}:30" for hour in range(n)],
    ]
    return [rng.choice(ODD) if rng.random() < 0.03 else str(cell) for cell in kinds[rng.integers(len(kinds))]]


def random_table(rng):
    n, width = rng.integers(1, 20), rng.integers(1, 6)
    names = [*NAMES[rng.choice([0, 2, 4]) :][:2], *rng.choice(NAMES, 3)][:width]
    return [names] * rng.choice([0, 1, 1, 1]) + list(
        zip(*(random_column(rng, n) for _ in names), strict=True)
    )


def sound_files():
    pixels = np.random.default_rng(0).integers(0, 255, (9, 9), dtype=np.uint8)
    frame = pd.DataFrame(pixels).rename(columns=str)
    savers = [frame.to_csv, frame.to_excel, frame.to_parquet, lambda file: np.save(file, pixels)]
    savers += [lambda file, f=form: Image.fromarray(pixels).save(file, f) for form in ("PNG", "JPEG", "TIFF")]
    for save in savers:
        save(file := io.BytesIO())
        yield file.getvalue()
    yield b"ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n3 4\n"


def check(content, rng):
    """Read as guessed, then with one of the options that the reading offered."""
    for reader in (read_lattice, read_stream):
        options = {}
        for _ in range(2):
            log = ReadingLog()
            with suppress(InputError):
                values = reader(io.BytesIO(content), log=log, **options).values
                assert values.dtype == float
                assert values.size
                assert not np.isinf(values).any()
            offers = [(name, choice) for name, found in log.settings.items() for choice in found.choices]
            offers = [offer for offer in offers if offer[0] != "encoding"] + [
                ("header_row", 2),
                ("missing", 0),
            ]
            options = dict([offers[rng.integers(len(offers))]])


@pytest.mark.parametrize("seed", range(4))
def test_random_tables(seed):
    rng = np.random.default_rng(seed)
    for _ in range(10):
        rows, separator = random_table(rng), rng.choice([",", ";", "\t", " "])
        check("\n".join(separator.join(row) for row in rows).encode(), rng)
        with suppress(InputError):
            frame = pd.DataFrame(rows[1:], columns=rows[0]).assign(z=rng.normal(size=len(rows) - 1))
            assert len(stream_from_frame(frame).values) == len(frame)


@pytest.mark.parametrize("seed", range(2))
def test_damaged_files(seed):
    rng = np.random.default_rng(seed)
    for content in sound_files():
        check(content[: rng.integers(len(content))], rng)
        for _ in range(3):
            damaged = np.frombuffer(content, np.uint8).copy()
            damaged[rng.integers(len(content), size=2)] = rng.integers(256, size=2)
            check(damaged.tobytes(), rng)
