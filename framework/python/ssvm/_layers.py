"""What the losses for PyTorch and for JAX share. It uses only operations that the arrays of both have."""

from collections.abc import Callable
from typing import Any

from ._batch import Tables, axes_of

REDUCTIONS = "none", "sum", "mean", "token_mean"


def converted(tables: Tables, convert: Callable[[Any], Any]) -> Tables:
    """Each table becomes None, an array of the framework, or a list with one for each example."""
    is_batch = axes_of(tables[0]) == 3

    def each(table: Any, shared_axes: int) -> Any:
        if is_batch and isinstance(table, list | tuple) and axes_of(table) > shared_axes:
            return [convert(own) for own in table]
        return None if table is None else convert(table)

    return each(tables[0], 2), each(tables[1], 2), each(tables[2], 1), each(tables[3], 1)


def arrays_in(tables: Tables) -> list[Any]:
    listed = (table if isinstance(table, list) else [table] for table in tables if table is not None)
    return [array for arrays in listed for array in arrays]


def pulled_back(upstream: Any, gradients: Any, axes: int) -> Any:
    """The chain rule, for a table of so many axes. `upstream` and `gradients` have an entry for each example."""
    if gradients is None:
        return None
    if isinstance(gradients, list):
        return [upstream[e] * own for e, own in enumerate(gradients)]
    weighted = upstream.reshape((len(upstream),) + (1,) * (gradients.ndim - 1)) * gradients
    return weighted.sum(0) if gradients.ndim > axes else weighted


def reduced(values: Any, known_positions: Any, reduction: str, is_one: bool) -> Any:
    if reduction == "none":
        return values[0] if is_one else values
    if reduction == "sum":
        return values.sum()
    if reduction == "mean":
        return values.sum() / max(len(values), 1)
    if reduction == "token_mean":
        return values.sum() / known_positions.sum().clip(1)
    raise ValueError(f"reduction is {reduction!r}, but must be one of {', '.join(REDUCTIONS)}")
