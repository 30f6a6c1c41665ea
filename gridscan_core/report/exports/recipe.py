"""An analysis written down as calls, so that the same description is run, cached and printed as code."""

import hashlib
import math
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

WIDTH = 100
IMPORT = "import gridscan_core as gs"


@dataclass(frozen=True, eq=False)
class Step:
    """`name = function(*arguments, **options)`.

    An argument is a literal, a Step or a Part of one. An option is a literal.
    """

    name: str
    function: Callable[..., Any]  # one that `gridscan_core` exports, if the step is to be printed
    arguments: tuple[Any, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    digest: str = ""  # of the user's file, if this step reads one

    __iter__ = None  # or Python would loop over `__getitem__` for ever

    def __post_init__(self) -> None:
        # The caller may go on changing its dict, and the key must stay true.
        object.__setattr__(self, "options", dict(self.options))

    def __getitem__(self, attribute: str) -> Part:
        return Part(self, attribute)

    def __repr__(self) -> str:
        return self.name

    @property
    def inputs(self) -> list[Step]:
        steps = (
            each.step if isinstance(each, Part) else each
            for each in (*self.arguments, *self.options.values())
        )
        return [step for step in steps if isinstance(step, Step)]

    @cached_property
    def key(self) -> str:
        """The same for two steps just when they make the same call on the same data, whatever their names."""
        keys = {step.key: step.key for step in self.inputs}
        function = self.function.__module__, self.function.__qualname__
        return hashlib.sha256(
            repr((function, self._arguments(keys), sorted(self._options(keys)), self.digest)).encode()
        ).hexdigest()

    @property
    def is_private(self) -> bool:
        return bool(self.digest) or any(step.is_private for step in self.inputs)

    def lineage(self) -> Iterator[Step]:
        """The steps that lead up to this one, and then itself. One that is used twice comes twice."""
        for step in self.inputs:
            yield from step.lineage()
        yield self

    def code(self, names: Mapping[str, str]) -> str:
        """`names` holds the variable for each step's key."""
        parts = [*self._arguments(names), *self._options(names)]
        start = f"{names[self.key]} = gs.{self.function.__name__}("
        one_line = f"{start}{', '.join(parts)})"
        if len(one_line) <= WIDTH:
            return one_line
        return "\n".join([start, *(f"    {part}," for part in parts), ")"])

    def _arguments(self, names: Mapping[str, str]) -> list[str]:
        return [_written(argument, names) for argument in self.arguments]

    def _options(self, names: Mapping[str, str]) -> list[str]:
        return [f"{name}={_written(value, names)}" for name, value in self.options.items()]


def _written(argument: Any, names: Mapping[str, str]) -> str:
    if isinstance(argument, Part):
        return f"{names[argument.step.key]}.{argument.attribute}"
    return names[argument.key] if isinstance(argument, Step) else literal(argument)


@dataclass(frozen=True, eq=False)
class Part:
    """An attribute of what a step gives."""

    step: Step
    attribute: str

    def __repr__(self) -> str:
        return f"{self.step.name}.{self.attribute}"


def literal(value: Any) -> str:
    """Code that gives all of `value` and needs no import. Users' text stays inside its quotes.

    `repr` alone would do neither: it cuts arrays short, and writes `np.float64(1.0)` and `inf`.
    """
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, str | int | float | None):
        return repr(value)
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(name)}: {literal(part)}" for name, part in value.items()) + "}"
    raise TypeError(
        f"A step cannot write down a {type(value).__name__}. Pass the step that makes it as an argument."
    )


def snippet(last: Step, *printed: str, beside: Sequence[Step] = (), what_if: str = "") -> str:
    """A Python program that repeats `last` and prints its verdict, or the expressions in `printed`.

    These may name the steps `beside` it too.
    """
    steps, uses, names = _distinct(last, *beside), Counter[str](), {}
    for step in steps:
        uses[step.name] += 1
        # A later step may still need the earlier one of the same name.
        is_taken = uses[step.name] > 1 and step is not last
        names[step.key] = f"{step.name}_{uses[step.name]}" if is_taken else step.name
    prints = [f"print({each})" for each in printed or [f"gs.verdict({last.name})"]]
    warning = [f"# {line}" for line in textwrap.wrap(what_if, WIDTH - 2)]
    return "\n".join([*warning, IMPORT, "", *(step.code(names) for step in steps), *prints, ""])


def script(last: Step, shown: Mapping[str, Any], what_if: str = "", *, has_findings: bool = True) -> str:
    """A program that prints what a page shows. `shown` is for `save_report`, and may hold further tests."""
    beside = [each for each in shown.values() if isinstance(each, Step)]
    level = f", {shown['alpha']}" if "alpha" in shown else ""
    printed = [f"gs.verdict({last.name}{level})"]
    printed += [f"gs.findings({last.name}).to_string(index=False)"] * has_findings
    printed += [f"'{step.name}: p =', {step.name}.pvalue" for step in beside]
    choices = [
        f", {name}={value.name if isinstance(value, Step) else literal(value)}"
        for name, value in shown.items()
        if value not in (None, [], ())
    ]
    report = f"gs.save_report({last.name}, 'report.html'{''.join(choices)})"
    return f"{snippet(last, *printed, beside=beside, what_if=what_if)}\n# For the report too:\n# {report}\n"


def importing_from(folder: str, program: str) -> str:
    """The same program, for a Python in which the package is not installed but lies in `folder`."""
    found = f"import sys\n\nsys.path.insert(0, {literal(folder)})  # where gridscan is on this computer\n"
    return program.replace(IMPORT, found + IMPORT, 1)


def settings(*last: Step) -> dict[str, Any]:
    """Every option on the way to the `last` steps, under the function that took it."""
    return {
        f"{step.function.__name__}: {'seed (rng)' if name == 'rng' else name}": value
        for step in _distinct(*last)
        for name, value in step.options.items()
    }


def _distinct(*last: Step) -> list[Step]:
    return list({step.key: step for each in last for step in each.lineage()}.values())
