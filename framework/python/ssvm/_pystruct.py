"""What pystruct's own learners know of its model classes, beyond the names of their methods."""

from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components


def refuse_latent(model: Any) -> None:
    if hasattr(model, "init_latent") and hasattr(model, "latent"):
        raise TypeError(
            f"features is a {type(model).__name__}, whose outputs are hidden states and not the labels in Y; "
            'use "graph" or "grid" with settings={"features.hidden": K}'
        )


def is_forest(edges: Any) -> bool:
    ends = np.reshape(edges, (-1, 2)).astype(int)
    nodes = ends.max(initial=0) + 1
    graph = scipy.sparse.coo_matrix((np.ones(len(ends)), ends.T), shape=(nodes, nodes))
    return bool(len(ends) + connected_components(graph, directed=False)[0] == nodes)


def may_be_inexact(model: Any, X: Any) -> bool:
    """Max-product and the LP are exact only on forests, and the LP only to its solver's tolerance."""
    method = getattr(model, "inference_method", None)
    if method is None or not hasattr(model, "_get_edges"):
        return False
    name, options = method if isinstance(method, tuple) else (method, {})
    if options.get("branch_and_bound"):
        return False
    return name != "max-product" or not all(is_forest(model._get_edges(x)) for x in X)


def as_output(model: Any, found: Any, truth: Any) -> Any:
    """BinaryClf returns 0 where the two classes tie."""
    is_binary = any(kind.__name__ == "BinaryClf" for kind in type(model).__mro__)
    return truth if is_binary and found == 0 else found


def joint_feature(model: Any, x: Any, y: Any, truth: Any) -> Any:
    """Under rescale_C, Ψ is scaled by the weight of the true class."""
    return model.joint_feature(x, y, truth) if getattr(model, "rescale_C", False) else model.joint_feature(x, y)
