"""A visitor's file and its reading. Both live in that visitor's session, and nowhere else."""

import hashlib
import io
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gridscan_core.data import Lattice, Stream
from gridscan_core.errors import InputError
from gridscan_core.io import ReadingLog

Reader = Callable[..., Lattice | Stream]

# A correction voids those that were made on the strength of the old value.
_STAGES = (
    ("sheet", "encoding"),
    ("separator",),
    ("header_row",),
    ("layout", "time"),
    ("x", "y", "groups"),
    ("columns", "where", "combine", "cell_size", "row_labels", "sort"),
)


@dataclass(frozen=True, eq=False)
class Reading:
    """The outcome of reading a file with some options: `data`, or else a `refusal`."""

    digest: str
    log: ReadingLog
    data: Lattice | Stream | None = None
    refusal: str = ""


@dataclass(eq=False)
class HeldFile:
    name: str
    content: bytes = field(repr=False)
    options: dict[str, Any] = field(default_factory=dict)
    _reading: Reading | None = None

    def correct(self, option: str, value: object) -> None:
        """Set an option, or with None leave it to be guessed."""
        stage = next((i for i, names in enumerate(_STAGES) if option in names), len(_STAGES))
        voided = {option}.union(*_STAGES[stage + 1 :])
        self.options = {name: kept for name, kept in self.options.items() if name not in voided}
        if value is not None:
            self.options[option] = value
        self._reading = None

    def undo_corrections(self) -> None:
        self.options, self._reading = {}, None

    def read(self, reader: Reader) -> Reading:
        if self._reading is None:
            digest = hashlib.sha256(hashlib.sha256(self.content).digest())
            digest.update(repr(sorted(self.options.items())).encode())
            log = ReadingLog()
            try:
                data = reader(io.BytesIO(self.content), log=log, **self.options)
                self._reading = Reading(digest.hexdigest(), log, data)
            except InputError as error:  # only its message is kept: a traceback would hold the whole table
                self._reading = Reading(digest.hexdigest(), log, refusal=str(error))
        return self._reading
