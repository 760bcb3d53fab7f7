"""tag_with_dicts.py PACKAGE TRAIN TEST

Fits the CRF of ssvm or of sklearn_crfsuite on dicts of words, suffixes, shapes and tags, with c1 = c2 = 0.1 and at most
100 iterations. Prints the fit's seconds, the megabytes that it added to the peak, the model's bytes and its status,
and then the test set's tags.
"""

import importlib
import resource
import sys
import time
from pathlib import Path

Token = list[str]


def features_at(sentence: list[Token], place: int) -> dict[str, object]:
    word = sentence[place][0]
    features: dict[str, object] = {"bias": 1.0, "end3": word[-3:], "end2": word[-2:], "digits": word.isdigit()}
    for offset in -1, 0, 1:
        if not 0 <= place + offset < len(sentence):
            features[f"{offset}:outside"] = True
            continue
        word, tag, _ = sentence[place + offset]
        own = {"word": word.lower(), "title": word.istitle(), "upper": word.isupper(), "tag": tag, "kind": tag[:2]}
        features |= {sys.intern(f"{offset}:{name}"): value for name, value in own.items()}
    return features


def read(path: str) -> tuple[list[list[dict[str, object]]], list[list[str]]]:
    blocks = Path(path).read_text().strip().split("\n\n")
    sentences = [[line.split() for line in block.splitlines()] for block in blocks]
    dicts = [[features_at(sentence, place) for place in range(len(sentence))] for sentence in sentences]
    return dicts, [[token[-1] for token in sentence] for sentence in sentences]


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def main(package: str, train: str, test: str) -> None:
    threads = {"n_jobs": 1} if package == "ssvm" else {}
    kind = importlib.import_module(package).CRF
    crf = kind(c1=0.1, c2=0.1, max_iterations=100, all_possible_transitions=True, **threads)
    dicts, tags = read(train)
    before, start = peak_megabytes(), time.perf_counter()
    crf.fit(dicts, tags)
    print(time.perf_counter() - start, peak_megabytes() - before, crf.size_, getattr(crf, "status_", "unproven"))
    for predicted in crf.predict(read(test)[0]):
        print(*predicted, sep="\n", end="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
