"""Structured-output SVMs with exact slack and margin rescaling, kernels and a proven optimum."""

from ._check import Check, check
from ._core import version as __version__
from ._crf import CRF
from ._estimators import SVC, SVR, StructuredSVM
from ._load import load
from ._studies import results, run
from ._tables import decode, hinge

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
    "results",
    "run",
]
