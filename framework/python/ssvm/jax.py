"""The structured losses for JAX. Under `jit` they call back to the host."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from . import _scores
from ._batch import Tables, axes_of
from ._layers import arrays_in, converted, pulled_back, reduced

__all__ = ["hinge", "log_loss"]


def _shapes_of_losses(tables: Tables, precision: Any) -> _scores.Losses:
    is_one = axes_of(tables[0]) != 3
    examples = 1 if is_one else len(tables[0])

    def of_gradients(table: Any, shared_axes: int) -> Any:
        first = (examples,) if is_one or axes_of(table) == shared_axes else ()
        return jax.tree.map(lambda array: jax.ShapeDtypeStruct(first + array.shape, precision), table)

    each = jax.ShapeDtypeStruct((examples,), precision)
    unary, pairs, start, end = map(of_gradients, tables, (2, 2, 1, 1))
    return _scores.Losses(each, each, (unary, pairs, start, end))


def _on_host(search: Callable[..., _scores.Losses], tables: Tables, given: tuple[Any, ...]) -> Any:
    """`given` is what the search takes after the tables, with its arrays apart from the rest."""
    precision = jnp.promote_types(arrays_in(tables)[0].dtype, jnp.float32)

    def losses_of(*arrays: Any) -> Any:
        return jax.tree.map(lambda found: found.astype(precision), search(*jax.tree.map(np.asarray, arrays)))

    if any(isinstance(array, jax.core.Tracer) for array in jax.tree.leaves((tables, given))):
        shapes = _shapes_of_losses(tables, precision)
        return jax.pure_callback(losses_of, shapes, tables, given, vmap_method="sequential")
    return jax.tree.map(jnp.asarray, losses_of(tables, given))  # so that an error keeps its type


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _values(search: Callable[..., _scores.Losses], tables: Tables, given: tuple[Any, ...]) -> Any:
    return _forward(search, tables, given)[0]


def _forward(search: Callable[..., _scores.Losses], tables: Tables, given: tuple[Any, ...]) -> Any:
    losses = _on_host(search, tables, given)
    return (losses.values, losses.known_positions), (tables, losses.gradients)


def _backward(_: Any, kept: tuple[Tables, Tables], upstream: tuple[Any, Any]) -> Any:
    tables, gradients = kept
    found = tuple(pulled_back(upstream[0], own, axes_of(table)) for own, table in zip(gradients, tables, strict=True))
    return jax.tree.map(lambda gradient, table: gradient.astype(table.dtype), found, tables), None


_values.defvjp(_forward, _backward)


def _floating(values: Any) -> Any:
    array = jnp.asarray(values)
    return array if jnp.issubdtype(array.dtype, jnp.inexact) else array.astype(float)


def _loss(
    search: Callable[..., _scores.Losses], scores: Tables, truth: Any, reduction: str, options: dict[str, Any]
) -> Any:
    tables = converted(scores, _floating)
    # Any of the other arguments may be traced too, and must then pass through the callback.
    leaves, layout = jax.tree.flatten((truth, options))
    places = [place for place, leaf in enumerate(leaves) if isinstance(leaf, jax.Array)]
    constants = [None if isinstance(leaf, jax.Array) else leaf for leaf in leaves]

    def search_with(host_tables: Tables, arrays: tuple[Any, ...]) -> _scores.Losses:
        by_place = dict(zip(places, arrays, strict=True))
        host_truth, host_options = layout.unflatten(by_place.get(*item) for item in enumerate(constants))
        return search(host_tables, host_truth, **host_options)

    values, known_positions = _values(search_with, tables, tuple(leaves[place] for place in places))
    result = reduced(values, known_positions, reduction, axes_of(tables[0]) == 2)
    return result.astype(arrays_in(tables)[0].dtype)


def hinge(
    unary: Any, pairs: Any, truth: Any, *, start: Any = None, end: Any = None, reduction: str = "none", **options: Any
) -> Any:
    """`ssvm.hinge` on JAX's arrays. It returns only the loss, which `jax.grad` can differentiate by all the scores.

    `reduction` is "none" for a loss for each example, "sum", "mean", or "token_mean" for the mean over known positions.
    """
    return _loss(_scores.hinges, (unary, pairs, start, end), truth, reduction, options)


def log_loss(
    unary: Any, pairs: Any, truth: Any, *, start: Any = None, end: Any = None, reduction: str = "none", **options: Any
) -> Any:
    """`ssvm.log_loss` on JAX's arrays, as `hinge` is `ssvm.hinge`."""
    return _loss(_scores.log_losses, (unary, pairs, start, end), truth, reduction, options)
