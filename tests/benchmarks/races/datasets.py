"""The races' data as plain files, which every peer can read: public sets, or generated ones of the same kinds."""

import gzip
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial import Delaunay

PUBLIC = os.environ.get("SSVM_DATA", "")
FOLDER = Path("build/bench") / ("public" if PUBLIC else "generated")
FASHION = Path("/usr/share/datasets/fashion-mnist")
Random = np.random.Generator


def line_of(head: object, values: Iterable[float]) -> str:
    return f"{head} " + " ".join(f"{index}:{value:.4g}" for index, value in enumerate(values, 1) if value) + "\n"


def sequences(random: Random, count: int, labels: int = 26, lengths: tuple[int, int] = (3, 13)) -> Iterator[str]:
    shapes = np.random.default_rng(0).random((labels, 128)) ** 3 * 0.5 + 0.1
    for qid in range(1, count + 1):
        label = 0
        for _ in range(random.integers(*lengths)):
            label = (label + 1) % labels if random.random() < 0.5 else int(random.integers(labels))
            yield line_of(f"{label + 1} qid:{qid}", (random.random(128) < shapes[label]).astype(float))


def clouds(random: Random, count: int, labels: int, features: int, spread: float) -> Iterator[str]:
    centres = np.random.default_rng(0).random((labels, 3, features))
    for label in random.integers(labels, size=count):
        yield line_of(label + 1, centres[label, random.integers(3)] + spread * random.normal(size=features))


def documents(random: Random, count: int) -> Iterator[str]:
    for label in random.integers(20, size=count):
        shift = np.where(random.random(150) < 0.1, 997 * label, 0)
        words = np.unique(((30000 ** random.random(150)).astype(int) + shift) % 30000)
        yield f"{label + 1} " + " ".join(f"{word + 1}:{len(words) ** -0.5:.4g}" for word in words) + "\n"


def indicators(random: Random, count: int) -> Iterator[str]:
    weights = np.random.default_rng(0).normal(size=120)
    for row in random.random((count, 120)) < 0.12:
        yield line_of("+1" if row @ weights + 2 * random.normal() > 0 else "-1", row.astype(float))


def chunked(random: Random, count: int) -> Iterator[str]:
    for _ in range(count):
        for kind in random.integers(6, size=random.integers(3, 12)):
            for place in range(random.integers(1, 4)):
                part = 2 * kind + (place > 0) if random.random() < 0.97 else random.integers(12)
                yield f"w{kind}.{random.zipf(1.5) % 3000} P{part} {'BI'[place > 0]}-K{kind}\n"
        yield "\n"


def tagged(random: Random, count: int, labels: int, words: int) -> Iterator[str]:
    weights = np.random.default_rng(0).normal(size=(words, labels))
    for row in random.random((count, words)) < 20 / words:
        scores = weights[row].sum(axis=0) + 2 * random.normal(size=labels)
        yield line_of(",".join(map(str, np.argsort(scores)[-3:])), row.astype(float))


STAND_INS: dict[str, Callable[[Random], Iterator[str]]] = {
    "ocr": lambda random: sequences(random, 2000),
    "letter": lambda random: clouds(random, 8000, 26, 16, 0.2),
    "satimage": lambda random: clouds(random, 4400, 6, 36, 0.5),
    "usps": lambda random: clouds(random, 4000, 10, 256, 1.2),
    "news20": lambda random: documents(random, 8000),
    "a9a": lambda random: indicators(random, 12000),
    "bibtex": lambda random: tagged(random, 4000, 150, 1800),
    "delicious": lambda random: tagged(random, 8000, 500, 500),
    "conll2000": lambda random: chunked(random, 2000),
}


def kept(name: str, make: Callable[[], Iterable[str]]) -> Path:
    path = FOLDER / name
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(make()))
    return path


def dataset(name: str, split: str = "train") -> Path:
    if not PUBLIC:
        return kept(f"{name}.{split}", lambda: STAND_INS[name](np.random.default_rng(1 + (split == "test"))))
    stem = "folds1-9" if name == "ocr" else split
    return kept(f"{name}.{split}", lambda: gzip.open(next(Path(PUBLIC, name).glob(f"{stem}.*.gz")), "rt"))


def fashion(count: int, split: str = "train") -> Path:
    """The first pictures of Debian's Fashion-MNIST, with pixels from 0 to 1 and labels from 1 to 10."""

    def content(kind: str, header: int) -> np.ndarray:
        name = f"{'t10k' if split == 'test' else split}-{kind}-ubyte.gz"
        return np.frombuffer(gzip.decompress((FASHION / name).read_bytes()), np.uint8, offset=header)

    def lines() -> Iterator[str]:
        pictures = content("images-idx3", 16).reshape(-1, 28 * 28)[:count] / 255
        return map(line_of, content("labels-idx1", 8) + 1, pictures)

    return kept(f"fashion-{count}.{split}", lines)


def two_classes(path: Path) -> Path:
    """Labels up to 5 against the rest."""
    rows = (line.split(" ", 1) for line in path.open())
    return kept(f"{path.name}.two", lambda: (("+1 " if int(label) <= 5 else "-1 ") + rest for label, rest in rows))


def sample(path: Path, count: int) -> Path:
    """A seeded choice of its lines."""
    return kept(
        f"{path.name}.{count}", lambda: np.random.default_rng(1).permutation(path.read_text().splitlines(True))[:count]
    )


def as_one_example(path: Path) -> Path:
    return kept(f"{path.name}.one", lambda: (line.replace(" ", " qid:1 ", 1) for line in path.open()))


def folds(path: Path, count: int) -> Iterator[tuple[Path, Path]]:
    """The rows that each fold trains on, and those that it leaves out."""

    def rows(fold: int, are_left_out: bool) -> Iterator[str]:
        return (line for number, line in enumerate(path.open()) if (number % count == fold) == are_left_out)

    for fold in range(count):
        name = f"{path.name}.fold{fold}"
        yield kept(f"{name}.in", partial(rows, fold, False)), kept(f"{name}.out", partial(rows, fold, True))


def ten_times(path: Path) -> Path:
    """Every example ten times over, which on the mean risk is the same problem."""
    return kept(f"{path.name}.ten", lambda: (re.sub(r"qid:", f"qid:{i}-", path.read_text()) for i in range(10)))


def with_raw_columns(path: Path) -> Path:
    """Each line also gets ten times its number of features, as a length, and a year."""

    def lines() -> Iterator[str]:
        random = np.random.default_rng(1)
        for line in path.open():
            length, year = 10 * line.count(":") + random.integers(10), random.integers(1990, 2025)
            yield f"{line.rstrip()} 9000001:{length} 9000002:{year}\n"

    return kept(f"{path.name}.raw", lines)


def words_in_context() -> Path:
    """The first 3,000 sentences of CoNLL-2000, with each token's word and part of speech, and its neighbours'."""

    def lines() -> Iterator[str]:
        indices: dict[tuple[int, int, str], int] = {}
        for qid, sentence in enumerate(dataset("conll2000").read_text().split("\n\n")[:3000], 1):
            tokens = [line.split() for line in sentence.splitlines()]
            for at, token in enumerate(tokens):
                near = range(max(at - 1, 0), min(at + 2, len(tokens)))
                names = ((other - at, column, tokens[other][column]) for other in near for column in (0, 1))
                own = sorted(indices.setdefault(name, len(indices) + 1) for name in names)
                yield f"{token[-1]} qid:{qid} " + " ".join(f"{index}:1" for index in own) + "\n"

    return kept("words", lines)


def short_sequences() -> Path:
    """Each has 5^7 labellings."""
    return kept("short", lambda: sequences(np.random.default_rng(1), 300, 5, (7, 8)))


def long_chains(length: int) -> Path:
    """100,000 positions in all, with 5 labels that come in runs, and 10 Gaussian features."""

    def lines() -> Iterator[str]:
        random = np.random.default_rng(1)
        centres, label = 0.5 * random.normal(size=(5, 10)), 0
        for position in range(100_000):
            label = label if random.random() < 0.8 else int(random.integers(5))
            yield line_of(f"{label + 1} qid:{position // length + 1}", centres[label] + random.normal(size=10))

    return kept(f"chains-{length}", lines)


def many_targets() -> Path:
    def lines() -> Iterator[str]:
        random = np.random.default_rng(1)
        weights = random.normal(size=10)
        for row in random.normal(size=(320_000, 10)):
            yield line_of(f"{5 + row @ weights + random.normal():.4f}", row)

    return kept("targets", lines)


def raw_amounts() -> Path:
    """1,000 rows of an age and four sums of money, up to the millions. The label follows their logarithms."""

    def lines() -> Iterator[str]:
        random = np.random.default_rng(1)
        weights = random.normal(size=4)
        for sizes in random.normal(size=(1000, 4)):
            label = "+1" if sizes @ weights + random.normal() > 0 else "-1"
            yield line_of(label, [int(random.integers(18, 80)), *(20_000 * np.exp(1.5 * sizes))])

    return kept("amounts", lines)


def many_classes() -> Path:
    """Two texts of each class, on 20,000 words. Half of a text's words are its class's own; the rest follow Zipf."""
    classes = 10_000

    def lines() -> Iterator[str]:
        random = np.random.default_rng(1)
        own_words = random.integers(20_000, size=(classes, 20))
        for label in np.tile(np.arange(classes), 2):
            words = np.union1d(random.choice(own_words[label], 10), (20_000 ** random.random(10)).astype(int))
            yield f"{label + 1} " + " ".join(f"{word + 1}:{len(words) ** -0.5:.4g}" for word in words) + "\n"

    return kept(f"classes-{classes}", lines)


def superpixels(classes: int) -> tuple[Path, Path]:
    """The nodes and edges of 40 planar graphs. Each has 150 points in the plane, in five regions of one class each."""
    random = np.random.default_rng(1)
    colours = random.normal(size=(classes, 20))
    nodes: list[str] = []
    edges: list[str] = []
    for qid in range(1, 41):
        points, centres = random.random((150, 2)), random.random((5, 2))
        regions = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
        labels = random.integers(classes, size=5)[regions]
        rows = colours[labels] + 2.5 * random.normal(size=(150, 20))
        nodes += [line_of(f"{label + 1} qid:{qid}", row) for label, row in zip(labels, rows, strict=True)]
        sides = np.sort(Delaunay(points).simplices)[:, [[0, 1], [0, 2], [1, 2]]]
        for a, b in np.unique(sides.reshape(-1, 2), axis=0):
            edges.append(line_of(f"{qid} {a} {b}", [1, np.exp(-np.mean((rows[a] - rows[b]) ** 2) / 12)]))
    return kept(f"superpixels-{classes}", lambda: nodes), kept(f"superpixels-{classes}.edges", lambda: edges)
