"""scikit-learn's metrics over all the positions of some sequences, under sklearn-crfsuite's names."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

import sklearn.metrics

Sequences = Iterable[Iterable[Any]]


def _flat(metric: Callable[..., Any]) -> Callable[..., Any]:
    def flat(y_true: Sequences, y_pred: Sequences, **options: Any) -> Any:
        return metric(list(chain.from_iterable(y_true)), list(chain.from_iterable(y_pred)), **options)

    flat.__name__ = flat.__qualname__ = f"flat_{metric.__name__}"  # by which a scorer is pickled
    return flat


flat_accuracy_score = _flat(sklearn.metrics.accuracy_score)
flat_precision_score = _flat(sklearn.metrics.precision_score)
flat_recall_score = _flat(sklearn.metrics.recall_score)
flat_f1_score = _flat(sklearn.metrics.f1_score)


def flat_fbeta_score(y_true: Sequences, y_pred: Sequences, beta: float, **options: Any) -> Any:
    return _flat(sklearn.metrics.fbeta_score)(y_true, y_pred, beta=beta, **options)


def flat_classification_report(y_true: Sequences, y_pred: Sequences, labels: Any = None, **options: Any) -> Any:
    return _flat(sklearn.metrics.classification_report)(y_true, y_pred, labels=labels, **options)


def sequence_accuracy_score(y_true: Sequences, y_pred: Sequences) -> float:
    """The share of the sequences that are wholly right."""
    matches = [list(truth) == list(predicted) for truth, predicted in zip(y_true, y_pred, strict=True)]
    return sum(matches) / max(len(matches), 1)
