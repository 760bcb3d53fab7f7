"""A kernel needs no feature vector: docs/tutorials/kernel-space.md."""

import random
from collections import Counter

import ssvm


def hiding(word: str) -> str:
    """Random letters, with those of the word among them, in order but apart."""
    text = random.choices("abcdefghijklmnopqrstuvwxyz", k=20)
    place = random.randrange(4)
    for letter in word:
        text[place] = letter
        place += random.randint(1, 3)
    return "".join(text)


def spectrum(first: list[str], second: list[str]) -> list[list[int]]:
    """How many runs of three adjacent letters two strings share."""
    runs = [[Counter(text[at : at + 3] for at in range(len(text) - 2)) for text in texts] for texts in (first, second)]
    return [[sum(count * b[run] for run, count in a.items()) for b in runs[1]] for a in runs[0]]


random.seed(0)
words = ["listen", "silent"] * 250
texts = list(map(hiding, words))
models = {"spectrum": ssvm.SVC(kernel=spectrum), "subsequence": ssvm.SVC(kernel="subsequence")}
errors = {}
for name, model in models.items():
    errors[name] = 1 - model.fit(texts[:200], words[:200]).score(texts[200:], words[200:])
    print(f"{name}: {errors[name]:.1%} wrong; the first support vector is {model.support_vectors_[0]!r}")
