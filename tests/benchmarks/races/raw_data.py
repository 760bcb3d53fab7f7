"""Data as people have it: tables in any units, and sparse features with raw columns beside them."""

import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.datasets import dump_svmlight_file
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

import datasets
import ssvm
from datasets import FOLDER, dataset
from results import Row
from sides import BASE, THEIRS, Races, our_trial, outcome, trainers
from tables import TABLES
from timing import MOST_RUNS, Contender, alternate

# Added to both sides in judging one case, so that a fit of a millisecond does not count as a defeat.
GRACE_SECONDS = 0.005
# The peer's seconds, ours, and our status.
Outcome = tuple[float, float, str]


def fits_in_python(x: np.ndarray, y: np.ndarray, c: float) -> Outcome:
    ours = ssvm.SVC(C=c, n_jobs=1)
    times: list[list[float]] = [[], []]
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        while len(times[0]) < MOST_RUNS and sum(map(sum, times)) < 1:
            for own, estimator in zip(times, (LinearSVC(C=c, dual=False), ours), strict=True):
                start = time.perf_counter()
                estimator.fit(x, y)
                own.append(time.perf_counter() - start)
    return statistics.median(times[0]), statistics.median(times[1]), ours.status_


def whole_processes(x: np.ndarray, y: np.ndarray, c: float) -> Outcome:
    """The peer has the tolerance that scikit-learn gives it."""
    path = FOLDER / "table"
    dump_svmlight_file(x, y.astype(int), str(path), zero_based=False)
    peer = Contender(["liblinear-train", "-q", "-s", 2, "-B", 1, "-e", 1e-4, "-c", c, path, THEIRS])
    ours = trainers(path, "features.name=" + ("binary" if len(set(y)) == 2 else "multiclass"), f"objective.c={c}")[0]
    alternate(peer, ours, enough_seconds=0.2)
    return peer.seconds, ours.seconds, our_trial()["status"]


def tables(way: str, race: Callable[[np.ndarray, np.ndarray, float], Outcome]) -> Iterator[Row]:
    """Every table, raw and standardised, at two values of C, on one thread. The row has the geometric means."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    cases: dict[str, Outcome] = {}
    for name, make in TABLES.items():
        x, y = make()
        for (form, values), c in product({"raw": x, "standardised": scale(x)}.items(), (1, 100)):
            cases[f"{name}, {form}, C = {c}"] = race(values, y, c)
    lines = (f"{case}: {theirs:.3g} s, ours {ours:.3g} s, {status}\n" for case, (theirs, ours, status) in cases.items())
    (FOLDER / f"tables {way}.txt").write_text("".join(lines))
    ratios = {case: (theirs + GRACE_SECONDS) / (ours + GRACE_SECONDS) for case, (theirs, ours, _) in cases.items()}
    worst = min(ratios, key=lambda case: ratios[case])
    theirs, ours, statuses = zip(*cases.values(), strict=True)
    result = f"{statuses.count('converged')} of {len(cases)} converged; at worst {ratios[worst]:.2f}× ({worst})"
    sides = ([Contender([], [statistics.geometric_mean(times)])] for times in (theirs, ours))
    yield Row.of(f"{len(TABLES)} tables, {way}", "LIBLINEAR, -s 2", next(sides), next(sides), result)


def raw_columns(work: str, file: Callable[[], Path], features: str, c: float) -> Iterator[Row]:
    for learner in "svm", "crf":
        problem = f"features.name={features}", f"learner.name={learner}", f"objective.c={c}"
        tidy, raw = trainers(file(), *problem, model=BASE)[0], trainers(datasets.with_raw_columns(file()), *problem)[0]
        alternate(tidy, raw, enough_seconds=3)
        yield Row.of(f"{work} with raw columns, {learner.upper()}", "ssvm, without", [tidy], [raw], outcome())


RACES: Races = {
    "tables-python": partial(tables, "in Python", fits_in_python),
    "tables-program": partial(tables, "as processes", whole_processes),
    "raw-classes": partial(raw_columns, "news20", partial(dataset, "news20"), "multiclass", 1),
    "raw-label-sets": partial(raw_columns, "bibtex", partial(dataset, "bibtex"), "multilabel", 0.1),
    "raw-chains": partial(raw_columns, "a tagger", datasets.words_in_context, "chain", 0.1),
}
