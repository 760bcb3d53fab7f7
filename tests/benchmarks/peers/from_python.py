"""What the Python package itself costs. Prints one figure; run it with build/python on PYTHONPATH."""

import resource
import sys
import time
import timeit
from typing import Any

import numpy as np
from sklearn.datasets import load_svmlight_file

import ssvm


def fit(path: str) -> float:
    """Seconds, from an array."""
    X, y = load_svmlight_file(path)
    rows = X.toarray()
    return min(timeit.repeat(lambda: ssvm.SVC().fit(rows, y), number=1, repeat=3))


def copies() -> float:
    """The memory that a fit adds, as a share of its array's."""
    random = np.random.default_rng(0)
    X = random.normal(size=(50_000, 1000))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    ssvm.SVC(C=1e-4).fit(X, X[:, 0] > 0)
    return 1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / X.nbytes


def one_row(path: str) -> float:
    """Microseconds."""
    X, y = load_svmlight_file(path)
    svm, row = ssvm.SVC().fit(X, y), X[0].toarray()
    return 1000 * min(timeit.repeat(lambda: svm.predict(row), number=1000, repeat=5))


class Idle:
    """Callbacks that do next to nothing, so that all the time is ours."""

    calls = 0
    vectors = np.eye(2, 100)

    def __call__(self, unary: Any, pairs: Any) -> Any:
        self.calls += 1
        return unary.argmax(1)

    def joint_feature(self, x: int, y: int) -> Any:
        self.calls += 1
        return self.vectors[y]

    def loss(self, y: int, y_hat: int) -> bool:
        self.calls += 1
        return y != y_hat

    def loss_augmented_inference(self, x: int, y: int, w: Any) -> int:
        self.calls += 1
        return int(w[1] + (y != 1) > w[0] + (y != 0))

    def inference(self, x: int, w: Any) -> int:
        self.calls += 1
        return int(w[1] > w[0])


class IdleItems:
    calls = 0

    def rows(self, x: Any) -> Any:
        return x

    def argmax(self, x: Any, scores: Any) -> Any:
        self.calls += 1
        return [scores.argmax()]


def per_call(svm: ssvm.StructuredSVM, X: Any, Y: Any, idle: Idle | IdleItems) -> float:
    """Microseconds of a whole fit, the solver's work included."""
    start = time.perf_counter()
    svm.fit(X, Y)
    return 1e6 * (time.perf_counter() - start) / idle.calls


def oracle() -> float:
    X, idle = np.random.default_rng(0).normal(size=(2000, 8, 5)), Idle()
    svm = ssvm.StructuredSVM("chain", oracle=idle, settings={"features.transitions": "none"})
    return per_call(svm, X, X.argmax(2), idle)


def items() -> float:
    X, idle = np.random.default_rng(0).normal(size=(2000, 16, 5)), IdleItems()
    return per_call(ssvm.StructuredSVM(idle), X, X[:, :, :1].argmax(1), idle)


def structure() -> float:
    Y, idle = np.random.default_rng(0).choice(2, 20_000, p=[0.7, 0.3]).tolist(), Idle()
    return per_call(ssvm.StructuredSVM(idle), range(len(Y)), Y, idle)


print(globals()[sys.argv[1]](*sys.argv[2:]))
