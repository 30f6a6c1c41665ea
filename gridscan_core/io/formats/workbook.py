"""A sheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from xml.etree import ElementTree

lazy from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.formats.sheet import Sheet, gather
from gridscan_core.io.formats.source import decoding
from gridscan_core.io.log import ReadingLog, listed

_FAIR_NUMBER = 20  # of numbers: a cover or a sheet of notes has fewer


def read_workbook(content: bytes, sheet: str | None, most_rows: int, log: ReadingLog) -> Sheet:

    with decoding("a workbook"):
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        parts = _sheet_parts(archive) if archive else {}
        if archive:  # all but the sheets of an .xlsx file is unpacked at once
            _check_unpacked(sum(p.file_size for p in archive.infolist() if p.filename not in parts.values()))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [found for found in book.sheets_metadata if found.typ == SheetTypeEnum.WorkSheet]
        names = [found.name for found in sheets]
        shown = [found.name for found in sheets if found.visible == SheetVisibleEnum.Visible]

        can_merge = not archive or "content.xml" not in archive.namelist()  # calamine gives none for .ods
        opened: dict[str, CalamineSheet] = {}
        for name in (shown or names) if sheet is None else [log.choose("sheet", sheet, None, names)]:
            log.offer("sheet", name, names)
            if archive and name in parts:
                _check_sheet(archive, parts[name], most_rows, name if len(names) > 1 else None)
            opened[name] = book.get_sheet_by_name(name, load_merged_cells=can_merge)
            if _contents(opened[name])[0] >= _FAIR_NUMBER:
                break
        name = max(opened, key=lambda name: _contents(opened[name]))
        log.offer("sheet", name, names)
        if len(names) > 1:
            others = listed([other for other in names if other != name])
            log.note(f"Read the sheet “{name}”, and not: {others}.", matters=sheet is None and len(shown) > 1)
        return gather(([_spell(cell) for cell in row] for row in _unmerged(opened[name], can_merge)), None)


def _contents(sheet: CalamineSheet) -> tuple[int, int]:
    """How many numbers the top of the sheet holds, and how many cells of any kind."""
    cells = [cell for row in sheet.to_python(nrows=100) for cell in row if cell != ""]
    numbers = sum(not isinstance(cell, str) or bool(re.fullmatch(r"[-\d.,]+", cell)) for cell in cells)
    return numbers, len(cells)


def _unmerged(sheet: CalamineSheet, can_merge: bool) -> list[list[Any]]:
    """The rows, with a merged cell's value in all its cells. A title that spans its row stays one cell."""
    limits.check_table(sheet.total_height, sheet.total_width)
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if can_merge else ():
        if top < len(rows) and left < len(rows[top]) and sum(cell != "" for cell in rows[top]) > 1:
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])
    return rows


def _spell(cell: object) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    if not isinstance(cell, float):
        return str(getattr(cell, "value", cell))  # an error cell has its spelling in `value`
    text = repr(cell).removesuffix(".0")
    # A true number must not look like 1.234, whose point could be a thousands mark.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """For each sheet of an .xlsx file, the part of the archive that holds it."""
    listings = ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    if listings[0] not in archive.namelist():
        return {}
    _check_unpacked(sum(archive.getinfo(name).file_size for name in listings))
    book, links = (ElementTree.fromstring(archive.read(name)) for name in listings)
    targets = {link.get("Id"): re.sub("^/?(xl/)?", "xl/", link.get("Target", "")) for link in links}
    return {
        sheet.attrib["name"]: targets[link]
        for sheet in book.iterfind(".//{*}sheet")
        for key, link in sheet.attrib.items()
        if key.endswith("}id")
    }


def _check_unpacked(size: float) -> None:
    limits.check(size / 2**20, limits.MAX_UNPACKED_MB, "MB once unpacked")


def _check_sheet(archive: zipfile.ZipFile, part: str, most_rows: int, name: str | None) -> None:
    try:
        _check_size(archive, part, most_rows)
    except InputError as error:
        raise (InputError(f"{error} Or choose another sheet than “{name}”.") if name else error) from None


def _check_size(archive: zipfile.ZipFile, part: str, most_rows: int) -> None:
    """The decoder claims the whole rectangle up to the last cell, however few cells are in it."""
    _check_unpacked(archive.getinfo(part).file_size)
    rows = columns = text_cells = 0
    for chunk in _chunks(archive, part):
        found = re.findall(rb"""\sr=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""", chunk)
        rows = max([rows, *(int(row) for _, row in found)])
        columns = max([columns, *map(_column_number, {letters for letters, _ in found})])
        limits.check_table(rows - 1, columns, most_rows)
        text_cells += chunk.count(b't="s"')
    shared = [name for name in archive.namelist() if "sharedstrings" in name.lower()]
    texts = (text for name in shared for chunk in _chunks(archive, name) for text in chunk.split(b"</si>"))
    # Each cell gets its own copy of a shared text. This is an upper bound, so it is given some slack.
    _check_unpacked(max(map(len, texts), default=0) * text_cells / 4)


def _chunks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """Pieces that overlap, so that no tag is seen only in halves."""
    with archive.open(part) as file:
        tail = b""
        while chunk := file.read(2**22):
            yield tail + chunk
            tail = chunk[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))
