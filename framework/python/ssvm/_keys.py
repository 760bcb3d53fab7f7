"""An estimator's parameters as the keys of an experiment file."""

import inspect
import os
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from ._model import IN_PYTHON

KEYS = {
    "features": "features.name",
    "loss": "loss.name",
    "oracle": "oracle.name",
    "rescaling": "objective.rescaling",
    "multi_class": "learner.name",
    "learner": "learner.name",
    "C": "objective.c",
    "l1": "objective.l1",
    "epsilon": "loss.epsilon",
    "class_weight": "objective.class_weight",
    "kernel": "kernel.name",
    "gamma": "kernel.gamma",
    "degree": "kernel.degree",
    "coef0": "kernel.coef0",
    "tol": "solver.tolerance",
    "max_iter": "solver.max_passes",
    "random_state": "experiment.seed",
}
LEARNERS = {"joint": "svm", "ovo": "one-vs-one", "ovr": "one-vs-rest"}
PENALTIES = {"hinge": "linear", "squared_hinge": "squared"}  # by SVC's loss
PLUGINS = "features", "loss", "oracle"
OF_TEXT = "words", "letters", "text", "letters_length", "min_count", "sublinear_tf"
OF_ANY_DATA = "scale", "unknown", "alphabet", "categorical", "keep", "numeric", *OF_TEXT
KEYS_OF_FEATURES = {f"data.{name}" for name in ("scale", "categorical", "ignore", "template", "vectors", *OF_TEXT)}
CALIBRATION_FOLDS = 5  # as in LIBSVM
Keys = dict[str, tuple[str, str]]  # by key: the parameter that set it, and its value


def text_of(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


@cache
def defaults_of(kind: type) -> dict[str, str]:
    return {name: text_of(parameter.default) for name, parameter in inspect.signature(kind).parameters.items()}


def keys_of(estimator: Any) -> Keys:
    """A parameter that has its default is left for the core to choose."""
    keys = {}
    kind: type = type(estimator)
    for name, default in defaults_of(kind).items():
        value = getattr(estimator, name, None)
        if (name in PLUGINS and not isinstance(value, str)) or (name == "kernel" and callable(value)):
            value = IN_PYTHON
        if name == "kernel" and value == "poly":
            value = "polynomial"
        if name == "multi_class":
            if value not in LEARNERS:
                raise ValueError(f"multi_class is {value!r}, but must be one of: {', '.join(LEARNERS)}")
            value = None if value == "joint" else LEARNERS[value]
        if name == "loss" and default == "hinge":
            if value not in PENALTIES:
                raise ValueError(f"loss is {value!r}, but must be one of: {', '.join(PENALTIES)}")
            if value != default:
                keys["objective.penalty"] = name, PENALTIES[value]
            continue
        if name == "l1" and value == 0:
            continue
        if name == "max_iter" and value == -1:
            value = 2**53
        if isinstance(value, np.random.RandomState):
            value = value.randint(2**31)
        if name in KEYS and value is not None and text_of(value) != default:
            keys[KEYS[name]] = name, text_of(value)
    return keys | keys_in(estimator.settings)


def keys_in(settings: Any) -> Keys:
    if not isinstance(settings, Mapping | None):
        raise TypeError(f"settings must be a dict of keys and values, not {type(settings).__name__}")
    return {key.lower(): ("settings", text_of(value)) for key, value in (settings or {}).items()}


def is_of_files(key: str) -> bool:
    if key.startswith("data."):
        return key.removeprefix("data.") not in OF_ANY_DATA
    return key.startswith(("experiment.", "evaluation.select", "evaluation.search", "evaluation.trace"))


def parameters_of(kind: type, stored: dict[str, Any]) -> dict[str, Any]:
    """Those that would train a stored model again."""
    rest = {
        key: int(value) if isinstance(value, float) and value.is_integer() else value for key, value in stored.items()
    }
    if rest.get("objective.class_weight") == "none":
        del rest["objective.class_weight"]
    if "kernel.bandwidth" in rest:
        del rest["kernel.bandwidth"]
    names = [name for name in defaults_of(kind) if KEYS.get(name) in rest]
    names_penalty = defaults_of(kind).get("loss") == "hinge"
    others = ("multi_class", "loss") if names_penalty else ("multi_class",)
    parameters = {name: rest.pop(KEYS[name]) for name in names if name not in others}
    if names_penalty and rest.pop("objective.penalty", None) == "squared":
        parameters["loss"] = "squared_hinge"
    for strategy, learner in LEARNERS.items():
        if "multi_class" in names and rest.get("learner.name") == learner:
            parameters["multi_class"] = strategy
            del rest["learner.name"]
    parameters["settings"] = {key: value for key, value in rest.items() if not is_of_files(key)}
    return parameters
