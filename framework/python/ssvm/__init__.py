"""Structured-output SVMs with exact slack and margin rescaling, kernels and a proven optimum."""

import importlib
from types import ModuleType

# A process gets the C++ library that it loads first. NumPy's may be newer than the core's, and SciPy then needs it.
import numpy  # noqa: F401

from ._check import Check, check
from ._core import version as __version__
from ._crf import CRF
from ._estimators import SVC, SVR, StructuredSVM
from ._load import load
from ._scores import decode, hinge, log_loss, marginals
from ._studies import results, run

__all__ = [
    "CRF",
    "SVC",
    "SVR",
    "Check",
    "StructuredSVM",
    "__version__",
    "check",
    "decode",
    "hinge",
    "load",
    "log_loss",
    "marginals",
    "results",
    "run",
]


def __getattr__(name: str) -> ModuleType:
    """A framework is imported only once its module is asked for."""
    if name in ("torch", "jax"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
