"""The account of one reading: what was guessed, and what was left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

from gridscan_core.errors import AmbiguityError, InputError


@dataclass(frozen=True)
class Setting:
    """The value that an option took, and the values it could take where they can be listed."""

    value: Any
    choices: tuple[Any, ...] = ()


@dataclass
class ReadingLog:
    """Filled in as a reader works, so that after a refusal it still shows which options apply."""

    notes: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)  # the notes that could change an answer
    settings: dict[str, Setting] = field(default_factory=dict)

    def note(self, sentence: str, *, matters: bool = False) -> None:
        """Record a step. One that `matters` could change the answer, so the verdict repeats it."""
        self.notes.append(sentence)
        if matters:
            self.caveats.append(sentence)

    def left_out(self, noun: str, items: Sequence[object], reason: str, *, matters: bool = False) -> None:
        if len(items):
            self.note(f"Left out {counted(len(items), noun)} ({listed(items)}): {reason}.", matters=matters)

    def ask(self, option: str, choices: Iterable[object], question: str) -> NoReturn:
        """Stop, because only the user can choose."""
        self.offer(option, None, choices)
        raise AmbiguityError(question, option, self.settings[option].choices)

    def offer(self, option: str, value: object, choices: Iterable[object] = ()) -> None:
        self.settings[option] = Setting(value, tuple(choices))

    def choose(self, option: str, given: Any, guess: Any, choices: Iterable[object]) -> Any:
        """The value `given` for an option, which must be among `choices`, or else the `guess`."""
        value, choices = guess if given is None else given, tuple(choices)
        self.offer(option, value, choices)
        if given is not None:
            require(option, [given], choices)
        return value

    def choose_columns(
        self, option: str, given: Sequence[str] | None, guess: Iterable[str], choices: Iterable[str]
    ) -> list[str]:
        """Like `choose`, for an option that takes several columns."""
        names = [given] if isinstance(given, str) else list(dict.fromkeys(guess if given is None else given))
        self.offer(option, tuple(names), choices)
        require(option, names, self.settings[option].choices)
        return names


def require(option: str, values: Iterable[object], choices: Sequence[object]) -> None:
    allowed = set(choices)
    for value in values:
        if value not in allowed:
            raise InputError(f"“{value}” is no choice for {option} here. Choose from: {listed(choices, 12)}.")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 or noun.endswith('s') else 's'}"


def listed(items: Sequence[object], most: int = 6) -> str:
    shown = ", ".join(str(item)[:60] for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
