from collections.abc import Iterable

from tabular.columns import find_column


def column_for(name: str, columns: Iterable[str]) -> str | None:
    """The first column of this name. It is only offered, so several that fit are no error."""
    return next((column for column in columns if find_column([column], name)), None)
