"""Tables as people have them, with no column scaled: scikit-learn's, the public ones, and generated ones."""

from collections.abc import Callable
from functools import partial

import numpy as np
import sklearn.datasets

from datasets import PUBLIC, dataset

Table = tuple[np.ndarray, np.ndarray]


def unscaled(name: str, factor: float = 1, shift: float = 0) -> Table:
    """A public set, with whole numbers again if it had them."""
    x, y = sklearn.datasets.load_svmlight_file(str(dataset(name)))
    values = factor * x.toarray() + shift
    return values if factor == 1 else values.round(), y


def wines(colour: str) -> Table:
    cells = np.loadtxt(f"{PUBLIC}/winequality/winequality-{colour}.csv", delimiter=";", skiprows=1)
    return cells[:, :-1], cells[:, -1]


def abalones() -> Table:
    """Young, grown or old, from millimetres and grams."""
    x, rings = unscaled("abalone")
    return 200 * x, np.digitize(rings, [9, 11])


def diabetics() -> Table:
    x, progress = sklearn.datasets.load_diabetes(return_X_y=True, scaled=False)
    return x, (progress > np.median(progress)).astype(int)


def sensors() -> Table:
    """Seven states, most of them rare. One reading in 500 is far off."""
    random = np.random.default_rng(1)
    y = random.choice(7, 40_000, p=[0.78, 0.15, 0.055, 0.007, 0.004, 0.002, 0.002])
    readings = 2 * random.normal(size=(7, 9))[y] + random.normal(size=(len(y), 9))
    x = readings * random.uniform(3, 20, 9) + random.uniform(0, 100, 9)
    is_off = random.random(x.shape) < 0.002
    x[is_off] *= 200 * random.normal(size=is_off.sum())
    return x.round(), y


def customers() -> Table:
    """Sums of money up to the millions, an age, a year and some flags. The label follows the sums' logarithms."""
    random = np.random.default_rng(2)
    sizes, flags = random.normal(size=(30_000, 6)), random.random((30_000, 12)) < 0.2
    age, year = random.integers(18, 80, len(sizes)), random.integers(2005, 2025, len(sizes))
    odds = sizes @ random.normal(size=6) + flags @ random.normal(size=12) + (age - 50) / 20 + (year - 2015) / 8
    return np.c_[20_000 * np.exp(1.5 * sizes), age, year, flags], (odds + random.logistic(size=len(odds)) > 1).astype(
        int
    )


def in_any_units(rows: int, columns: int, classes: int) -> Table:
    """Correlated columns, each with a unit and an offset of its own."""
    x, y = sklearn.datasets.make_classification(
        rows, columns, n_informative=columns // 2, n_redundant=columns // 4, n_classes=classes, random_state=3
    )
    random = np.random.default_rng(3)
    return (x + 10 * random.normal(size=columns)) * 10 ** random.uniform(-2, 3, columns), y


TABLES: dict[str, Callable[[], Table]] = {
    "iris": partial(sklearn.datasets.load_iris, return_X_y=True),
    "wine": partial(sklearn.datasets.load_wine, return_X_y=True),
    "breast-cancer": partial(sklearn.datasets.load_breast_cancer, return_X_y=True),
    "digits": partial(sklearn.datasets.load_digits, return_X_y=True),
    "diabetes": diabetics,
    "satimage": partial(unscaled, "satimage", 55, 85),
    "letter": partial(unscaled, "letter", 15),
    "usps": partial(unscaled, "usps", 127.5, 127.5),
    "a9a": partial(unscaled, "a9a"),
    "sensors": sensors,
    "customers": customers,
    "units-2": partial(in_any_units, 20_000, 50, 2),
    "units-5": partial(in_any_units, 5000, 20, 5),
    "units-3": partial(in_any_units, 1000, 100, 3),
}
if PUBLIC:
    TABLES |= {"abalone": abalones, "red-wine": partial(wines, "red"), "white-wine": partial(wines, "white")}
