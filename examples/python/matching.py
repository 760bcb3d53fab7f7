"""Learns to match two sets of points, with SciPy's assignment solver as the whole search."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

import ssvm

Points = tuple[NDArray[np.float64], NDArray[np.float64]]


class Matching:
    """Item i * n + j links point i of the first set to point j of the second."""

    def rows(self, x: Points) -> NDArray[np.float64]:
        first, second = x
        return np.abs(first[:, None] - second).reshape(-1, first.shape[1])

    def argmax(self, x: Points, scores: NDArray[np.float64]) -> NDArray[np.int64] | None:
        n = len(x[0])
        try:
            i, j = linear_sum_assignment(scores.reshape(n, n), maximize=True)
        except ValueError:  # every matching has a forbidden link
            return None
        return np.asarray(i * n + j)


def example(random: np.random.Generator, n: int) -> tuple[Points, list[int]]:
    """The second set is the first, shuffled, with noise that is worst in the later coordinates."""
    first, order = random.normal(size=(n, 4)), random.permutation(n)
    second = first[order] + random.normal(size=(n, 4)) * [0.1, 0.2, 2, 4]
    return (first, second), sorted((order * n + np.arange(n)).tolist())


if __name__ == "__main__":
    random = np.random.default_rng(0)
    X, Y = zip(*(example(random, 6) for _ in range(60)), strict=True)
    model = ssvm.StructuredSVM(Matching(), rescaling="slack").fit(X[:40], Y[:40])
    print(f"{model.status_}; {model.score(X[40:], Y[40:]):.0%} of the links of new examples are right")
