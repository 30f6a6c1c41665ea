"""Working through the files: a verdict and a report for each, and a summary of all."""

import io
import json
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from gridscan_core.command.analyses import Request, analyze_file
from gridscan_core.command.arguments import Job, flag
from gridscan_core.command.folder import OutputFolder, expanded
from gridscan_core.engine.progress import Progress
from gridscan_core.errors import AmbiguityError, InputError
from gridscan_core.report.exports.report import html_report
from gridscan_core.report.exports.tables import to_csv

SUMMARY = ["file", "analysis", "status", "pvalue", "verdict", "details", "report", "findings_file"]
DONE, SOME_FAILED, CANNOT_WRITE, INTERRUPTED = 0, 1, 2, 130  # exit statuses
CLEAR_LINE = "\r\x1b[K"


def analyze(job: Job) -> int:
    """Returns the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the letters of a column's name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        rows = _work_through(job)
    except OSError as error:
        _tell(f"gridscan: cannot use {error.filename or job.out} ({error.strerror}).")
        return CANNOT_WRITE
    except KeyboardInterrupt:
        _tell("gridscan: stopped. The summary lists the files that were done.")
        return INTERRUPTED
    if job.as_json:
        print(json.dumps(rows, indent=2))
    return SOME_FAILED if any(row["status"] == "error" for row in rows) else DONE


def _work_through(job: Job) -> list[dict[str, Any]]:
    paths = expanded(job.paths)
    folder = OutputFolder(job.out, paths)
    (summary,) = folder.claim("summary", ".csv")
    rows: list[dict[str, Any]] = []
    try:
        for number, path in enumerate(paths, 1):
            rows.append(
                row := _attempt(path, job.request, folder, _counter(f"[{number}/{len(paths)}] {path}"))
            )
            if row["status"] == "error":
                _tell(f"{path}: error: {row['verdict']}")
            elif not job.as_json:
                print(
                    _printable(f"{path}: {row['verdict']}"),
                    _printable(row["details"]),
                    sep="\n  ",
                    flush=True,
                )
    finally:
        summary.write_bytes(to_csv(pd.DataFrame(rows, columns=SUMMARY)))
    failed = sum(row["status"] == "error" for row in rows)
    _tell(f"Analysed {len(rows) - failed:,} of {len(rows):,}. The summary is {summary}.")
    return rows


def _attempt(path: Path, request: Request, folder: OutputFolder, progress: Progress) -> dict[str, Any]:
    """A file's row of the summary. Whatever goes wrong with it, the other files still get their turn."""
    row = dict.fromkeys(SUMMARY) | {"file": str(path)}
    try:
        return row | _reported(path, request, folder, progress)
    except Exception as error:
        return row | {"status": "error", "verdict": _explained(error)}
    finally:
        print(CLEAR_LINE * sys.stderr.isatty(), end="", file=sys.stderr, flush=True)


def _reported(path: Path, request: Request, folder: OutputFolder, progress: Progress) -> dict[str, Any]:
    if path.is_dir():
        raise InputError("The folder holds no files.")
    outcome = analyze_file(path, request, progress)
    verdict, table = outcome.contents.verdict, outcome.contents.findings
    assert table is not None
    report, findings = folder.claim(path.stem, ".html", "-findings.csv")
    report.write_text(html_report(outcome.contents, path.name, settings=outcome.settings), "utf-8", "replace")
    findings.write_bytes(to_csv(table))
    unused = f" Not for this kind of data, so not used: {', '.join(map(flag, outcome.unused))}."
    return {
        "analysis": outcome.analysis,
        "status": verdict.status,
        "pvalue": outcome.pvalue,
        "verdict": verdict.headline,
        "details": str(verdict).removeprefix(verdict.headline).strip() + unused * bool(outcome.unused),
        "report": report.name,
        "findings_file": findings.name,
        "findings": json.loads(table.to_json(orient="records", date_format="iso", double_precision=15)),
    }


def _explained(error: Exception) -> str:
    if isinstance(error, AmbiguityError):
        answers = [_answer(error.option, choice) for choice in error.choices[:6]]
        return f"{error} Add one of: {'; '.join(answers)}."
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        return f"Cannot write {error.filename} ({error.strerror})."
    return f"gridscan itself failed on this file ({type(error).__name__}: {error})."


def _answer(option: str, choice: Any) -> str:
    """The flags that give an option this value."""
    if isinstance(choice, bool):
        return flag(option if choice else f"no_{option}")
    if option == "where" and choice:
        return " ".join(f'--where "{column}={value}"' for column, value in dict(choice).items())
    return f'{flag(option)} "{choice}"'


def _counter(label: str) -> Progress:
    """On a terminal, a line that counts up. In a log, one line for the file."""
    if not sys.stderr.isatty():
        _tell(label)
        return None

    def show(share: float) -> None:
        print(f"{CLEAR_LINE}{_printable(label)[:70]} {share:.0%}", end="", file=sys.stderr, flush=True)

    show(0)
    return show


def _tell(message: str) -> None:
    print(_printable(message), file=sys.stderr, flush=True)


def _printable(text: str) -> str:
    """Names from a file must not move the cursor or start a line."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
