import itertools
import subprocess
from pathlib import Path

import numpy as np
from sklearn.datasets import load_svmlight_file

import ssvm

SOURCE = Path(__file__).parents[2]
CASES = SOURCE / "tests/cases"


def program(*words):
    command = [Path(ssvm.__file__).with_name("bin") / "ssvm", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def lines(name):
    X, y = load_svmlight_file(str(CASES / name), zero_based=False)
    return X.toarray(), y


def sequences(name="sequences.txt"):
    X, y, qid = load_svmlight_file(str(CASES / name), query_id=True, zero_based=False)
    cuts = np.flatnonzero(np.diff(qid)) + 1
    return np.split(X.toarray(), cuts), [labels.tolist() for labels in np.split(y.astype(int), cuts)]


def score_of(states, unary, pairs, edges):
    tables = np.broadcast_to(pairs, (len(edges), *pairs.shape[-2:]))
    joins = sum(table[states[a], states[b]] for table, (a, b) in zip(tables, edges, strict=True))
    return unary[np.arange(len(unary)), list(states)].sum() + joins


def all_outputs(unary):
    return itertools.product(range(unary.shape[1]), repeat=len(unary))


def viterbi(unary, pairs):
    best, back = unary[0], []
    for row in unary[1:]:
        via = best[:, None] + pairs
        back.append(via.argmax(0))
        best = via.max(0) + row
    states = [best.argmax()]
    for pointers in reversed(back):
        states.append(pointers[states[-1]])
    return states[::-1]
