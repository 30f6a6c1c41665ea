"""An analysis written down as calls, so that the same description is run, cached and printed as code."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

WIDTH = 100


@dataclass(frozen=True, eq=False)
class Step:
    """`name = function(*arguments, **options)`. Each argument is a literal, a Step or a Part of one."""

    name: str
    function: Callable[..., Any]  # one that `gridscan_core` exports, if the step is to be printed
    arguments: tuple[Any, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    digest: str = ""  # of the user's file, if this step reads one

    def __getitem__(self, attribute: str) -> "Part":
        return Part(self, attribute)

    def __repr__(self) -> str:
        return self.name

    @property
    def inputs(self) -> list["Step"]:
        steps = (each.step if isinstance(each, Part) else each for each in self.arguments)
        return [step for step in steps if isinstance(step, Step)]

    @cached_property
    def key(self) -> str:
        """The same for two steps just when they give the same result."""
        return "\n".join([*(step.key for step in self.inputs), self.code(), self.digest])

    @property
    def is_private(self) -> bool:
        return bool(self.digest) or any(step.is_private for step in self.inputs)

    def lineage(self) -> Iterator["Step"]:
        """The steps that lead up to this one, and then itself."""
        for step in self.inputs:
            yield from step.lineage()
        yield self

    def code(self) -> str:
        # `repr` keeps users' text inside its quotes.
        parts = [*map(repr, self.arguments), *(f"{name}={value!r}" for name, value in self.options.items())]
        start = f"{self.name} = gs.{self.function.__name__}("
        one_line = f"{start}{', '.join(parts)})"
        return (
            one_line
            if len(one_line) <= WIDTH
            else "\n".join([start, *(f"    {part}," for part in parts), ")"])
        )


@dataclass(frozen=True, eq=False)
class Part:
    """An attribute of what a step gives."""

    step: Step
    attribute: str

    def __repr__(self) -> str:
        return f"{self.step.name}.{self.attribute}"


def snippet(last: Step, *printed: str) -> str:
    """A Python program that repeats `last` and prints its verdict, or the expressions in `printed`."""
    calls = dict.fromkeys(step.code() for step in last.lineage())
    prints = [f"print({each})" for each in printed or [f"gs.verdict({last.name})"]]
    return "\n".join(["import gridscan_core as gs", "", *calls, *prints, ""])
