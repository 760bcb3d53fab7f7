"""A structure that is written in Python, with pystruct's names for its methods."""

from inspect import signature
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from . import _pystruct

SEARCHES = {"score": "inference", "margin": "loss_augmented_inference", "slack": "most_violated_slack"}
Vector = tuple[NDArray[Any] | None, NDArray[Any]]  # its indices, unless it is dense, and its values


class Structure:
    """The user's object, bound to the training examples."""

    def __init__(self, model: Any, X: Any, Y: Any) -> None:
        require_methods(model, "joint_feature", "loss", "inference")
        _pystruct.refuse_latent(model)
        if len(X) != len(Y) or len(X) == 0:
            raise ValueError(f"X has {len(X)} examples, and Y has {len(Y)}")
        if hasattr(model, "initialize"):
            model.initialize(X, Y)
        self.model, self.X, self.Y = model, list(X), list(Y)
        self.dimension = int(np.prod(np.shape(_pystruct.joint_feature(model, self.X[0], self.Y[0], self.Y[0]))))
        self.may_be_inexact = _pystruct.may_be_inexact(model, self.X)
        # pystruct's learners let a relaxed search return its marginals, which are the better constraints.
        search = getattr(model, SEARCHES["margin"], None)
        is_relaxed = self.may_be_inexact and search is not None and "relaxed" in signature(search).parameters
        self.options = {"relaxed": True} if is_relaxed else {}
        self.truths = [self._without_zeros(self.features(e, y)) for e, y in enumerate(self.Y)]

    def search(self, goal: str, e: int, w: NDArray[Any]) -> Any:
        if goal == "score":
            return self.model.inference(self.X[e], w)
        require_methods(self.model, SEARCHES[goal])
        options = self.options if goal == "margin" else {}
        found = getattr(self.model, SEARCHES[goal])(self.X[e], self.Y[e], w, **options)
        return _pystruct.as_output(self.model, found, self.Y[e])

    def name_of(self, goal: str) -> str:
        return SEARCHES[goal] if hasattr(self.model, SEARCHES[goal]) else ""

    def known_outputs(self, e: int) -> list[Any]:
        return [self.Y[e], *(self.model.outputs(self.X[e]) if hasattr(self.model, "outputs") else ())]

    def compare(self, e: int, y: Any) -> tuple[float, Vector]:
        """An output's loss, and its Ψ less the truth's. An index may come twice."""
        loss = float(self.model.loss(self.Y[e], y))
        indices, values = self.features(e, y)
        true_indices, true_values = self.truths[e]
        if indices is None:
            values[true_indices] -= true_values
            return loss, (None, values)
        if loss == 0 and np.array_equal(indices, true_indices):
            return loss, (indices, values - true_values)
        return loss, (np.concatenate((indices, true_indices)), np.concatenate((values, -true_values)))

    def features(self, e: int, y: Any) -> Vector:
        psi = _pystruct.joint_feature(self.model, self.X[e], y, self.Y[e])
        if isinstance(psi, np.ndarray) or not scipy.sparse.issparse(psi):
            indices, values = None, np.array(psi, dtype=np.float64).ravel()
            size = values.size
        else:
            row = psi if psi.format == "csr" and psi.shape[:-1] in ((), (1,)) else psi.reshape(1, -1).tocsr()
            indices, values, size = row.indices, row.data.astype(np.float64), row.shape[-1]
        if size != self.dimension:
            raise ValueError(f"example {e}: joint_feature returned {size} numbers, and at first {self.dimension}")
        return indices, values

    @staticmethod
    def _without_zeros(vector: Vector) -> tuple[NDArray[Any], NDArray[Any]]:
        indices, values = vector
        if indices is None:
            indices = np.flatnonzero(values)
            return indices, values[indices]
        distinct, places = np.unique(indices, return_inverse=True)
        return distinct, np.bincount(places, values, len(distinct))


def require_methods(model: Any, *names: str) -> None:
    missing = [name for name in names if not hasattr(model, name)]
    if missing:
        raise TypeError(f"features is a {type(model).__name__}, which lacks {' and '.join(missing)}")
