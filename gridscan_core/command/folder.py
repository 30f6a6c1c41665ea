"""The files that go in, and names for what comes out that harm none of them."""

from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

LONGEST_STEM = 200  # bytes, which leaves room for an ending in a file name of 255


def expanded(paths: Iterable[Path]) -> list[Path]:
    """With each folder's own visible files in its place. One that has none stays, to be refused by name."""
    files = []
    for path in paths:
        inside = sorted(path.glob("*")) if path.is_dir() else []
        files += [each for each in inside if each.is_file() and not each.name.startswith(".")] or [path]
    return files


class OutputFolder:
    """Hands out paths that are neither an input nor handed out before."""

    def __init__(self, folder: Path, inputs: Sequence[Path]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._taken = folder, set[str]()
        self._inputs = {identity for path in inputs if (identity := _identity(path))}

    def claim(self, stem: str, *endings: str) -> list[Path]:
        """A path for each ending. The stem gets a number, if it must."""
        stem = stem.encode(errors="replace")[:LONGEST_STEM].decode(errors="ignore")
        numbers = (f"-{number}" * (number > 1) for number in count(1))
        choices = ([self._folder / f"{stem}{number}{ending}" for ending in endings] for number in numbers)
        paths = next(paths for paths in choices if all(map(self._is_free, paths)))
        self._taken |= {path.name.casefold() for path in paths}  # many disks ignore case
        return paths

    def _is_free(self, path: Path) -> bool:
        return path.name.casefold() not in self._taken and _identity(path) not in self._inputs


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file, links included. None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
