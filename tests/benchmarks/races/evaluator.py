"""Objectives and scores from saved models, ours and the peers' alike. It shares no code with the solvers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import sparse

Array = np.ndarray[Any, Any]


@dataclass
class Rows:
    heads: Array  # the number that starts each line
    qids: Array
    x: sparse.csr_matrix  # column j is the feature of index j + 1


def parse(lines: Iterable[str]) -> Rows:
    heads, qids, pairs = [], [], []
    for head, *words in map(str.split, lines):
        heads.append(float(head))
        qids.append(words.pop(0) if words and words[0].startswith("qid") else "")
        pairs.append(np.array(" ".join(words).replace(":", " ").split(), float).reshape(-1, 2))
    indices, values = np.concatenate(pairs).T
    starts = np.cumsum([0, *map(len, pairs)])
    return Rows(np.array(heads), np.array(qids), sparse.csr_matrix((values, indices.astype(int) - 1, starts)))


@cache
def read(path: Path) -> Rows:
    return parse(path.open())


@dataclass
class Linear:
    """Labels count from 1, in order."""

    unary: Array  # features × labels
    transition: Array

    @staticmethod
    def of_ssvm(path: Path) -> "Linear":
        with h5py.File(path) as file:
            weights, ids = file["model/weights"], file["model/feature_ids"][:].astype(int)
            unary = np.zeros((ids.max(), len(weights["unary"])))
            unary[ids - 1] = weights["unary"][:].T
            return Linear(unary, weights["transition"][:] if "transition" in weights else np.zeros(0))

    @staticmethod
    def of_liblinear(path: Path) -> "Linear":
        header, weights = path.read_text().split("\nw\n")
        labels = np.array(header.split("label ")[1].splitlines()[0].split(), int)
        return Linear(np.array(weights.split(), float).reshape(-1, len(labels))[:, np.argsort(labels)], np.zeros(0))

    @staticmethod
    def of_dlib(path: Path, data: Rows) -> "Linear":
        return Linear(*np.split(np.loadtxt(path).reshape(-1, int(data.heads.max())), [data.x.shape[1]]))

    def objective(self, data: Rows, c: float, slack: bool = False) -> float:
        """Hamming loss. Lines with no qid are sequences of one."""
        scores, truth = data.x @ self.unary, data.heads.astype(int) - 1
        starts = np.flatnonzero(np.r_[True, (data.qids[1:] != data.qids[:-1]) | (data.qids[1:] == "")])
        lengths = np.diff(np.r_[starts, len(truth)])
        risk = 0.0
        for length in np.unique(lengths):
            lines = starts[lengths == length, None] + np.arange(length)
            best = self.best_by_mistakes(scores[lines], truth[lines])
            lead, mistakes = best[:, 1:] - best[:, :1], np.arange(1, length + 1)
            risk += (mistakes * (1 + lead) if slack else mistakes + lead).max(axis=1).clip(0).sum()
        return float((np.sum(self.unary**2) + np.sum(self.transition**2)) / 2 + c * risk)

    def best_by_mistakes(self, scores: Array, truth: Array) -> Array:
        """For sequences of one length, the highest score with 0, 1, ... wrong labels."""
        count, length, labels = scores.shape
        best = np.full((count, length + 1, labels), -np.inf)
        best[:, 0] = 0
        for t in range(length):
            if t > 0:
                best = (best[..., None] + self.transition).max(axis=2)
            is_right = truth[:, t, None, None] == np.arange(labels)
            best = np.where(is_right, best, np.roll(best, 1, axis=1)) + scores[:, t, None]
        return np.asarray(best.max(axis=2))


@dataclass
class Gaussian:
    """A binary machine, whose positive scores mean +1."""

    vectors: Array
    coefficients: Array
    intercept: float

    @staticmethod
    def of_ssvm(path: Path) -> "Gaussian":
        with h5py.File(path) as file:
            model = file["model"]
            stored, ids = model["support_vectors"], model["feature_ids"][:].astype(int)
            vectors = np.zeros((model["dual_coef"].shape[1], ids.max()))
            if isinstance(stored, h5py.Group):
                parts = stored["data"][:], stored["indices"][:], stored["indptr"][:]
                stored = sparse.csr_matrix(parts, (len(vectors), len(ids))).toarray()
            vectors[:, ids - 1] = stored[:]
            return Gaussian(vectors, model["dual_coef"][0], model["intercept"][0])

    @staticmethod
    def of_libsvm(path: Path) -> "Gaussian":
        header, body = path.read_text().split("\nSV\n")
        facts = {key: values[0] for key, *values in map(str.split, header.splitlines())}
        rows, sign = parse(body.splitlines()), float(facts["label"])
        return Gaussian(rows.x.toarray(), sign * rows.heads, -sign * float(facts["rho"]))

    def expansion(self, x: Array, gamma: float) -> Array:
        vectors = np.pad(self.vectors, [(0, 0), (0, x.shape[1] - self.vectors.shape[1])])
        norms = np.sum(vectors**2, axis=1)
        distances = (np.sum(part**2, axis=1)[:, None] + norms - 2 * part @ vectors.T for part in np.array_split(x, 50))
        return np.concatenate([np.exp(-gamma * part) @ self.coefficients for part in distances])

    def objective(self, data: Rows, c: float, gamma: float) -> float:
        margins = data.heads * (self.expansion(data.x.toarray(), gamma) + self.intercept)
        return float(self.coefficients @ self.expansion(self.vectors, gamma) / 2 + c * (1 - margins).clip(0).sum())


def accuracy(predictions: str, data: Rows) -> float:
    return float(100 * np.mean(np.array(predictions.split(), float) == data.heads))


def chunks(columns: str) -> set[tuple[int, int, str]]:
    """Of the tags in the last column. A chunk starts at B-, or at an I- that follows another kind."""
    found, start, kind = set(), 0, ""
    for at, line in enumerate([*columns.strip().splitlines(), ""]):
        mark, _, next_kind = (line.split() or ["O"])[-1].partition("-")
        if mark == "B" or next_kind != kind:
            if kind:
                found.add((start, at, kind))
            start, kind = at, next_kind
    return found


def chunk_f1(predicted: str, truth: str) -> float:
    guessed, true = chunks(predicted), chunks(truth)
    return 200 * len(guessed & true) / (len(guessed) + len(true))
