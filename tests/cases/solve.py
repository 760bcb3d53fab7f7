#!/usr/bin/env python3
"""Solve a small experiment exactly: write out every constraint and hand the problem to Clarabel.

    solve.py EXPERIMENT.ini      one CSV row per trial: swept settings, optimal objective

It shares nothing with the product (no oracle, no cutting plane), so its optimum is an
independent answer, and its few lines are the definition of each feature map and loss.
`./run optima` makes each *.expected.csv with it.
"""

# The definitions read best as formulas, and one zip pairs each position with the next.
# ruff: noqa: E731, B905
import configparser
import csv
import itertools
import sys
from pathlib import Path

import cvxpy as cp
import numpy as np

SMOOTH = {"crf": 0, "softmax-margin": 1}  # the factor of the loss in the normaliser


def trials(path):
    """Yield (swept settings, all settings) for each point of the experiment's grid."""
    ini = configparser.ConfigParser()
    ini.read(path)
    axes = {f"{s}.{k}": [v.strip() for v in ini[s][k].split(",")] for s in ini.sections() for k in ini[s]}
    for values in itertools.product(*axes.values()):
        settings = dict(zip(axes, values))
        yield {k: v for k, v in settings.items() if len(axes[k]) > 1}, settings


def read_svmlight(path):
    """Return the rows, their labels as text, and the row numbers of each example."""
    labels, rows, examples = [], [], {}
    for number, line in enumerate(Path(path).read_text().splitlines()):
        words = line.split()
        labels.append("" if ":" in words[0] else words.pop(0))
        pairs = dict(word.split(":") for word in words)
        examples.setdefault(pairs.pop("qid", number), []).append(number)
        rows.append({int(i): float(v) for i, v in pairs.items()})
    x = np.zeros((len(rows), max(max(row, default=1) for row in rows)))
    for target, row in zip(x, rows):
        target[[i - 1 for i in row]] = list(row.values())
    return x, labels, examples


def embed(x, settings):
    """Return explicit features whose dot products equal the kernel on these rows."""
    name = settings.get("kernel.name", "linear")
    if name != "linear":
        gamma, dots = float(settings["kernel.gamma"]), x @ x.T
        if name == "rbf":
            gram = np.exp(-gamma * (np.diag(dots)[:, None] + np.diag(dots) - 2 * dots))
        else:
            gram = (gamma * dots + float(settings["kernel.coef0"])) ** int(settings["kernel.degree"])
        values, vectors = np.linalg.eigh(gram)
        x = vectors[:, values > 1e-11] * np.sqrt(values[values > 1e-11])
    return np.c_[x, np.ones(len(x))] if settings["objective.intercept"] == "regularized" else x


def ancestors(path):
    """Map each node of a taxonomy to the nodes between it and the root, the root left out."""
    parent = dict(reversed(line.split()) for line in Path(path).read_text().splitlines())
    climb = lambda node: {node} | climb(parent[node]) if node in parent else set()
    return {node: climb(node) for node in parent}


def structure(settings, folder, labels):
    """Return truth(rows), outputs(rows) and psi(x, y, example id) for the chosen joint feature map."""
    name = settings["features.name"]
    classes = sorted({part for label in labels for part in label.split(",") if part})
    hot = dict(zip(classes, np.eye(len(classes))))
    truth = lambda rows: tuple(labels[r] for r in rows)
    outputs = lambda rows: itertools.product(classes, repeat=len(rows))
    unary = lambda x, y: sum(np.outer(hot[k], row) for row, k in zip(x, y)).ravel()
    pairs = lambda y, edges: sum(
        (np.outer(hot[y[i]], hot[y[j]]).ravel() for i, j in edges), np.zeros(len(classes) ** 2)
    )
    if name == "multiclass":
        psi = lambda x, y, _: unary(x, y)
    elif name == "signed-multiclass":
        psi = lambda x, y, _: np.outer(hot[y[0]] - 0.5, x[0]).ravel()
    elif name == "chain":
        psi = lambda x, y, _: np.r_[unary(x, y), pairs(y, zip(range(len(y)), range(1, len(y))))]
    elif name == "graph":
        edges = [line.split() for line in (folder / settings["data.train_edges"]).read_text().splitlines()]
        psi = lambda x, y, qid: np.r_[unary(x, y), pairs(y, [(int(i), int(j)) for q, i, j in edges if q == qid])]
    elif name == "taxonomy":
        above = ancestors(folder / settings["features.tree"])
        psi = lambda x, y, _: np.outer([node in above[y[0]] for node in above], x[0]).ravel()
    elif name == "multilabel":
        truth = lambda rows: tuple(int(k in labels[rows[0]].split(",")) for k in classes)
        outputs = lambda rows: itertools.product((0, 1), repeat=len(classes))
        both = lambda y: [a * b for a, b in itertools.combinations(y, 2)] if settings["features.pairs"] == "all" else []
        psi = lambda x, y, _: np.r_[np.outer(y, x[0]).ravel(), both(y)]
    else:
        raise SystemExit(f"no reference for features {name}")
    return truth, outputs, psi


def loss_function(settings, folder):
    name = settings["loss.name"]
    wrong = lambda y, z: sum(a != b for a, b in zip(y, z))
    if name == "cost-matrix":
        header, *rows = csv.reader((folder / settings["loss.file"]).read_text().splitlines())
        cost = {(row[0], guess): float(v) for row in rows for guess, v in zip(header[1:], row[1:])}
        return lambda y, z: sum(cost[pair] for pair in zip(y, z))
    if name == "tree":
        above = ancestors(folder / settings["loss.tree"])
        return lambda y, z: len(above[y[0]] ^ above[z[0]]) / 2
    return {
        "zero-one": lambda y, z: float(y != z),
        "hamming": wrong,
        "mean-hamming": lambda y, z: wrong(y, z) / len(y),
        "f1": lambda y, z: wrong(y, z) / max(sum(y) + sum(z), 1),
    }[name]


def optimum(risk, w, settings, of_constant, constraints=()):
    """`of_constant` says which weights the last feature has. As the intercept's, they are spared the L1 term."""
    is_spared = np.asarray(of_constant) & (settings["objective.intercept"] == "regularized")
    l1 = float(settings["objective.l1"]) * cp.norm1(w[~is_spared]) if "objective.l1" in settings else 0
    problem = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + l1 + risk), constraints)
    problem.solve(solver=cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10, max_step_fraction=0.8)
    assert problem.status == "optimal", problem.status
    return problem.value


def penalty(slack, settings):
    return cp.sum_squares(slack) if settings.get("objective.penalty") == "squared" else cp.sum(slack)


def solve_one_score(x, y, c, settings):
    """For two classes, which are ±1, or for numbers."""
    w, slack = cp.Variable(x.shape[1]), cp.Variable(len(y), nonneg=True)
    f = x @ w + (cp.Variable() if settings["objective.intercept"] == "free" else 0)
    is_last = np.arange(x.shape[1]) == x.shape[1] - 1
    if settings.get("learner.name") in SMOOTH:
        return optimum(
            c * cp.sum(cp.logistic(SMOOTH[settings["learner.name"]] - cp.multiply(y, f))), w, settings, is_last
        )
    is_regression = settings["features.name"] == "regression"
    violation = cp.abs(f - y) - float(settings["loss.epsilon"]) if is_regression else 1 - cp.multiply(y, f)
    return optimum(c * penalty(slack, settings), w, settings, is_last, [slack >= violation])


def solve_machines(x, labels, c, settings):
    """The sum of the optima of the machines for pairs of classes, or for single ones."""
    classes = sorted(set(labels))
    pairwise = settings["learner.name"] == "one-vs-one"
    machines = (
        [(a, [a, b]) for a, b in itertools.combinations(classes, 2)] if pairwise else [(a, classes) for a in classes]
    )
    chosen = [(a, np.isin(labels, members)) for a, members in machines]
    return sum(solve_one_score(x[own], np.where(labels[own] == a, 1, -1), c, settings) for a, own in chosen)


def of_last_feature(x, examples, outputs, psi):
    """Which entries of Ψ it changes."""
    qid, rows = next(iter(examples.items()))
    unit = np.tile(np.eye(x.shape[1])[-1], (len(rows), 1))
    return np.any([psi(unit, z, qid) != psi(0 * unit, z, qid) for z in outputs(rows)], axis=0)


def solve_smooth(x, labels, examples, c, settings, folder):
    truth, outputs, psi = structure(settings, folder, labels)
    loss = loss_function(settings, folder)
    # What a constant feature adds to Ψ.
    counts = lambda y, qid: psi(np.ones((len(y), 1)), y, qid) - psi(np.zeros((len(y), 1)), y, qid)
    tables = [
        (
            np.array([psi(x[rows], z, qid) - psi(x[rows], truth(rows), qid) for z in outputs(rows)]),
            np.array([counts(z, qid) - counts(truth(rows), qid) for z in outputs(rows)]),
            np.array([SMOOTH[settings["learner.name"]] * loss(truth(rows), z) for z in outputs(rows)]),
        )
        for qid, rows in examples.items()
    ]
    w, b = (cp.Variable(table.shape[1]) for table in tables[0][:2])
    is_free = settings["objective.intercept"] == "free"
    risk = sum(cp.log_sum_exp(losses + of_w @ w + (of_b @ b if is_free else 0)) for of_w, of_b, losses in tables)
    return optimum(c * risk, w, settings, of_last_feature(x, examples, outputs, psi))


def solve_svm(x, labels, examples, c, settings, folder):
    truth, outputs, psi = structure(settings, folder, labels)
    loss = loss_function(settings, folder)
    owner, normals, losses = [], [], []
    for i, (qid, rows) in enumerate(examples.items()):
        y = truth(rows)
        for z in outputs(rows):
            scale = loss(y, z) if settings["objective.rescaling"] == "slack" else 1
            owner.append(i)
            normals.append(scale * (psi(x[rows], y, qid) - psi(x[rows], z, qid)))
            losses.append(loss(y, z))
    w, slack = cp.Variable(len(normals[0])), cp.Variable(len(examples), nonneg=True)
    constraints = [slack[owner] >= np.array(losses) - np.array(normals) @ w]
    return optimum(c * penalty(slack, settings), w, settings, of_last_feature(x, examples, outputs, psi), constraints)


def solve(settings, folder):
    """Return the optimal objective, or None for a problem that ssvm does not pose."""
    x, labels, examples = read_svmlight(folder / settings["data.train"])
    x = embed(x, settings)
    c = float(settings["objective.c"]) / (len(examples) if settings.get("objective.risk") == "mean" else 1)
    learner = settings.get("learner.name", "svm")
    if learner in SMOOTH and settings["kernel.name"] != "linear":
        return None
    if settings["features.name"] in ("binary", "regression"):
        return solve_one_score(x, np.array(labels, float), c, settings)
    if learner.startswith("one-vs-"):
        return solve_machines(x, np.array(labels), c, settings)
    if learner in SMOOTH:
        return solve_smooth(x, labels, examples, c, settings, folder)
    return None if settings["objective.intercept"] == "free" else solve_svm(x, labels, examples, c, settings, folder)


if __name__ == "__main__":
    experiment = Path(sys.argv[1])
    grid = list(trials(experiment))
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow([*grid[0][0], "optimum"])
    for swept, settings in grid:
        if (value := solve(settings, experiment.parent)) is not None:
            out.writerow([*swept.values(), f"{value:.9g}"])
