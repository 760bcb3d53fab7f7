"""libsvm_grid.py DATA CS GAMMAS: cross-validates LIBSVM on three folds at each point, and prints the least error."""

import sys

from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

sparse, y = load_svmlight_file(sys.argv[1])
X = sparse.toarray()
folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(X, y))


def error(c: float, gamma: float) -> float:
    machine = SVC(C=c, gamma=gamma, cache_size=1000)
    return float(sum((machine.fit(X[own], y[own]).predict(X[out]) != y[out]).sum() for own, out in folds) / len(y))


print(min(error(float(c), float(gamma)) for c in sys.argv[2].split(",") for gamma in sys.argv[3].split(",")))
