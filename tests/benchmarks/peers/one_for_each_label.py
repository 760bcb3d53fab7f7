"""LIBLINEAR's hinge-loss SVM for each label of FILE at C. Prints the seconds of the fits, and their total objective."""

import sys
import time
import warnings

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

warnings.simplefilter("ignore", ConvergenceWarning)
x, sets = load_svmlight_file(sys.argv[1], multilabel=True)
x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
c = float(sys.argv[2])
seconds = objective = 0.0
for y in 2 * MultiLabelBinarizer().fit_transform(sets).T - 1:
    # 0.1 is the tolerance of LIBLINEAR's own program.
    machine = LinearSVC(C=c, loss="hinge", dual=True, tol=0.1, random_state=0)
    start = time.perf_counter()
    machine.fit(x, y)
    seconds += time.perf_counter() - start
    squared_norm = np.sum(machine.coef_**2) + machine.intercept_[0] ** 2
    objective += squared_norm / 2 + c * (1 - y * machine.decision_function(x)).clip(0).sum()
print(seconds, objective)
