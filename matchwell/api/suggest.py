"""`matchwell.suggest`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from matching.engine.options import Against
from matching.engine.suggest.suggestion import Suggestion, suggest_rules
from matching.engine.work import Progress, Work
from tabular.errors import InputError
from tabular.locations import is_database_url
from tabular.options import Notation, ReadOptions
from tabular.read import Source, read_second_table, read_table
from tabular.staging import staged
from tabular.write import Target, refuse_overwrite


def suggest(
    source: Source,
    out: Target | None = None,
    *,
    key: str | None = None,
    ignore: Sequence[str] = (),
    against: Source | None = None,
    against_key: str | None = None,
    against_reading: ReadOptions = ReadOptions(),
    against_notation: Notation = Notation(),
    reading: ReadOptions = ReadOptions(),
    notation: Notation = Notation(),
    threads: int | None = None,
    progress: Progress = lambda stage, share: None,
) -> Suggestion:
    """Write a knowledge base that finds a table's duplicates, with no labels. With `out`, also save it as YAML.

    The result is what `match` takes as its knowledge base. Bad input raises `InputError`.
    """
    check_knowledge_file(out, [source, against])
    work = Work(progress, threads)
    work.part(0, 0.1, "Reading")
    table = read_table(source, reading)
    is_file = isinstance(source, str | os.PathLike) and not is_database_url(source)
    name = Path(str(source)).stem.strip()[:200] if is_file else ""
    columns = [ignore] if isinstance(ignore, str) else ignore
    other = None
    if against is not None:
        other = Against(read_second_table(against, against_reading, "against"), against_key, notation=against_notation)
    suggestion = suggest_rules(table, name or "Suggested", key, columns, notation, work.part(0.1, 1), other)
    write_knowledge_file(suggestion, out)
    return suggestion


def check_knowledge_file(out: Target | None, inputs: Iterable[object]) -> None:
    if out is not None:
        refuse_overwrite([out], inputs)
        if is_database_url(out) or Path(out).suffix.lower() not in (".yaml", ".yml") or Path(out).is_dir():
            raise InputError("A knowledge base is written to a YAML file. Give a file name, such as rules.yaml.")


def write_knowledge_file(suggestion: Suggestion, out: Target | None) -> None:
    if out is not None:
        with staged(Path(out).parent) as stage:
            (stage / Path(out).name).write_text(suggestion.to_yaml(), encoding="utf-8")
