"""Put result columns beside a user's own, losing neither."""

import polars as pl


def beside(table: pl.DataFrame, added: pl.DataFrame, suffix: str = "_input") -> pl.DataFrame:
    """A column of the table whose name is taken gets the suffix. Case is ignored, as databases ignore it."""
    reserved = {name.casefold() for name in added.columns}
    taken = reserved | {name.casefold() for name in table.columns}
    renamed = {}
    for name in table.columns:
        if name.casefold() in reserved:
            renamed[name] = name + suffix
            while renamed[name].casefold() in taken:
                renamed[name] += suffix
            taken.add(renamed[name].casefold())
    return table.rename(renamed).hstack(added)
