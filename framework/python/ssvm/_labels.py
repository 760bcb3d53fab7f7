"""Labels of any type, and the texts by which the core and model files know them."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from . import _core

UNKNOWN = "?"


def as_list(values: Any) -> list[Any]:
    """With Python's own scalars in place of NumPy's."""
    if hasattr(values, "tolist"):
        return list(values.tolist())
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def number_or_text(text: str) -> Any:
    for kind in int, float:
        with suppress(ValueError):
            return kind(text)
    return text


class Spelling:
    def __init__(self, labels: dict[str, Any]) -> None:
        self.labels = labels
        self._texts = {label: text for text, label in labels.items()}
        self._are_numbers = not any(isinstance(label, str) for label in labels.values())

    @staticmethod
    def of(labels: Iterable[Any], are_members: bool = False) -> "Spelling":
        """Each as it prints, unless two would then be one, as "7" and "007" are. A set trims its members."""
        distinct = list(dict.fromkeys(labels))
        with suppress(TypeError):
            distinct = sorted(distinct)

        def is_sound(text: str) -> bool:
            return (
                text.isprintable()
                and text != ""
                and not (are_members and (text.startswith('"') or text != text.strip()))
            )

        for spell in str, repr:
            texts = [spell(label) for label in distinct]
            if all(map(is_sound, texts)) and _core.count_distinct(texts) == len(texts):
                return Spelling(dict(zip(texts, distinct, strict=True)))
        return Spelling({str(number): label for number, label in enumerate(distinct)})

    @staticmethod
    def of_texts(texts: list[str]) -> "Spelling":
        """For a model that the program trained: numbers if all are."""
        labels = [number_or_text(text) for text in texts]
        are_numbers = all(not isinstance(label, str) and np.isfinite(label) for label in labels)
        return Spelling(dict(zip(texts, labels if are_numbers else texts, strict=True)))

    def text(self, label: Any) -> str:
        return self._texts.get(label) or str(label)

    def label(self, text: str) -> Any:
        """The core may add labels of its own: a tag that mends a scheme, or a head further on than any in training."""
        if text in self.labels:
            return self.labels[text]
        return number_or_text(text) if self._are_numbers else text
