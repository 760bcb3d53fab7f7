"""The structured losses for PyTorch, and a layer for sequences."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from . import _scores
from ._batch import Tables, axes_of, scheme_of
from ._layers import arrays_in, converted, pulled_back, reduced

__all__ = ["Chain", "decode", "hinge", "log_loss", "marginals"]


def _tensor_of(array: Any, like: Tensor) -> Any:
    """Sums of 16-bit numbers would overflow, so they are kept in single precision until the end."""
    if array is None:
        return None
    if isinstance(array, list):
        return [_tensor_of(own, like) for own in array]
    precision = np.float64 if like.dtype == torch.float64 else np.float32
    return torch.from_numpy(array.astype(precision, copy=False)).to(like.device)


class _KnownGradients(torch.autograd.Function):
    """Ties losses that the core has computed to the scores that they came from."""

    @staticmethod
    def forward(context: Any, losses: _scores.Losses, tables: Tables, *scores: Tensor) -> Any:
        context.gradients = [_tensor_of(each, scores[0]) for each in losses.gradients]
        context.axes = [axes_of(table) for table in tables]
        context.devices = [table.device for table in scores]
        return _tensor_of(losses.values, scores[0])

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise NotImplementedError("ssvm's losses have no second derivatives, so they do not take create_graph=True")
        unary, pairs, start, end = (
            pulled_back(upstream, *each) for each in zip(context.gradients, context.axes, strict=True)
        )
        return None, None, *map(Tensor.to, arrays_in((unary, pairs, start, end)), context.devices)


def _stacked(values: Any) -> Any:
    has_tensors = isinstance(values, list | tuple) and any(isinstance(item, Tensor) for item in values)
    return torch.stack(values) if has_tensors else torch.as_tensor(values)


def _with_threads(options: dict[str, Any]) -> dict[str, Any]:
    has_own_threads = options.get("n_jobs") is not None or callable(options.get("oracle"))
    return options if has_own_threads else options | {"n_jobs": torch.get_num_threads()}


def _loss(
    search: Callable[..., _scores.Losses], given: Tables, truth: Any, reduction: str, options: dict[str, Any]
) -> Any:
    if torch.jit.is_tracing():
        raise NotImplementedError("a trace would keep the loss as a constant; trace the network without it")
    tables = converted(given, _stacked)
    scores = arrays_in(tables)
    losses = search(tables, truth, **_with_threads(options))
    values = _KnownGradients.apply(losses, tables, *scores)
    result = reduced(values, losses.known_positions, reduction, axes_of(tables[0]) == 2)
    return result.to(scores[0].dtype) if scores[0].is_floating_point() else result


def hinge(
    unary: Any, pairs: Any, truth: Any, *, start: Any = None, end: Any = None, reduction: str = "none", **options: Any
) -> Any:
    """`ssvm.hinge` on tensors. It returns only the loss, which can be differentiated by all the scores.

    `reduction` is "none" for a loss for each example, "sum", "mean", or "token_mean" for the mean over known positions.
    """
    return _loss(_scores.hinges, (unary, pairs, start, end), truth, reduction, options)


def log_loss(
    unary: Any, pairs: Any, truth: Any, *, start: Any = None, end: Any = None, reduction: str = "none", **options: Any
) -> Any:
    """`ssvm.log_loss` on tensors, as `hinge` is `ssvm.hinge`."""
    return _loss(_scores.log_losses, (unary, pairs, start, end), truth, reduction, options)


def marginals(unary: Tensor, pairs: Any = None, **options: Any) -> Any:
    """`ssvm.marginals` as a tensor like `unary`. It has no gradient."""
    found = _scores.marginals(unary, pairs, **_with_threads(options))
    return torch.from_numpy(found).to(unary.device, torch.result_type(unary, 1.0))


def decode(unary: Tensor, pairs: Any = None, **options: Any) -> Any:
    """The best states of `ssvm.decode`, as a tensor on the device of `unary`."""
    return torch.from_numpy(_scores.decode(unary, pairs, k=None, **_with_threads(options))).to(unary.device)


_LOSSES: dict[str, tuple[Callable[..., Any], dict[str, str]]] = {
    "crf": (log_loss, {}),
    "softmax-margin": (log_loss, {"loss": "hamming"}),
    "margin": (hinge, {"rescaling": "margin"}),
    "slack": (hinge, {"rescaling": "slack"}),
}


class Chain(torch.nn.Module):
    """The last layer of a tagger. Its scores are batch × positions × tags, and `mask` is false at padding.

    Parameters
    ----------
    labels : int or list of str
        The number of tags, or their names. If those are chunk tags, only sequences that obey their scheme are outputs.
    loss : {"crf", "softmax-margin", "margin", "slack"}
    costs : array of tags × tags, optional
        costs[a, b] is the loss of b where a is true. By default each wrong tag costs 1. The CRF takes none.
    scheme : {"auto", "iob1", "iob2", "iobes", None}
    n_jobs : int, optional
        The number of threads. By default it is PyTorch's.

    Attributes
    ----------
    transitions : Parameter of tags × tags
        transitions[a, b] scores b after a.
    start_transitions, end_transitions : Parameter
        A score for each tag at the first and the last position.
    scheme : str or None
        The scheme that it obeys.
    """

    def __init__(
        self,
        labels: int | Sequence[str],
        loss: str = "crf",
        *,
        costs: Any = None,
        scheme: str | None = "auto",
        n_jobs: int | None = None,
    ) -> None:
        super().__init__()
        if loss not in _LOSSES:
            raise ValueError(f"loss is {loss!r}, but must be one of {', '.join(_LOSSES)}")
        if costs is not None and loss == "crf":
            raise ValueError("the CRF's loss has no costs; use loss='softmax-margin'")
        if isinstance(labels, int | np.integer):
            self.labels, count = None, int(labels)
        elif isinstance(labels, str | Mapping | set):
            raise TypeError("labels must be a count, or a list of tags in the order of the scores' columns")
        else:
            self.labels, count = tuple(labels), len(labels)
        if self.labels is None and scheme not in ("auto", None):
            raise ValueError("a scheme needs the tags' names, in place of their count")
        if count < 1:
            raise ValueError("a chain needs at least one label")
        rules = None if self.labels is None or scheme is None else scheme_of(self.labels, scheme)
        self.loss = loss
        self.costs = costs
        self.scheme = None if rules is None else rules.name
        self.n_jobs = n_jobs
        self.transitions = torch.nn.Parameter(torch.zeros(count, count))
        self.start_transitions = torch.nn.Parameter(torch.zeros(count))
        self.end_transitions = torch.nn.Parameter(torch.zeros(count))

    def extra_repr(self) -> str:
        return f"{len(self.transitions)}, loss={self.loss!r}, scheme={self.scheme!r}"

    def _options(self, scores: Tensor, mask: Any, lengths: Any) -> dict[str, Any]:
        count = len(self.transitions)
        if not isinstance(scores, Tensor):
            raise TypeError(f"the scores must be one padded tensor, not {type(scores).__name__}")
        if scores.ndim != 3 or scores.shape[2] != count:
            raise ValueError(
                f"the scores have the shape {tuple(scores.shape)}, but must be batch × positions × {count}"
            )
        ends = {"start": self.start_transitions, "end": self.end_transitions}
        rules = {"labels": self.labels, "scheme": self.scheme}
        return _with_threads({"mask": mask, "lengths": lengths, "n_jobs": self.n_jobs, **ends, **rules})

    def forward(
        self, scores: Tensor, tags: Any, mask: Any = None, reduction: str = "mean", *, lengths: Any = None
    ) -> Any:
        """The loss, to be minimised. A tag of -100 is unknown, or with no mask padding at the end of a sentence."""
        function, choice = _LOSSES[self.loss]
        options = self._options(scores, mask, lengths)
        return function(scores, self.transitions, tags, reduction=reduction, costs=self.costs, **choice, **options)

    def decode(self, scores: Tensor, mask: Any = None, *, lengths: Any = None, k: int | None = None) -> list[Any]:
        """For each example, the best tags of its real positions; or with k, up to k pairs of tags and their score."""
        found = _scores.decode(scores, self.transitions, k=k, **self._options(scores, mask, lengths))
        if k is None:
            return [tags[tags >= 0].tolist() for tags in found]
        return [[(tags[tags >= 0].tolist(), score) for tags, score in ranked] for ranked in found]

    def marginals(self, scores: Tensor, mask: Any = None, *, lengths: Any = None) -> Any:
        """The probability of each tag at each position under the CRF, and 0 at padding. It has no gradient."""
        return marginals(scores, self.transitions, **self._options(scores, mask, lengths))
