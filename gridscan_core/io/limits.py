"""How much the readers take. Each check comes before the memory that it protects is claimed."""

from gridscan_core.errors import InputError

MAX_FILE_MB = 250
MAX_UNPACKED_MB = 500  # an archive, a sheet or a Parquet file, once decompressed
MAX_TABLE_ROWS = 4_200_000  # a long table of the largest lattice
MAX_SERIES = 20_000
MAX_TABLE_COLUMNS = MAX_SERIES + 100  # with room for times and labels
MAX_TABLE_CELLS = 20_000_000
MAX_STREAM_ROWS = 1_000_000
MAX_LATTICE_CELLS = 2048 * 2048
MAX_MAP_ROWS = 1_000_000
MAX_PLACES = 20_000  # every disk about every place then takes up to 800 MB
MAX_PERIODS = 400  # a year of days; the runs of periods grow with its square
MAX_PLACE_PERIODS = 200_000  # the published scan's time grows with its square
MAX_CASES = 999_999_999  # or trials: the most that NumPy's hypergeometric draws take
MAX_COORDINATE = 1e15
MAX_BANDS = 16
MAX_CLASSES = 256  # of one band: all that a palette holds
MAX_PICTURE_VALUES = 200_000_000  # pixels times bands, before averaging down


def check(count: float, limit: int, unit: str, remedy: str = "Save the part that you need.") -> None:
    if count > limit:
        raise InputError(f"The data come to more than the limit of {limit:,} {unit}. {remedy}")


def check_table(rows: int, columns: int, most_rows: int = MAX_TABLE_ROWS) -> None:
    check(rows, most_rows, "rows")
    check(columns, MAX_TABLE_COLUMNS, "columns in a table")
    check(rows * columns, MAX_TABLE_CELLS, "cells in a table")


def check_lattice(cells: float, bands: int, remedy: str = "Save a smaller or coarser grid.") -> None:
    check(cells, MAX_LATTICE_CELLS, "cells in a lattice", remedy)
    check(bands, MAX_BANDS, "bands", "Keep the bands that you need.")
