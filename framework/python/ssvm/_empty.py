"""An example of no positions teaches nothing and has one output. The core takes none, so they are kept from it."""

from collections.abc import Callable
from typing import Any

import numpy as np

OF_POSITIONS = "chain", "segments", "dependency", "subset"  # the features whose output is a list


class EmptyExamples:
    def __init__(self, X: Any) -> None:
        is_listed = isinstance(X, list | tuple) or getattr(X, "ndim", 0) == 1
        examples = X if is_listed else []
        self.is_empty = [isinstance(x, list | tuple | np.ndarray) and len(x) == 0 for x in examples]

    def __bool__(self) -> bool:
        return any(self.is_empty)

    def left_out_of(self, values: Any) -> Any:
        """Of X, or of what has an entry for each of its examples."""
        if not self or not hasattr(values, "__len__"):
            return values
        if len(values) != len(self.is_empty):
            raise ValueError(f"X has {len(self.is_empty)} examples, and what goes with it has {len(values)}")
        for e, value in enumerate(values):
            if self.is_empty[e] and hasattr(value, "__len__") and len(value) > 0:
                raise ValueError(f"example {e}: it is empty, and has {len(value)} labels or weights")
        return [value for value, is_empty in zip(values, self.is_empty, strict=True) if not is_empty]

    def answers(self, X: Any, answer: Callable[[Any], Any], empty: Callable[[], Any]) -> list[Any]:
        """`answer` is asked for the others."""
        others = iter([] if all(self.is_empty) else answer(self.left_out_of(X)))
        return [empty() if is_empty else next(others) for is_empty in self.is_empty]
