"""Scorers of sequences for scikit-learn's searches, under sklearn-crfsuite's names."""

from sklearn.metrics import make_scorer

from .metrics import flat_accuracy_score, sequence_accuracy_score

flat_accuracy = make_scorer(flat_accuracy_score)
sequence_accuracy = make_scorer(sequence_accuracy_score)
