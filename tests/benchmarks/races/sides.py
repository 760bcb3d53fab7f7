"""The two sides of a race, and what they report. A race gives the peer its problem first, and then asks of ssvm a gap
at least as small as the peer reached."""

import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from datasets import FOLDER, dataset
from evaluator import accuracy, read
from results import Row
from timing import Contender, alternate

SSVM = "build/bin/ssvm"
CORES = len(os.sched_getaffinity(0))
OURS, BASE, THEIRS, LABELS = (FOLDER / name for name in ("ours.h5", "base.h5", "theirs", "labels"))
GAP = 0.001
TEMPLATE = "experiments/chunking.template"
Races = dict[str, Callable[[], Iterator[Row]]]


def sets(*settings: str) -> list[object]:
    return [word for setting in settings for word in ("--set", setting)]


def on_cores(*words: object) -> list[Contender]:
    """On one thread, and on all."""
    return [Contender([SSVM, *words, "--threads", threads]) for threads in (1, CORES)]


def trainers(data: Path, *settings: str, model: Path = OURS) -> list[Contender]:
    return on_cores("train", data, "-o", model, *sets(*settings))


def our_trial() -> dict[str, Any]:
    trials: list[dict[str, Any]] = json.loads(Contender([SSVM, "show", OURS, "--format", "json"]).run())
    return trials[0]


def stored(key: str) -> float:
    trial = our_trial()
    assert trial["status"] == "converged", trial
    return float(trial[key])


def outcome() -> str:
    trial = our_trial()
    return f"gap {trial['gap']:.2g}" + ("" if trial["status"] == "converged" else f", {trial['status']}")


def last_number(after: str, output: str) -> float:
    return float(re.findall(after + r"\s*(-?[\d.e+-]+)", output)[-1])


def checked_gap(primal: float, peers_gap: float) -> float:
    assert abs(primal / stored("primal") - 1) < 1e-8, "the evaluator disagrees with the objective that ssvm stored"
    gap = 1 - stored("dual") / primal
    assert gap <= peers_gap
    return gap


def gaps(primal: float, peers_primal: float, peers_gap: float) -> str:
    return f"{primal:.7g} (gap {checked_gap(primal, peers_gap):.2g}) / {peers_primal:.7g} (gap {peers_gap:.2g})"


def splits(name: str) -> list[Path]:
    return [dataset(name), dataset(name, "test")]


def shares_right(our_labels: str, test: Path) -> str:
    right = [accuracy(labels, read(test)) for labels in (our_labels, LABELS.read_text())]
    return "{:.2f}% / {:.2f}% right".format(*right)


def against_itself(work: str, base: str, path: Path, usual: str, changed: str, *shared: str) -> Iterator[Row]:
    """The cost of one setting."""
    theirs, ours = trainers(path, usual, *shared, model=BASE), trainers(path, changed, *shared)
    alternate(theirs[1], ours[1])
    yield Row.of(work, f"ssvm, {base}", theirs[1:], ours[1:], outcome())
