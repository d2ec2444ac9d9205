"""What scores take from the rest of the table: how rare each value is, and each run of letters."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kb.standardise import MISSING, Column
from tabular.kernels import Bytes, Ints

Shares = NDArray[np.float32]


class Rarities(NamedTuple):
    """Kept with a run, so that a few of its rows score among themselves as they did in the whole table."""

    values: Shares  # [row, field that a rule weighs by rarity]
    fragments: Bytes  # [field that is compared by fragments, bucket]

    def save(self, folder: Path) -> None:
        for name, array in self._asdict().items():
            np.save(folder / f"rare-{name}.npy", array)

    @classmethod
    def load(cls, folder: Path, rows: Ints) -> Self:
        values = np.load(folder / "rare-values.npy", mmap_mode="r")
        return cls(np.array(values[rows]), np.load(folder / "rare-fragments.npy"))


def rarity_of_rows(column: Column) -> Shares:
    """1 for a value that only the two compared rows have, falling with the logarithm of its count to 0."""
    counts = np.bincount(column.codes - MISSING, minlength=len(column.texts) + 1)
    rarity = 1 - np.log(np.maximum(counts - 1, 1)) / np.log(max(len(column.codes), 2))
    return np.asarray(rarity, np.float32)[column.codes - MISSING]
