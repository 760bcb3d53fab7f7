"""A BiLSTM tagger under any of the four losses. Its files have a word first and a chunk tag last on each line."""

import argparse
import random
import re
from collections import Counter
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

import ssvm.torch

Sentence = tuple[list[str], list[str]]
BATCH, WIDTH = 32, 64


def read(path: Path) -> list[Sentence]:
    blocks = re.split(r"\n\s*\n", path.read_text(encoding="utf-8").strip())
    rows = [[line.split() for line in block.split("\n")] for block in blocks]
    return [([row[0] for row in lines], [row[-1] for row in lines]) for lines in rows]


def clues(word: str) -> list[str]:
    shape = re.sub(r"\d+", "0", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", word)))
    return [f"word {word.lower()}", f"suffix {word[-3:]}", f"shape {shape}"]


class Tagger(nn.Module):
    def __init__(self, sentences: list[Sentence], loss: str) -> None:
        super().__init__()
        counts = Counter(clue for words, _ in sentences for word in words for clue in clues(word))
        self.numbers = {clue: number for number, clue in enumerate((c for c in counts if counts[c] > 1), 1)}
        self.tags = sorted({tag for _, tags in sentences for tag in tags})
        self.embedding = nn.Embedding(len(self.numbers) + 1, WIDTH // 2)
        self.dropout = nn.Dropout(0.3)
        self.lstm = nn.LSTM(3 * WIDTH // 2, WIDTH, batch_first=True, bidirectional=True)
        self.linear = nn.Linear(2 * WIDTH, len(self.tags))
        self.chain = ssvm.torch.Chain(self.tags, loss)

    def scores(self, batch: list[Sentence]) -> tuple[Tensor, Tensor]:
        """Those of each tag at each position, and the mask of the real positions."""
        numbers = [
            torch.tensor([[self.numbers.get(c, 0) for c in clues(word)] for word in words]) for words, _ in batch
        ]
        lengths = torch.tensor([len(own) for own in numbers])
        vectors = self.dropout(self.embedding(pad_sequence(numbers, batch_first=True)).flatten(2))
        states, _ = self.lstm(pack_padded_sequence(vectors, lengths, batch_first=True, enforce_sorted=False))
        states, _ = pad_packed_sequence(states, batch_first=True)
        return self.linear(self.dropout(states)), torch.arange(states.shape[1]) < lengths[:, None]

    def loss(self, batch: list[Sentence]) -> Tensor:
        truth = pad_sequence(
            [torch.tensor([self.tags.index(tag) for tag in tags]) for _, tags in batch], batch_first=True
        )
        scores, mask = self.scores(batch)
        return self.chain(scores, truth, mask)

    def predict(self, batch: list[Sentence]) -> list[list[str]]:
        return [[self.tags[number] for number in numbers] for numbers in self.chain.decode(*self.scores(batch))]


def chunks(tagged: list[list[str]]) -> set[tuple[int, int, str]]:
    """Each one's sentence, first position and tags."""
    found = set()
    for number, tags in enumerate(tagged):
        text = " ".join(tags) + " "
        for chunk in re.finditer(r"B-(\S+) (I-\1 )*", text):
            found.add((number, text.count(" ", 0, chunk.start()), chunk[0]))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--loss", default="crf", choices=["crf", "softmax-margin", "margin", "slack"])
    parser.add_argument("--epochs", type=int, default=8)
    arguments = parser.parse_args()
    train, test = read(arguments.train), read(arguments.test)
    random.seed(0)
    torch.manual_seed(0)
    tagger = Tagger(train, arguments.loss)
    optimiser = torch.optim.Adam(tagger.parameters(), lr=0.01)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, arguments.epochs)
    for epoch in range(1, arguments.epochs + 1):
        random.shuffle(train)
        tagger.train()
        for first in range(0, len(train), BATCH):
            optimiser.zero_grad()
            tagger.loss(train[first : first + BATCH]).backward()
            optimiser.step()
        schedule.step()
        tagger.eval()
        with torch.no_grad():
            found, true = chunks(tagger.predict(test)), chunks([tags for _, tags in test])
        print(f"epoch {epoch}: chunk F1 {200 * len(found & true) / (len(found) + len(true)):.2f}", flush=True)


if __name__ == "__main__":
    main()
