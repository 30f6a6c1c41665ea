"""A sheet of an Excel workbook -> cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gridscan_core.io import limits
from gridscan_core.io.cells import Cells, gather
from gridscan_core.io.log import ReadingLog, listed
from gridscan_core.io.source import decoding

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook


def read_excel(content: bytes, sheet: str | None, log: ReadingLog) -> Cells:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with decoding("an Excel workbook (.xlsx or .xls)"):
        if content.startswith(b"PK"):
            _check_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [found for found in book.sheets_metadata if found.typ == SheetTypeEnum.WorkSheet]
        names = [found.name for found in sheets]
        shown = [found.name for found in sheets if found.visible == SheetVisibleEnum.Visible]
        name = log.choose("sheet", sheet, sheet or _first_with_data(book, shown or names), names)
        if len(names) > 1:
            log.note(f"Read the sheet “{name}”, and not: {listed([n for n in names if n != name])}.")
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False, preserve_errors=True
        )
        return gather(([_spell(cell) for cell in row] for row in rows), None)


def _check_size(content: bytes) -> None:
    """The decoder claims the whole rectangle up to the last cell, however few cells are in it."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.getinfo("xl/workbook.xml")
        parts = archive.infolist()
        limits.check(sum(p.file_size for p in parts) / 2**20, limits.MAX_UNPACKED_MB, "MB once unpacked")
        longest_text, text_cells = 0, 0
        for part in parts:
            rows, columns = 0, 0
            for chunk in _chunks(archive, part):
                found = re.findall(rb"""\sr=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""", chunk)
                rows = max([rows, *(int(row) for _, row in found)])
                columns = max([columns, *map(_column_number, {letters for letters, _ in found})])
                limits.check_table(rows, columns)
                text_cells += chunk.count(b't="s"')
                if "sharedstrings" in part.filename.lower():
                    longest_text = max(longest_text, *map(len, chunk.split(b"</si>")))
    # Each cell gets its own copy of a shared text. This is an upper bound, so it is given some slack.
    limits.check(longest_text * text_cells / 2**20 / 4, limits.MAX_UNPACKED_MB, "MB once unpacked")


def _chunks(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """Pieces that overlap, so that no tag is seen only in halves."""
    with archive.open(part) as file:
        tail = b""
        while chunk := file.read(2**22):
            yield tail + chunk
            tail = chunk[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _first_with_data(book: "CalamineWorkbook", names: list[str]) -> str:
    """The first sheet with a fair number of numbers, which passes over covers and notes."""
    if len(names) == 1:
        return names[0]
    sizes = {}
    for name in names:
        cells = [
            cell
            for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=100)
            for cell in row
        ]
        if sum(isinstance(cell, int | float) for cell in cells) >= 20:
            return name
        sizes[name] = sum(cell != "" for cell in cells)
    return max(sizes, key=lambda name: sizes[name])


def _spell(cell: object) -> str:
    if not isinstance(cell, float):
        return str(getattr(cell, "value", cell))  # an error cell has its spelling in `value`
    text = repr(cell).removesuffix(".0")
    # A true number must not look like 1.234, whose point could be a thousands mark.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
