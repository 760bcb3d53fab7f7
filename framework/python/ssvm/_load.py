"""Model files as estimators."""

import json
import os
from typing import Any

import numpy as np

from . import _core
from ._crf import CRF
from ._estimators import SVC, SVR, StructuredSVM
from ._keys import parameters_of
from ._model import IN_PYTHON, SUPPORT_EXAMPLES, Callbacks, Model
from ._objects import ObjectKernel, lines_of_text

BY_NAME: dict[str, Any] = {"CRF": CRF, "SVC": SVC, "SVR": SVR, "StructuredSVM": StructuredSVM}


def kind_of(model: Model) -> Any:
    if model.notes.get("estimator") in BY_NAME:
        return BY_NAME[model.notes["estimator"]]
    if model.callbacks.see_outputs:
        return StructuredSVM
    return {"classes": SVC, "numbers": SVR}.get(model.outputs.kind, StructuredSVM)


def load(
    path: str | os.PathLike[str],
    *,
    features: Any = None,
    loss: Any = None,
    oracle: Any = None,
    kernel: Any = None,
    first_index: int | str = "auto",
) -> SVC | SVR | StructuredSVM:
    """Opens a model of `save` or of the program. A file holds no Python code: give again what training was given.

    first_index says whether a matrix's first column is the index 0 or 1 of an svmlight file.
    """
    os.stat(path)
    core = _core.Model.load(os.fsencode(path))
    if str(first_index) not in ("auto", "0", "1"):
        raise ValueError(f"first_index is {first_index!r}, but must be 'auto', 0 or 1")
    if first_index != "auto":
        core.set_first_index(str(first_index))
    given = {"features": features, "loss": loss, "oracle": oracle, "kernel": kernel}
    stored = core.settings()
    needed = [kind for kind in given if stored.get(f"{kind}.name") == IN_PYTHON]
    is_opaque = "features" in needed
    needed = ["features"] if is_opaque else needed
    if json.loads(core.facts().get("python", "{}")).get("items"):
        # The structure is its own oracle, unless it was trained with another.
        needed = ["features", *(kind for kind in needed if kind != "oracle" or oracle is not None)]
    if needed != [kind for kind in given if given[kind] is not None]:
        arguments = "".join(f", {kind}=..." for kind in needed)
        raise TypeError(
            f"{path} holds no Python code, and must be given what it was trained with: load(path{arguments})"
        )
    code = given | {"features": stored["features.name"] if features is None else features}
    if SUPPORT_EXAMPLES in core.facts():
        code["kernel"] = ObjectKernel(kernel, lines_of_text(core.facts()[SUPPORT_EXAMPLES]))
    model = Model(core, Callbacks.of(**code))
    kind = kind_of(model)
    parameters = CRF._parameters_of(stored) if kind is CRF else parameters_of(kind, stored)
    parameters |= {name: given[name] for name in needed}
    if is_opaque and kind is StructuredSVM:
        parameters["loss"] = "auto"
    if parameters.get("oracle") == IN_PYTHON:
        parameters["oracle"] = "auto"
    estimator: SVC | SVR | StructuredSVM = kind(**parameters)
    estimator._adopt(model)
    if "features" not in needed and model.is_single and model.notes and model.object_kernel is None:
        if model.expected.names:
            estimator.feature_names_in_ = np.array(model.expected.names, dtype=object)
        if model.expected.width:
            estimator.n_features_in_ = model.expected.width
    return estimator
