"""Iqbal and Aggarwal's Tables 3 to 6, for a model and photos whose classes are known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._text import printable
from .model import Model
from .segments import Floats

INTERVAL, MOST_INTERVALS = 100, 10


@dataclass(frozen=True)
class Evaluation:
    classes: list[Any]
    training: int
    """The number of photos that the model learned from."""
    confusion: NDArray[np.int64]
    """A row for each true class, and a column for each class given."""
    ranks: list[NDArray[np.intp]]
    """For each class, the places of its own photos among all, ranked for that class."""

    def tables(self) -> str:
        totals, retrieved = self.confusion.sum(axis=1), self.confusion.sum(axis=0)
        correct, tested = self.confusion.diagonal(), int(self.confusion.sum())
        hits = [int((ranks < len(ranks)).sum()) for ranks in self.ranks]
        step = INTERVAL * -(-tested // (INTERVAL * MOST_INTERVALS))
        firsts = range(0, tested, step)
        overall = [tested + self.training, self.training, tested, correct.sum()]
        tables = {
            "Table 3: overall retrieval rate": [
                ["Total", "Training", "Effective", "Correct", "Retrieval rate"],
                [*overall, _percent(correct.sum(), tested)],
            ],
            "Table 4: recall and precision": [
                ["Class", "Total", "Retrieved", "Correct", "Recall", "Precision"],
                *(
                    [name, t, r, c, _percent(c, t), _percent(c, r)]
                    for name, t, r, c in zip(self.classes, totals, retrieved, correct, strict=True)
                ),
            ],
            "Table 5: confusion matrix, a row for each true class": [
                ["Class", *self.classes],
                *([name, *row] for name, row in zip(self.classes, self.confusion, strict=True)),
            ],
            "Table 6: a class's own photos among its best matches, and efficiency": [
                ["Class", *(f"{a + 1}-{min(a + step, tested)}" for a in firsts), "T", "Q", "Q/T"],
                *(
                    [
                        name,
                        *np.bincount(r // step, None, len(firsts)),
                        len(r),
                        q,
                        _percent(q, len(r)),
                    ]
                    for name, r, q in zip(self.classes, self.ranks, hits, strict=True)
                ),
            ],
        }
        return "\n\n".join(f"{title}\n{_aligned(rows)}" for title, rows in tables.items())


def evaluate(model: Model, features: Floats, labels: NDArray[Any]) -> Evaluation:
    classes, given = model.classes.tolist(), model.predict(features)
    confusion = [[((labels == a) & (given == b)).sum() for b in classes] for a in classes]
    orders = [model.ranking(features, label, "examples", None)[0] for label in classes]
    ranks = [np.flatnonzero(labels[o] == label) for o, label in zip(orders, classes, strict=True)]
    return Evaluation(classes, len(model.examples), np.array(confusion), ranks)


def _percent(part: int, whole: int) -> str:
    return f"{part / whole:.2%}" if whole else "-"


def _aligned(rows: Any) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    )
