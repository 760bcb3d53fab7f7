"""The feature space that a kernel makes: docs/tutorials/kernel-space.md."""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.metrics.pairwise import rbf_kernel

import ssvm

GAMMA = 1 / (2 * 0.5**2)
query = np.array([[0.2, 0.2]])

for name in "four-points", "five-points":
    X, y = load_svmlight_file(str(Path(__file__).parents[2] / f"experiments/tutorials/{name}.txt"))
    svm = ssvm.SVC(C=10, kernel="rbf", gamma=GAMMA, tol=1e-9).fit(X, y)
    z = rbf_kernel(query, svm.support_vectors_, gamma=GAMMA)
    print(f"{name}: support vectors {svm.support_vectors_.tolist()}")
    print(f"  coefficients {svm.dual_coef_[0].round(5)}, intercept {svm.intercept_[0]:.5f}")
    print(f"  the query's features are {z[0].round(5)}, and its decision value {svm.decision_function(query)[0]:.5f}")
