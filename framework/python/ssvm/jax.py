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

__all__ = ["decode", "hinge", "log_loss", "marginals"]


def _shapes_of_losses(tables: Tables, precision: Any) -> _scores.Losses:
    is_one = axes_of(tables[0]) != 3
    examples = 1 if is_one else len(tables[0])

    def of_gradients(table: Any, shared_axes: int) -> Any:
        first = (examples,) if is_one or axes_of(table) == shared_axes else ()
        return jax.tree.map(lambda array: jax.ShapeDtypeStruct(first + array.shape, precision), table)

    each = jax.ShapeDtypeStruct((examples,), precision)
    unary, pairs, start, end = map(of_gradients, tables, (2, 2, 1, 1))
    return _scores.Losses(each, each, (unary, pairs, start, end))


def _bound(function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]) -> tuple[Any, list[Any]]:
    """Any argument may be traced. Returns the arrays among them, after a function of the tables and of those arrays."""
    leaves, layout = jax.tree.flatten((arguments, options))
    arrays = {place: leaf for place, leaf in enumerate(leaves) if isinstance(leaf, jax.Array | np.ndarray)}
    places = list(arrays)
    constants = [None if place in arrays else leaf for place, leaf in enumerate(leaves)]

    def call(tables: Tables, host_arrays: list[Any]) -> Any:
        by_place = dict(zip(places, host_arrays, strict=True))
        host_arguments, host_options = layout.unflatten(by_place.get(*item) for item in enumerate(constants))
        return function(tables, *host_arguments, **host_options)

    return call, list(arrays.values())


def _on_host(call: Callable[..., Any], shapes: Any, tables: Tables, arrays: list[Any]) -> Any:
    def with_numpy(*given: Any) -> Any:
        found = call(*jax.tree.map(np.asarray, given))
        return jax.tree.map(lambda array, wanted: array.astype(wanted.dtype), found, shapes)

    if any(isinstance(array, jax.core.Tracer) for array in jax.tree.leaves((tables, arrays))):
        return jax.pure_callback(with_numpy, shapes, tables, arrays, vmap_method="sequential")
    return jax.tree.map(jnp.asarray, with_numpy(tables, arrays))  # so that an error keeps its type


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _values(call: Callable[..., _scores.Losses], tables: Tables, arrays: list[Any]) -> Any:
    return _forward(call, tables, arrays)[0]


def _forward(call: Callable[..., _scores.Losses], tables: Tables, arrays: list[Any]) -> Any:
    precision = jnp.promote_types(arrays_in(tables)[0].dtype, jnp.float32)
    losses = _on_host(call, _shapes_of_losses(tables, precision), tables, arrays)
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
    call, arrays = _bound(search, (truth,), options)
    values, known_positions = _values(call, tables, arrays)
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


def _without_gradient(function: Callable[..., Any], shape: Any, unary: Any, pairs: Any, options: dict[str, Any]) -> Any:
    call, arrays = _bound(lambda tables, **rest: function(*tables[:2], **rest), (), options)
    tables = converted((unary, pairs, None, None), _floating)
    return _on_host(call, shape, *jax.lax.stop_gradient((tables, arrays)))


def marginals(unary: Any, pairs: Any = None, **options: Any) -> Any:
    """`ssvm.marginals` as an array like `unary`. It has no gradient."""
    scores = _floating(unary)
    return _without_gradient(
        _scores.marginals, jax.ShapeDtypeStruct(scores.shape, scores.dtype), scores, pairs, options
    )


def decode(unary: Any, pairs: Any = None, **options: Any) -> Any:
    """The best states of `ssvm.decode`, as an array of JAX."""
    scores = _floating(unary)
    shape = jax.ShapeDtypeStruct(scores.shape[:-1], jnp.int32)
    return _without_gradient(partial(_scores.decode, k=None), shape, scores, pairs, options)
