"""The GPU's workloads, in groups."""

from workloads import (
    composed,
    extras,
    formulas,
    indexing,
    layouts,
    line_sweeps,
    more_layouts,
    more_rows,
    order,
    other_shapes,
    pairs,
    ragged,
    rows,
    widths,
)
from workloads.definition import Workload

GROUPS = [module.group for module in (indexing, extras, other_shapes, layouts, more_layouts, rows, more_rows,
                                       composed, formulas, pairs, widths, ragged, order)]
SWEEPS = [line_sweeps.by_segment, line_sweeps.by_length]


def choose(names: list[str]) -> list[Workload]:
    """The named workloads and groups, in the order of their definition; all but sweeps if none is named."""
    groups = GROUPS + SWEEPS if names else GROUPS
    every = [workload for group in groups for workload in group.workloads]
    if unknown := set(names) - {each.name for each in every} - {group.name for group in groups}:
        raise ValueError(f"no group or workload is called {', '.join(map(repr, sorted(unknown)))}")
    return [each for each in every if not names or each.name in names or each.group.name in names]
