"""An index in a file: a ZIP archive of arrays, whose checksums reveal any damage. It holds its own reference."""

import io
import os
import zipfile
from dataclasses import asdict, is_dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import numpy as np
import polars as pl
from pydantic import TypeAdapter

from matching.engine.fuzzy.index import Index, build_index
from matching.engine.fuzzy.options import Comparison, IndexMode
from matching.engine.work import Work
from tabular.errors import InputError, require_choice
from tabular.options import Notation
from tabular.staging import staged

Outcome = Literal["stored", "reused", "rebuilt"]

MARK = "matchwell-index"
FORMAT = b"4"  # Raise it with any change to what is stored, or to how values are standardised, weighed or indexed.


class OutdatedIndexError(InputError):
    """The index is sound, but must be built again."""


def stored_index(
    path: str | os.PathLike[str],
    table: pl.DataFrame,
    comparison: Comparison,
    mode: IndexMode = "keep-current",
    notation: Notation = Notation(),
    work: Work = Work(),
) -> tuple[Index, Outcome]:
    """The index of this very table under these very settings, from the file or else saved to it, as the mode allows."""
    require_choice("index mode", mode, get_args(IndexMode))
    outcome: Outcome = "stored"
    if mode == "reuse" or (mode == "keep-current" and Path(path).exists()):
        try:
            return open_index(path, comparison.in_reference(table.columns), notation, table), "reused"
        except OutdatedIndexError:
            if mode == "reuse":
                raise
            outcome = "rebuilt"
    index = build_index(table, comparison, notation, work)
    save_index(index, path)
    return index, outcome


def save_index(index: Index, path: str | os.PathLike[str]) -> None:
    path = Path(path)
    if path.exists() and not _is_marked(path):
        raise InputError(
            f"'{path}' is not a Matchwell index, and would be overwritten. Move it, or choose another file."
        )
    with staged(path.resolve().parent) as stage, zipfile.ZipFile(stage / path.resolve().name, "w") as archive:
        archive.writestr(MARK, FORMAT)
        _write(archive, "index", index, Index)


def open_index(
    path: str | os.PathLike[str],
    comparison: Comparison,
    notation: Notation = Notation(),
    table: pl.DataFrame | None = None,
) -> Index:
    """Refuses an index that has other settings or, where `table` is given, other rows."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"There is no index '{path}'.")
    try:
        with zipfile.ZipFile(path) as archive:
            index: Index | None = _read(archive, "index", Index) if archive.read(MARK) == FORMAT else None
    except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile) as error:
        if isinstance(error, PermissionError):
            raise InputError(f"Could not read the index '{path}': {error.strerror}.") from None
        what = "is damaged" if _is_marked(path) else "is damaged, or is not a Matchwell index"
        raise InputError(f"The index '{path}' {what}. Delete it and store it again.") from None

    def outdated(cause: str) -> OutdatedIndexError:
        return OutdatedIndexError(f"The index '{path}' {cause}. Store it again, or have it kept current.")

    if index is None:
        raise outdated("was stored by another version of Matchwell")
    comparison = comparison.in_reference((index.table if table is None else table).columns)
    stored, wanted = _settings(index.comparison, index.notation), _settings(comparison, notation)
    if different := [name for name in wanted if stored[name] != wanted[name]]:
        raise outdated(f"was stored with other settings: {different[0]}")
    if table is not None and not (table.schema == index.table.schema and table.equals(index.table)):
        raise outdated("is out of date: the reference has changed")
    return replace(index, comparison=comparison)


def _settings(comparison: Comparison, notation: Notation) -> dict[str, object]:
    """All that shapes an index. The input's column names and the columns' minimums do not."""
    typed = any(each.domain and each.domain.type != "text" for each in comparison.columns)
    return {
        "the fuzzy columns": [each.reference_name for each in comparison.fuzzy],
        "the exact columns": [each.reference_name for each in comparison.exact],
        "the columns' weights": [each.weight for each in comparison.fuzzy],
        "the numbers that must agree": [each.numbers for each in comparison.fuzzy],
        "the domains": [each.domain for each in comparison.columns],
        "the delimiters": set(comparison.delimiters),
        "whether case counts": comparison.case_counts,
        "whether accents count": comparison.accents_count,
        "the date order or decimal mark": typed and asdict(notation),
    }


def _is_marked(path: Path) -> bool:
    """An archive starts with its first member's name, which even a cut-off file still has."""
    try:
        with path.open("rb") as file:
            return MARK.encode() in file.read(64)
    except OSError:
        return False


def _parts(kind: Any) -> dict[str, Any]:
    """The typed parts of a record of arrays; none for anything that is stored whole."""
    is_record = hasattr(kind, "_fields") or (is_dataclass(kind) and kind not in (Comparison, Notation))
    return get_type_hints(kind) if is_record else {}


def _write(archive: zipfile.ZipFile, name: str, value: Any, kind: Any) -> None:
    if parts := _parts(kind):
        for part, part_kind in parts.items():
            _write(archive, f"{name}/{part}", getattr(value, part), part_kind)
    elif get_origin(kind) is list:
        _write(archive, f"{name}/count", len(value), int)
        for place, item in enumerate(value):
            _write(archive, f"{name}/{place}", item, get_args(kind)[0])
    elif isinstance(value, np.ndarray):
        with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
            np.save(file, value)
    elif kind in (pl.DataFrame, pl.Series):
        archive.writestr(f"{name}.arrow", pl.DataFrame(value).write_ipc(None, compression="lz4").getbuffer())
    else:
        archive.writestr(f"{name}.json", TypeAdapter(kind).dump_json(value))


def _read(archive: zipfile.ZipFile, name: str, kind: Any) -> Any:
    if parts := _parts(kind):
        return kind(**{part: _read(archive, f"{name}/{part}", part_kind) for part, part_kind in parts.items()})
    if get_origin(kind) is list:
        return [_read(archive, f"{name}/{at}", get_args(kind)[0]) for at in range(_read(archive, f"{name}/count", int))]
    if kind in (pl.DataFrame, pl.Series):
        table = pl.read_ipc(archive.read(f"{name}.arrow"))
        return table if kind is pl.DataFrame else table.to_series()
    if kind in (int, bool, Comparison, Notation):
        return TypeAdapter(kind).validate_json(archive.read(f"{name}.json"))
    return np.load(io.BytesIO(archive.read(f"{name}.npy")))
