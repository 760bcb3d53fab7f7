"""Holds the program's metrics and weighted optima to scikit-learn's, on seeded cases. The argument is the program."""

import io
import itertools
import json
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import SVC

PROGRAM = sys.argv.pop(1)
SEEDS = range(4)


def ssvm(*arguments):
    return subprocess.run([PROGRAM, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def svmlight(labels, rows, prefixes=None):
    lines = []
    for i, (label, row) in enumerate(zip(labels, rows, strict=True)):
        features = " ".join(f"{j + 1}:{value}" for j, value in enumerate(row))
        lines.append(f"{label} {prefixes[i] if prefixes else ''} {features}\n")
    return "".join(lines)


class Case(unittest.TestCase):
    def setUp(self):
        warnings.simplefilter("ignore")
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def train(self, train, test, *sets):
        """The trial as `show` gives it."""
        (self.folder / "train").write_text(train)
        (self.folder / "test").write_text(test)
        flags = [word for key in (f"data.test={self.folder / 'test'}", *sets) for word in ("--set", key)]
        ssvm("train", self.folder / "train", "-o", self.folder / "m.h5", *flags)
        return json.loads(ssvm("show", self.folder / "m.h5", "--format", "json"))[0]

    def predict(self, *flags):
        return ssvm("predict", self.folder / "m.h5", self.folder / "test", *flags)

    def assert_metrics(self, trial, **expected):
        for name, value in expected.items():
            self.assertAlmostEqual(trial["metrics"]["test"][name], value, places=10, msg=name)


def coarse_points(random, count):
    """So few different points that their scores tie."""
    return random.integers(0, 3, (count, 2))


class Metrics(Case):
    def test_classes_with_one_that_training_never_saw(self):
        for seed in SEEDS:
            random = np.random.default_rng(seed)
            x = coarse_points(random, 160)
            y = np.array(list("abcd"))[(x[:, 0] + (random.random(160) < 0.3)) % 4]
            y[-3:] = "new"
            trial = self.train(svmlight(y[:100], x[:100]), svmlight(y[100:], x[100:]))
            truth, found = y[100:], self.predict().split()
            self.assert_metrics(
                trial,
                macro_f1=metrics.f1_score(truth, found, average="macro"),
                balanced_accuracy=metrics.balanced_accuracy_score(truth, found),
            )

    def test_two_classes_with_ties(self):
        for seed in SEEDS:
            random = np.random.default_rng(seed)
            x = coarse_points(random, 160)
            y = np.where(x.sum(axis=1) + random.normal(size=160) > 2.5, 1, -1)
            trial = self.train(svmlight(y[:100], x[:100]), svmlight(y[100:], x[100:]))
            found, scores = np.loadtxt(io.StringIO(self.predict("--scores")), delimiter=",", skiprows=1).T
            self.assert_metrics(
                trial,
                f1=metrics.f1_score(y[100:], found),
                auc=metrics.roc_auc_score(y[100:], scores),
                average_precision=metrics.average_precision_score(y[100:], scores),
            )

    def test_sets_that_are_empty_or_hold_new_labels(self):
        for seed in SEEDS:
            random = np.random.default_rng(seed)
            x = random.normal(size=(160, 3))
            sets = [
                [name for name, on in zip("abc", row, strict=True) if on]
                for row in x + random.normal(size=x.shape) > 0.7
            ]
            sets[0].append("rare")
            sets[-1].append("new")
            y = [",".join(members) for members in sets]
            trial = self.train(svmlight(y[:100], x[:100]), svmlight(y[100:], x[100:]))
            binarizer = MultiLabelBinarizer().fit(sets)
            truth = binarizer.transform(sets[100:])
            found = binarizer.transform([line.split(",") if line else [] for line in self.predict().splitlines()])
            self.assert_metrics(
                trial,
                micro_f1=metrics.f1_score(truth, found, average="micro"),
                macro_f1=metrics.f1_score(truth, found, average="macro"),
                subset_accuracy=metrics.accuracy_score(truth, found),
            )

    def test_r2(self):
        random = np.random.default_rng(0)
        x = random.normal(size=(80, 2))
        y = x @ [1, -2] + random.normal(size=80)
        for truth in (y[50:], np.full(30, 0.1 + 0.4)):
            trial = self.train(svmlight(y[:50], x[:50]), svmlight(truth, x[50:]))
            self.assert_metrics(trial, r2=metrics.r2_score(truth, np.loadtxt(io.StringIO(self.predict()))))

    def test_ndcg_with_ties_and_a_query_of_nothing_relevant(self):
        for seed in SEEDS:
            random = np.random.default_rng(seed)
            x = coarse_points(random, 150)
            y = np.clip(x[:, 0] + random.integers(-1, 2, 150), 0, 3)
            y[-15:] = 0
            text = svmlight(y, x, [f"qid:{i // 15}" for i in range(150)])
            trial = self.train(text, text, "features.name=ranking")
            scores = np.loadtxt(io.StringIO(self.predict())).reshape(10, 15)
            self.assert_metrics(trial, ndcg=metrics.ndcg_score(2.0 ** y.reshape(10, 15) - 1, scores, k=10))


def classes(random, count, kinds):
    x = random.normal(size=(count, 2))
    return x, np.digitize(x[:, 0] + random.normal(size=count), [0.3, 1.2][: kinds - 1])


class Weights(Case):
    def test_a_kernel_machine_reaches_the_optimum_of_libsvm(self):
        for class_weight, key in (("balanced", "balanced"), ({1: 5, 0: 0.5}, '"1:5, 0:0.5"')):
            random = np.random.default_rng(1)
            x, y = classes(random, 60, 2)
            weights = np.ones(60) if key == "balanced" else random.integers(1, 4, 60)
            peer = SVC(gamma=0.5, class_weight=class_weight, tol=1e-8).fit(x, y, weights)
            coefficients = peer.dual_coef_[0]
            kernel = metrics.pairwise.rbf_kernel(peer.support_vectors_, gamma=0.5)
            optimum = np.abs(coefficients).sum() - coefficients @ kernel @ coefficients / 2
            text = svmlight(y, x, [f"cost:{weight}" for weight in weights])
            sets = ("kernel.name=rbf", "kernel.gamma=0.5", "solver.tolerance=1e-8", f"objective.class_weight={key}")
            self.assertAlmostEqual(self.train(text, text, *sets)["primal"] / optimum, 1, places=5)

    def test_each_solver_and_rescaling_reaches_the_optimum_of_a_plain_qp(self):
        random = np.random.default_rng(2)
        x, y = classes(random, 14, 3)
        weights = random.integers(1, 4, 14)
        text = svmlight(y, x, [f"cost:{weight}" for weight in weights])
        (self.folder / "costs").write_text(",0,1,2\n0,0,1,2\n1,1,0,1\n2,2,1,0\n")
        kernels = {"linear": x @ x.T, "rbf": metrics.pairwise.rbf_kernel(x, gamma=0.5)}
        for rescaling, kernel in itertools.product(("margin", "slack"), kernels):
            optimum = dual_optimum(kernels[kernel] + 1, y, weights * np.where(y == 2, 3, 1), rescaling)
            for solver in ("n-slack", "one-slack"):
                trial = self.train(
                    text,
                    text,
                    *(f"solver.name={solver}", "solver.tolerance=1e-7", f"kernel.name={kernel}", "kernel.gamma=0.5"),
                    *("loss.name=cost-matrix", f"loss.file={self.folder / 'costs'}"),
                    *(f"objective.rescaling={rescaling}", "objective.class_weight=2:3"),
                )
                self.assertEqual(trial["status"], "converged")
                self.assertAlmostEqual(trial["primal"] / optimum, 1, places=5)


def dual_optimum(kernel, y, costs, rescaling):
    """Of the multiclass SVM with the loss |y - k|, with a variable for each example and wrong class."""
    example, wrong = np.array([(i, k) for i in range(len(y)) for k in range(3) if k != y[i]]).T
    loss = np.abs(y[example] - wrong).astype(float)
    signs = (np.eye(3)[y[example]] - np.eye(3)[wrong]) * (loss[:, None] if rescaling == "slack" else 1)
    gram = kernel[np.ix_(example, example)] * (signs @ signs.T)
    owners = np.eye(len(y))[example].T
    result = minimize(
        lambda a: (a @ gram @ a / 2 - loss @ a, gram @ a - loss),
        np.zeros(len(loss)),
        jac=True,
        method="SLSQP",
        bounds=[(0, None)] * len(loss),
        constraints={"type": "ineq", "fun": lambda a: costs - owners @ a, "jac": lambda _: -owners},
        options={"ftol": 1e-13, "maxiter": 1000},
    )
    return -result.fun


if __name__ == "__main__":
    unittest.main()
