"""Whether groups of rows differ: in which variables, and by how much."""

from gridscan_core.analyses.groups.compare import compare_groups
from gridscan_core.analyses.groups.result import Contrast, GroupPair, GroupsResult

__all__ = ["Contrast", "GroupPair", "GroupsResult", "compare_groups"]
