"""A visitor's file and its reading. Both live in that visitor's session, and nowhere else."""

import hashlib
import io
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

from gridscan_core.errors import AmbiguityError, InputError
from gridscan_core.io import ReadingLog, TableOptions, kinds_of

Reader = Callable[..., Any]

# A correction voids those that were made on the strength of the old value.
_STAGES = (
    ("sheet", "encoding"),
    ("separator",),
    ("header_row",),
    ("layout", "time", "transposed"),
    ("x", "y", "groups", "series", "per"),
    ("columns", "where", "combine", "cell_size", "row_labels", "sort", "adjust_for"),
)
# A map's cases are set against one column at most, and measured values take the place of them all.
_AGAINST = ("population", "trials", "controls", "values")
_RIVALS = dict.fromkeys(_AGAINST, _AGAINST) | {
    "values": (*_AGAINST, "cases"),
    "cases": ("values", "case_label"),
}


@dataclass(frozen=True)
class Question:
    text: str
    option: str
    choices: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Reading:
    """The outcome of reading a file with some options: `data`, a `question`, or else a `refusal`."""

    digest: str
    log: ReadingLog
    data: Any = None
    question: Question | None = None
    refusal: str = ""


@dataclass(eq=False)
class HeldFile:
    name: str
    content: bytes = field(repr=False)
    options: dict[str, Any] = field(default_factory=dict)
    is_sent: bool = False  # to its page from another, so the visitor has yet to see what became of it
    is_kept: bool = False  # by the visitor, on a page that it does not seem to suit
    _reading: Reading | None = None
    _kinds: dict[TableOptions, tuple[str, ...]] = field(default_factory=dict)

    @property
    def written(self) -> dict[str, Any]:
        """The options that say how the file is written, which every reader takes."""
        return {f.name: self.options[f.name] for f in fields(TableOptions) if f.name in self.options}

    def kinds(self) -> tuple[str, ...]:
        if (options := TableOptions(**self.written)) not in self._kinds:
            self._kinds[options] = kinds_of(io.BytesIO(self.content), options)
        return self._kinds[options]

    def keep_here(self) -> None:
        self.is_kept = True

    def correct(self, option: str, value: object) -> None:
        """Set an option, or with None leave it to be guessed."""
        stage = next((i for i, names in enumerate(_STAGES) if option in names), len(_STAGES))
        voided = {option}.union(*_STAGES[stage + 1 :], _RIVALS.get(option, ()))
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
            except AmbiguityError as error:
                question = Question(str(error), error.option, error.choices)
                self._reading = Reading(digest.hexdigest(), log, question=question)
            except InputError as error:  # only its message is kept: a traceback would hold the whole table
                self._reading = Reading(digest.hexdigest(), log, refusal=str(error))
        return self._reading
