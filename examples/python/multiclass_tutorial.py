"""Winner-takes-all classification as a structured SVM: docs/tutorials/multiclass.md."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_svmlight_file

import ssvm

Vector = NDArray[np.float64]
CLASSES = 1, 2, 3


class Multiclass:
    def joint_feature(self, x: Vector, y: int) -> Vector:
        return np.concatenate([x / 2 if k == y else -x / 2 for k in CLASSES])

    def loss(self, y: int, y_hat: int) -> float:
        return float(y != y_hat)

    def inference(self, x: Vector, w: Vector) -> int:
        return max(CLASSES, key=lambda k: w @ self.joint_feature(x, k))

    def most_violated_slack(self, x: Vector, y: int, w: Vector) -> int:
        truth = self.joint_feature(x, y)
        return max(CLASSES, key=lambda k: self.loss(y, k) * (1 + w @ (self.joint_feature(x, k) - truth)))


points, labels = load_svmlight_file(str(Path(__file__).parents[2] / "experiments/tutorials/three-classes.txt"))
X, y = points.toarray(), labels.astype(int)
svm = ssvm.StructuredSVM(Multiclass(), rescaling="slack", C=10 / len(X), tol=1e-9).fit(X, y)
print(f"{svm.status_} at {svm.primal_:.7f}, with {sum(svm.predict(X) == y)} of {len(y)} right")
print(svm.coef_.reshape(len(CLASSES), -1).round(4))
