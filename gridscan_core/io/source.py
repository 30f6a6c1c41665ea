"""A file's bytes, and its format as the bytes tell it: names and extensions are often wrong or absent."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from gridscan_core.errors import InputError
from gridscan_core.io import limits

Source = str | os.PathLike[str] | IO[bytes]

_SIGNATURES = {
    "excel": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "npy": rb"\x93NUMPY",
    "image": rb"\x89PNG|\xff\xd8\xff",
    "tiff": rb"II[*+]\x00|MM\x00[*+]",
    "esri": rb"(?i)(\xef\xbb\xbf)?\s*n(cols|rows)\s+\d+\s+n(cols|rows)\s",
    "other": rb"%PDF|GIF8|RIFF|\x1f\x8b|\x89HDF|CDF[\x01\x02]|\x80[\x02-\x05]"
    rb"|\s*(<(\?xml|!DOCTYPE|html|table)|[\[{]\s*[\"\[{])",
}


def load(source: Source) -> tuple[bytes, str]:
    """The bytes of `source` and their format: "text", or a key of `_SIGNATURES`."""
    most = limits.MAX_FILE_MB * 2**20 + 1
    try:
        if isinstance(source, str | os.PathLike):
            with open(source, "rb") as file:
                content = file.read(min(os.fstat(file.fileno()).st_size or most, most))
        else:
            if source.seekable():
                source.seek(0)
            content = source.read(most)
    except OSError as error:
        raise InputError(f"The file cannot be opened ({error.strerror}). Check its path.") from error
    content = content.encode() if isinstance(content, str) else content
    limits.check(len(content) / 2**20, limits.MAX_FILE_MB, "MB in a file")
    if not content or content.isspace():
        raise InputError("The file is empty. Save or export it again.")
    kind = next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, content[:200])), "text")
    if kind == "other":
        raise InputError("This kind of file cannot be read. Save it as CSV, Excel, PNG or TIFF.")
    return content, kind


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Turn a decoder's failure into an InputError. On damaged bytes, decoders raise almost anything."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust decoder is no Exception
        raise InputError(
            f"The file cannot be read as {what}: it is damaged, protected or of another kind. Save it again."
        ) from error
