"""An invented table of people with mistyped copies, its truth, and a knowledge base for it.

python -m benchmarks.invent ROWS FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
import yaml

LATIN = [start + vowel + end for start in "bdfghjklmnprstvwz" for vowel in "aeiou" for end in ("", "n", "r", "l", "s")]
CYRILLIC = [start + vowel for start in "бвгдзклмнпрстш" for vowel in "аеиоуя"]
WEIGHTS = {"first_name": 20, "last_name": 20, "born": 20, "street": 15, "phone": 10, "email": 15}


class Inventor:
    def __init__(self, rows: int, syllables: list[str] = LATIN, seed: int = 1):
        self.rows, self.syllables, self.chance = rows, pl.Series(syllables), np.random.default_rng(seed)

    def words(self, variety: int, syllables: int = 3) -> pl.Series:
        """A few words are common and most are rare, as with real names."""
        parts = [
            self.syllables.gather(self.chance.integers(len(self.syllables), size=variety)) for _ in range(syllables)
        ]
        shares = 1 / (np.arange(variety) + 30)
        return (
            pl.select(pl.concat_str(parts))
            .to_series()
            .gather(self.chance.choice(variety, self.rows, p=shares / shares.sum()))
        )

    def digits(self, count: int) -> pl.Series:
        return pl.Series(self.chance.integers(10**count, size=self.rows)).cast(pl.String).str.zfill(count)

    def people(self) -> pl.DataFrame:
        first, last = self.words(5000, 2), self.words(100_000)
        return pl.DataFrame(
            {
                "first_name": first,
                "last_name": last,
                "born": pl.Series(self.chance.integers(-12_000, 13_000, self.rows)).cast(pl.Date).cast(pl.String),
                "street": self.digits(3) + " " + self.words(30_000) + " road",
                "city": self.words(2000),
                "phone": self.digits(3) + "-" + self.digits(7),
                "email": first + "." + last + self.digits(2) + "@post.example",
            }
        )

    def with_copies(self, originals: pl.DataFrame, slips: float = 0.15, blanks: float = 0.05) -> pl.DataFrame:
        """A quarter of the rows become copies of others, with slips and blanks. `entity` says which are one."""
        entity = np.arange(self.rows)
        is_copy = entity >= self.rows * 3 // 4
        entity[is_copy] = self.chance.integers(self.rows * 3 // 4, size=is_copy.sum())
        columns = []
        for cells in originals[entity]:
            luck = np.where(is_copy, self.chance.random(self.rows), 1)
            at = (cells.str.len_chars() * pl.Series(self.chance.random(self.rows))).cast(pl.Int64)
            draws = pl.DataFrame({"cell": cells, "luck": luck, "at": at, "digit": self.digits(1)})
            columns.append(draws.select(_as_copied(slips, blanks).alias(cells.name)).to_series())
        table = pl.DataFrame(columns).with_columns(entity=entity)[self.chance.permutation(self.rows)]
        return table.with_row_index("id", 1)


def _as_copied(slips: float, blanks: float) -> pl.Expr:
    """A slip drops a letter or changes a digit."""
    cell, luck, at = pl.col("cell"), pl.col("luck"), pl.col("at")
    typed = pl.when(cell.str.slice(at, 1).str.contains(r"\d")).then("digit").otherwise(pl.lit(""))
    mistyped = cell.str.head(at) + typed + cell.str.slice(at + 1)
    return pl.when(luck < slips).then(mistyped).when(luck >= slips + blanks).then(cell)


def rule(weights: dict[str, float], min_score: int) -> dict[str, object]:
    elements = [{"domain": name, "weight": weight} for name, weight in weights.items()]
    return {"name": " ".join(weights)[:100], "min_score": min_score, "elements": elements}


def write(folder: Path, table: pl.DataFrame, *rules: dict[str, object]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    table.drop("entity").write_csv(folder / "records.csv")
    table.select("id", "entity").write_csv(folder / "truth.csv")
    domains = [{"name": name, "type": "date" if name == "born" else "text"} for name in table.columns[1:-1]]
    (folder / "kb.yaml").write_text(
        yaml.safe_dump({"name": f"Invented in {folder.name}", "domains": domains, "rules": list(rules)})
    )


if __name__ == "__main__":
    inventor = Inventor(int(sys.argv[1]))
    write(Path(sys.argv[2]), inventor.with_copies(inventor.people()), rule(WEIGHTS, 70))
