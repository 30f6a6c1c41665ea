"""The command line of `gridscan analyze`. The readers' flags come from the readers' own signatures."""

import argparse
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridscan_core.checks import number
from gridscan_core.command.analyses import ANALYSES, Request
from gridscan_core.engine.calibrate import check_resamples
from gridscan_core.engine.seeds import Seed
from gridscan_core.errors import InputError
from gridscan_core.examples.catalogue import READERS

OVERVIEW = """usage: gridscan [STREAMLIT FLAGS]
       gridscan analyze FILE... --out DIR [OPTIONS]

Find an odd patch in a grid, a cluster on a map, a change in a series, or a difference between groups.

  gridscan            Serve the dashboard to this computer. It takes any flag of `streamlit run`,
                      such as --server.port 8600.
  gridscan analyze    Analyse files with no browser: print each verdict, and write its report and
                      its findings. See `gridscan analyze --help`."""
DESCRIPTION = (
    "Analyse each file as the dashboard would. Print its verdict, write its report and its findings to DIR, "
    "and list them all in DIR/summary.csv. The exit status is 1 if any file could not be analysed."
)
READING = (
    "Each is worked out from the file unless you give it, and is the option of that name of read_stream, "
    "read_lattice or read_map. Repeat a flag to name several columns."
)
NOUNS = {"stream": "series", "lattice": "grids", "map": "maps"}
OTHER_NAMES = {"stream": "series", "lattice": "grid"}  # as in the pages' addresses


@dataclass(frozen=True)
class Job:
    paths: Sequence[Path]
    out: Path
    as_json: bool
    request: Request


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def parse(words: Sequence[str]) -> Job:
    """Exits with status 2, and a line that says why, if the words make no job."""
    parser = _parser()
    given = vars(parser.parse_intermixed_args(words))
    reading = {name: given[name] for name in _reader_options() if given[name] is not None}
    reading |= {"where": dict(reading["where"])} if "where" in reading else {}
    analysis = given["as"] or ("groups" if given["by"] else None)
    if (analysis == "groups") != bool(given["by"]) or (given["paired_by"] and not given["by"]):
        parser.error("a comparison of groups needs --by COLUMN, and no other analysis takes it")
    try:
        check_resamples(given["n_resamples"], number("--alpha", given["alpha"], 0, 1))
        Seed.of(given["rng"])
    except InputError as error:
        parser.error(str(error))
    testing = {name: given[name] for name in ("alpha", "dependence", "n_resamples", "rng")}
    testing |= {name: given[name] for name in ("by", "paired_by") if given[name]}
    return Job(given["files"], given["out"], given["json"], Request(analysis, reading, testing))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "gridscan analyze", "%(prog)s FILE... --out DIR [OPTIONS]", DESCRIPTION, allow_abbrev=False
    )
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="a file, or a folder of them")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder to write to; made if need be")
    add("--json", action="store_true", help="print the verdicts and findings as JSON, in place of text")
    add = parser.add_argument_group("the analysis").add_argument
    about = "which one, if not the one that suits the file; 'each' takes every series on its own"
    add("--as", choices=list(ANALYSES), type=lambda name: OTHER_NAMES.get(name, name), help=about)
    add("--by", metavar="COLUMN", help="compare the groups in this column")
    add("--paired-by", metavar="COLUMN", help="the subject that rows of different groups share")
    add("--alpha", type=float, default=0.05, help="the false-alarm rate, for each file (default 0.05)")
    add("--dependence", choices=["auto", "none"], default="auto", help="'none' takes rows as independent")
    add("--resamples", dest="n_resamples", type=int, default=999, metavar="N", help="default 999")
    add("--seed", dest="rng", type=int, default=0, metavar="N", help="default 0")
    group = parser.add_argument_group("how the files are read", READING)
    for name, (annotation, kinds) in _reader_options().items():
        _add_reader_flag(group, name, annotation, f"for {', '.join(NOUNS[kind] for kind in kinds)}")
    return parser


def _reader_options() -> dict[str, tuple[str, list[str]]]:
    """For each option, its type as the signature writes it, and the kinds of data that have it."""
    options: dict[str, tuple[str, list[str]]] = {}
    for kind in NOUNS:
        for name, parameter in inspect.signature(READERS[kind]).parameters.items():
            if name not in ("source", "log"):
                options.setdefault(name, (str(parameter.annotation), []))[1].append(kind)
    options["adjust_for"][1].insert(0, "stream")  # where the analysis takes it, and not the reader
    return options


def _add_reader_flag(group: Any, name: str, annotation: str, about: str) -> None:
    settings: dict[str, Any]
    if name == "where":
        settings = {"action": "append", "type": _condition, "metavar": "COLUMN=VALUE"}
    elif "Sequence" in annotation:
        settings = {"action": "append", "metavar": "COLUMN"}
    elif annotation.startswith("bool"):
        settings = {"action": argparse.BooleanOptionalAction}
    else:
        kind = {"int": int, "float": float}.get(annotation.partition(" ")[0], str)
        settings = {"type": kind, "metavar": "TEXT" if kind is str else "N"}
    group.add_argument(flag(name), help=about, **settings)
    if "Literal[False]" in annotation:
        group.add_argument(flag(f"no_{name}"), dest=name, action="store_const", const=False, help="use none")


def _condition(word: str) -> tuple[str, str]:
    column, equals, value = word.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write it as COLUMN=VALUE")
    return column, value
