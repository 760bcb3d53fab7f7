"""Losses, marginals and the best outputs, for scores that a network has made."""

from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._batch import Batch, Loss, Options, Tables, axes_of, name_of, scores_of
from ._warnings import warn


class Losses(NamedTuple):
    """All have the examples on their first axis, even the gradients by a table that those share."""

    values: NDArray[Any]
    known_positions: NDArray[Any]
    gradients: Tables


def costs_of(given: Any, loss: Loss | None) -> NDArray[Any] | None:
    if given is None:
        return None
    if loss not in (None, "hamming"):
        raise ValueError("give costs or a loss, not both")
    costs = scores_of(given, "costs").astype(np.float64)
    if costs.ndim != 2 or len(costs) != costs.shape[1]:
        raise ValueError(f"costs has the shape {costs.shape}, but must be states × states")
    if not (np.isfinite(costs) & (costs >= 0)).all() or costs.diagonal().any():
        raise ValueError("costs must be finite numbers from 0 up, and 0 for the true state")
    return costs[None]


def warn_if_inexact(shortfalls: NDArray[Any]) -> None:
    inexact = shortfalls.nonzero()[0]
    if len(inexact) > 0:
        warn(
            f"the search was not exact on {len(inexact)} of {len(shortfalls)} examples, first on example {inexact[0]}: "
            f"the true maximum may be higher by up to {shortfalls.max():.3g}",
            RuntimeWarning,
        )


def batch_with_truth(tables: Tables, truth: Any, options: Options) -> Batch:
    if truth is None:
        raise TypeError("a loss needs the truth")
    return Batch(tables, truth, **options)


def hinges(
    tables: Tables,
    truth: Any,
    rescaling: str = "margin",
    loss: Loss = "hamming",
    costs: Any = None,
    **options: Unpack[Options],
) -> Losses:
    if rescaling not in ("margin", "slack"):
        raise ValueError(f"rescaling is {rescaling!r}, but must be 'margin' or 'slack'")
    arguments = batch_with_truth(tables, truth, options).for_core(loss)
    found = _core.hinge(*arguments, name_of(loss), costs_of(costs, loss), rescaling == "slack")
    values, gradients, known_positions, shortfalls = found
    warn_if_inexact(shortfalls)
    return Losses(values, known_positions, gradients)


def log_losses(
    tables: Tables, truth: Any, loss: Loss | None = None, costs: Any = None, **options: Unpack[Options]
) -> Losses:
    arguments = batch_with_truth(tables, truth, options).for_core(loss)
    adds_loss = loss is not None or costs is not None
    found = _core.log_loss(*arguments, name_of(loss or "hamming"), costs_of(costs, loss), adds_loss)
    values, gradients, known_positions, _ = found
    return Losses(values, known_positions, gradients)


def for_numpy(losses: Losses, tables: Tables) -> tuple[Any, ...]:
    """The values and the gradients, in the form of the unary scores."""
    has_ends = tables[2] is not None or tables[3] is not None
    gradients = losses.gradients if has_ends else losses.gradients[:2]
    if axes_of(tables[0]) != 3:
        return float(losses.values[0]), *(None if each is None else each[0] for each in gradients)
    form = list if isinstance(tables[0], list | tuple) else np.asarray
    return losses.values, *(None if each is None else form(each) for each in gradients)


def hinge(
    unary: Any,
    pairs: Any,
    truth: Any,
    *,
    rescaling: str = "margin",
    loss: Loss = "hamming",
    costs: Any = None,
    start: Any = None,
    end: Any = None,
    **options: Unpack[Options],
) -> tuple[Any, ...]:
    """The largest violation of any output, and its subgradients.

    Parameters
    ----------
    unary : array of positions × states
        A batch is a list of those, or a padded array with the examples first. -inf forbids a state.
    pairs : array of states × states, one for each edge, or None
        pairs[a, b] scores b after a. In a batch each example has its own, unless one 2-D table serves all.
    truth : whole numbers
        The true state of each position.
    rescaling : {"margin", "slack"}
    loss : str or callable
        A loss plugin's name, or a function of the truth and an output.
    costs : array of states × states, optional
        costs[a, b] is the loss of b where a is true.
    start, end : arrays with a score for each state, optional
        For a chain's first and last position.
    structure : {"chain", "graph", "choice", "label-set", "dependency-tree", "projective-tree"}
    edges : pairs of positions, optional
        Of a graph, for each example or for all.
    lengths, mask : optional
        Positions beyond an example's length, or where its mask is false, are padding.
    ignore_index : int, default -100
        A true state that is not known. With no lengths and no mask, it is padding at the end of a chain or a tree.
    labels : list of str, optional
        The states' names. If they are chunk tags, only sequences that obey their scheme are outputs.
    scheme : {"auto", "iob1", "iob2", "iobes", None}
    oracle : str or callable
        An oracle plugin's name, or an argmax of your own.
    n_jobs : int, optional
        The number of threads. By default a large batch takes every core.

    Returns
    -------
    value, d_unary, d_pairs
        In a batch, for each example. If start or end is given, d_start and d_end follow.

    Examples
    --------
    >>> hinge([[2.0, 0.0], [0.5, 0.0]], None, [0, 0])[0]
    0.5
    """
    tables = unary, pairs, start, end
    return for_numpy(hinges(tables, truth, rescaling, loss, costs, **options), tables)


def log_loss(
    unary: Any,
    pairs: Any,
    truth: Any,
    *,
    loss: Loss | None = None,
    costs: Any = None,
    start: Any = None,
    end: Any = None,
    **options: Unpack[Options],
) -> tuple[Any, ...]:
    """−log p(truth), where p(y) ∝ exp(score(y)), and its gradients. The arguments and results are those of `hinge`.

    With `loss` or `costs` it is softmax-margin, which adds each output's loss to its score in the normaliser.

    Examples
    --------
    >>> round(log_loss([[0.0, 0.0]], None, [1])[0], 4)
    0.6931
    """
    tables = unary, pairs, start, end
    return for_numpy(log_losses(tables, truth, loss, costs, **options), tables)


def marginals(unary: Any, pairs: Any = None, *, start: Any = None, end: Any = None, **options: Unpack[Options]) -> Any:
    """The probability of each state at each position, and 0 at padding. The arguments are those of `hinge`.

    Examples
    --------
    >>> marginals([[0.0, 0.0]]).tolist()
    [[0.5, 0.5]]
    """
    batch = Batch((unary, pairs, start, end), **options)
    found = _core.marginals(*batch.for_core())
    return found[0] if batch.is_one else found


def decode(
    unary: Any,
    pairs: Any = None,
    *,
    k: int | None = None,
    start: Any = None,
    end: Any = None,
    **options: Unpack[Options],
) -> Any:
    """The states of the highest score, with `ignore_index` at padding. The arguments are those of `hinge`.

    With k, each example gets a list of up to k pairs of an output and its score, the best first.

    Examples
    --------
    >>> [(states.tolist(), score) for states, score in decode([[2.0, 0.0], [0.0, 1.0]], k=2)]
    [([0, 1], 3.0), ([0, 0], 2.0)]
    """
    if k is not None and not (isinstance(k, int | np.integer) and k >= 1):
        raise ValueError(f"k is {k}, but must be a whole number from 1 up")
    batch = Batch((unary, pairs, start, end), **options)
    filling = -100 if batch.ignore_index is None else batch.ignore_index
    ranked, shortfalls = _core.decode(*batch.for_core(), k or 1, filling)
    warn_if_inexact(shortfalls)
    if k is not None:
        return ranked[0] if batch.is_one else ranked
    best = [states for [(states, _)] in ranked]
    if batch.is_one:
        return best[0]
    return best if batch.is_list else np.array(best, dtype=np.int64).reshape(np.shape(unary)[:2])
