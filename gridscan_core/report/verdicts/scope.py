"""What a verdict is about: the part of a file that was tested, and what was left out of it."""

from collections.abc import Sequence

from gridscan_core.data import Lattice
from gridscan_core.inputs.grouped import Grouped
from gridscan_core.inputs.rows import Sample
from gridscan_core.io.log import counted
from gridscan_core.places import Places
from gridscan_core.report.verdicts.words import listed, when

MOST_LISTED = 6  # names, which still fit on a line


def stream_scope(sample: Sample, *, in_order: bool = True) -> str:
    """Empty for an array, whose owner knows what is in it."""
    stream = sample.stream
    if stream.table is None and not stream.caveats:
        return ""
    total, used = len(stream.values), len(sample.rows)
    rows = counted(used, "row")
    why = "with a missing value" if in_order else "in neither group or with a missing value"
    gaps = f"Left out {counted(total - used, 'row')} {why}." * (used < total)
    first, last = (when(stream.index[row]) for row in sample.rows[[0, -1]])
    has_times = stream.index.dtype.kind == "M" or stream.index.name != "row"
    is_timed = in_order and not stream.ordering and has_times and first and last
    span = f" from {first} to {last}" if is_timed else ""
    tested = f"Tested: {_names([stream.columns[j] for j in sorted(sample.columns)])}, in {rows}{span}."
    if sample.sparse and not in_order:
        gaps += f" Left out for too many gaps: {_names(list(sample.sparse))}."
    return " ".join(filter(None, [tested, gaps.strip(), stream.ordering * in_order, *stream.caveats]))


def groups_scope(data: Grouped) -> str:
    sizes = [f"{size:,} in “{name}”" for name, size in zip(data.names, data.sizes, strict=True)]
    rows = counted(len(data.codes), "row") + f" ({', '.join(sizes)})" * (len(sizes) <= MOST_LISTED)
    tested = f"Tested: {_names(list(data.variables))}, in {rows}"
    paired = f", paired by {data.paired_by}" if data.paired_by else ""
    return " ".join([f"{tested}{paired}.", *data.notes, *data.stream.caveats])


def lattice_scope(lattice: Lattice, bands: Sequence[str], cells: int) -> str:
    """For the `bands` that were tested, in the `cells` that have a value in each."""
    if not lattice.caveats and lattice.y == Lattice.y and lattice.x == Lattice.x:
        return ""
    rows, columns = lattice.values.shape[:2]
    where = f"{rows:,} × {columns:,} cells" + f", of which {cells:,} have values" * (cells < rows * columns)
    names = [name for name in lattice.bands if name in bands]
    tested = f"Tested: {where}." if names == ["value"] else f"Tested: {_names(names)}, in {where}."
    return " ".join([tested, *lattice.caveats])


def map_scope(places: Places) -> str:
    outcome, against = places.columns["outcome"], places.columns.get("population")
    what = f"{outcome} against {against}" if against else outcome
    periods = places.periods
    span = "" if periods is None else f", from {when(periods[0])} to {when(periods[-1])}"
    return " ".join([f"Tested: {what}, at {counted(len(places), 'place')}{span}.", *places.caveats])


def _names(names: list[str]) -> str:
    if all(map(str.isdigit, names)):  # as pandas numbers the columns that have no name
        return counted(len(names), "variable")
    if len(names) > MOST_LISTED:
        names = [*names[: MOST_LISTED - 1], f"{len(names) - MOST_LISTED + 1:,} more"]
    return listed(names)
