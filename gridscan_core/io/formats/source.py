"""A file's bytes, and its format as the bytes tell it: names and extensions are often wrong or absent."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from gridscan_core.errors import InputError
from gridscan_core.io import limits
from gridscan_core.io.log import listed

Source = str | os.PathLike[str] | IO[bytes]

PIXEL_FORMATS = ("image", "tiff", "esri")
_SIGNATURES = {
    "zip": rb"PK\x03\x04",
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh\d1AY",
    "xz": rb"\xfd7zXZ",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "feather": rb"ARROW1\0",
    "stata": rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0",
    "npy": rb"\x93NUMPY",
    "image": rb"\x89PNG|\xff\xd8\xff|BM.{4}\0{4}|GIF8[79]a|RIFF.{4}WEBP|P[1-6]\s+(#[^\n]*\s+)*\d+ \d+\r?\n"
    rb"|\0\0\0\x0cjP  |.{4}ftypavif",
    "tiff": rb"II[*+]\x00|MM\x00[*+]",
    "esri": rb"(?i)(\xef\xbb\xbf)?\s*n(cols|rows)\s+\d+\s+n(cols|rows)\s",
}
# What each is called, and what to save it as.
_NOT_READ = {
    rb"%PDF": ("a PDF", "CSV"),
    rb"\x89HDF|CDF[\x01\x02\x05]|GRIB\0": ("NetCDF, HDF or GRIB", "GeoTIFF or CSV"),
    rb"MATLAB \d": ("from MATLAB", "CSV"),
    rb"\$FL[23]@": ("from SPSS", "CSV"),
    rb"\0{12}\xc2\xea|HEADER RECORD\*": ("from SAS", "CSV"),
    rb"RD[XA]\d\n|X\n\0\0": ("from R", "CSV"),
    rb"SQLite format": ("a database or GeoPackage", "CSV"),
    rb"\0\0\x27\x0a": ("a shapefile", "CSV, with columns of coordinates"),
    rb"\x80[\x02-\x05]": ("a pickle, which could run code", "CSV or Parquet"),
    rb"7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|.{257}ustar": ("an archive of another kind", "ZIP, or unpack it"),
    rb".{4}ftyp|RIFF.{4}(WAVE|AVI )|.{128}DICM": ("HEIC, DICOM, video or sound", "PNG, TIFF or CSV"),
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!DOCTYPE|html|table|svg)": ("HTML or XML", "CSV or .xlsx"),
    rb"(\xef\xbb\xbf)?\s*[\[{]\s*[\"\[{]": ("JSON", "CSV"),
}
_UNPACKERS: dict[str, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}


def load(source: Source) -> tuple[bytes, str]:
    """The bytes of `source`, unpacked, and their format: "text", or a key of `_SIGNATURES`."""
    content = _read(source)
    kind = _format(content)
    if kind == "zip" or kind in _UNPACKERS:
        with decoding("an archive or a workbook"):
            content, kind = _unpack(content, kind)
    if kind == "zip" or kind in _UNPACKERS:
        raise InputError("The archive holds another archive. Unpack it first.")
    return content, kind


def _read(source: Source) -> bytes:
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
        raise InputError(f"source must be a path or an open file, not {type(source).__name__}.")
    most = limits.MAX_FILE_MB * 2**20 + 1
    try:
        if isinstance(source, str | os.PathLike):
            limits.check((size := os.stat(source).st_size) / 2**20, limits.MAX_FILE_MB, "MB in a file")
            with open(source, "rb") as file:
                content = file.read(size or most)
        else:
            if source.seekable():
                source.seek(0)
            content = source.read(most)
    except OSError as error:
        raise InputError(f"The file cannot be opened ({error.strerror}). Check its path.") from error
    content = content.encode() if isinstance(content, str) else content
    limits.check(len(content) / 2**20, limits.MAX_FILE_MB, "MB in a file")
    return content


def _format(content: bytes) -> str:
    if not content or content.isspace():
        raise InputError("The file is empty. Save or export it again.")
    start = content[:300]
    kind = next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, start, re.DOTALL)), "text")
    for mark, (what, instead) in _NOT_READ.items():
        if kind == "text" and re.match(mark, start, re.DOTALL):
            raise InputError(f"The file is {what}, and this kind of file is not read. Save it as {instead}.")
    return kind


def _unpack(content: bytes, kind: str) -> tuple[bytes, str]:
    if kind == "zip":
        archive = zipfile.ZipFile(io.BytesIO(content))
        names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX|\.DS_Store$", name)]
        if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.intersection(names):
            return content, "workbook"
        if len(names) != 1:
            raise InputError(
                f"The archive holds {len(names):,} files ({listed(names, 4)}). Unpack it and choose one. "
                "If it is a document, save its table as CSV."
            )
        file = archive.open(names[0])
    else:
        file = _UNPACKERS[kind](io.BytesIO(content))
    # Measured by skipping through it, so that an oversized file claims no memory.
    size = file.seek(limits.MAX_FILE_MB * 2**20 + 1)
    limits.check(size / 2**20, limits.MAX_FILE_MB, "MB in a file, once unpacked")
    file.seek(0)
    content = file.read()
    return content, _format(content)


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Turn a decoder's failure into an InputError. On damaged bytes, decoders raise almost anything."""
    try:
        yield
    except InputError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # a panic in a Rust decoder is no Exception
        raise InputError(
            f"The file cannot be read as {what}: it is damaged, protected or of another kind. Save it again."
        ) from error
