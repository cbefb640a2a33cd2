"""The GPU's workloads, in groups."""

from workloads import extras, indexing, layouts, order, other_shapes, ragged, rows, widths
from workloads.definition import Workload

GROUPS = [module.group for module in (indexing, extras, other_shapes, layouts, rows, widths, ragged, order)]


def choose(names: list[str]) -> list[Workload]:
    """The named workloads and groups, in the order of their definition; all of them if none is named."""
    every = [workload for group in GROUPS for workload in group.workloads]
    if unknown := set(names) - {each.name for each in every} - {group.name for group in GROUPS}:
        raise ValueError(f"no group or workload is called {', '.join(map(repr, sorted(unknown)))}")
    return [each for each in every if not names or each.name in names or each.group.name in names]
