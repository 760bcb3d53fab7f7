"""Every loss of a network's scores, from a list of all outputs."""

import itertools

import numpy as np
from scipy.special import logsumexp

from helpers import all_outputs, score_of

LOSSES = {
    "margin": ("hinge", {}),
    "slack": ("hinge", {"rescaling": "slack"}),
    "crf": ("log_loss", {}),
    "softmax-margin": ("log_loss", {"loss": "hamming"}),
}


def is_tree(heads):
    def reaches_root(word):
        for _ in heads:
            word = word and heads[word - 1]
        return word == 0

    return heads.count(0) == 1 and all(map(reaches_root, range(1, len(heads) + 1)))


def is_projective_tree(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return is_tree(heads) and not any(a < c < b < d for a, b in arcs for c, d in arcs)


class Example:
    def __init__(self, unary, pairs, edges=None, allows=None):
        edges = list(itertools.pairwise(range(len(unary)))) if edges is None else edges
        pairs = np.zeros((unary.shape[1],) * 2) if pairs is None else pairs
        self.shape = unary.shape
        outputs = np.array(list(filter(allows, all_outputs(unary))))
        with np.errstate(over="ignore"):
            scores = np.array([score_of(y, unary, pairs, edges) for y in outputs])
        self.outputs, self.scores = outputs[scores > -np.inf], scores[scores > -np.inf]

    def loss(self, kind, truth, costs=None):
        truth = np.asarray(truth)
        known = truth >= 0
        costs = 1 - np.eye(self.shape[1]) if costs is None else costs
        losses = costs[truth[known], self.outputs[:, known]].sum(1)
        agreeing = self.scores[(self.outputs == truth)[:, known].all(1)]
        if kind in ("crf", "softmax-margin"):
            return logsumexp(self.scores + (kind != "crf") * losses) - logsumexp(agreeing)
        leads = np.maximum(self.scores - agreeing.max(), -1e100)
        return (losses * (1 + leads) if kind == "slack" else losses + leads).max()

    def marginals(self):
        probabilities = np.exp(self.scores - logsumexp(self.scores))
        return np.tensordot(probabilities, np.eye(self.shape[1])[self.outputs], 1)
