"""A domain's lists, spelt as the values that they are applied to. Building them is what finds their contradictions."""

from dataclasses import dataclass
from itertools import chain

import polars as pl

from kb.document import Domain
from kb.entries import describe, entries_of
from kb.kinds import KINDS, Kind
from kb.terms import rewrite
from kb.typed import LIST_NOTATION, parse
from kb.words import Spelling, words
from tabular.errors import InputError


@dataclass(frozen=True)
class Knowledge:
    kind: Kind
    terms: dict[str, str]
    missing: list[str]
    # One row for each listed spelling's `key`: its `value` as typed and its `status`; the correct value that it stands
    # for, as typed (`leader`), standardised (`text`) and parsed (`number`). None where nothing is listed.
    entries: pl.DataFrame | None

    def spell(self, plain: pl.Series) -> pl.Series:
        """Texts that are reduced to words, as the lists spell them."""
        return self.kind.tidy(rewrite(plain, self.terms))


def knowledge_of(domain: Domain, spelling: Spelling = Spelling()) -> Knowledge:
    try:
        return _build(domain, spelling)
    except ValueError as error:  # Lists that were checked can still clash under a lookup's own delimiters.
        raise InputError(f"Domain '{domain.name}': {error}.") from None


def _build(domain: Domain, spelling: Spelling) -> Knowledge:
    bare = Knowledge(KINDS[domain.kind], _terms(domain, spelling), [], None)
    missing = []
    if domain.missing:
        listed = pl.Series(domain.missing)
        plain = words(listed, spelling)
        missing = [*plain, *bare.spell(plain), *_standard(listed, plain, domain)["text"]]
    return Knowledge(bare.kind, bare.terms, missing, _entries(domain, bare, spelling))


def _entries(domain: Domain, bare: Knowledge, spelling: Spelling) -> pl.DataFrame | None:
    synonyms = bare.kind.synonyms()
    if not (synonyms or domain.has_lists()):
        return None
    entries = _keyed(entries_of(dict(domain)), domain, bare, spelling)
    _refuse_contradictions(entries)
    if synonyms:
        entries = _overruling(entries, _keyed(entries_of({"synonyms": synonyms}), domain, bare, spelling))
    if domain.corrections:
        # An error's correction is a correct value, unless it is listed as something else.
        implied = entries_of({"values": list(domain.corrections.values())})
        entries = pl.concat([entries, _keyed(implied, domain, bare, spelling)])
    return _with_chains_followed(entries.unique("key", keep="first", maintain_order=True))


def check_lists(domain: Domain) -> None:
    """Raises ValueError for the first thing wrong with the domain's terms and values."""
    lists = (domain.values, domain.invalid, domain.synonyms, *domain.synonyms.values(), *domain.corrections.items())
    listed = pl.Series(list(chain.from_iterable(lists)), dtype=pl.String)
    if len(blank := listed.filter(~listed.str.contains(r"[\p{L}\p{N}]"))):
        raise ValueError(f"the value '{blank[0]}' has no letter or digit, so it always counts as missing")
    _build(domain, Spelling())


def _terms(domain: Domain, spelling: Spelling) -> dict[str, str]:
    if not domain.terms:
        return {}
    olds, news = (words(pl.Series(list(side)), spelling) for side in (domain.terms, domain.terms.values()))
    terms: dict[str, str] = {}
    for typed, old, new in zip(domain.terms, olds, news, strict=True):
        if not old:
            raise ValueError(f"the term '{typed}' has no letter or digit, so no word can equal it")
        if terms.setdefault(old, new) != new:
            raise ValueError(f"the term '{typed}' is listed twice, with different replacements")
    return terms


def _standard(typed: pl.Series, keys: pl.Series, domain: Domain) -> pl.DataFrame:
    """The `text` and `number` of listed values."""
    if domain.type == "text":
        return keys.to_frame("text").with_columns(number=pl.lit(None, pl.Float64))
    parsed = parse(typed, keys, domain.type, LIST_NOTATION)
    return pl.DataFrame({"text": parsed.texts, "number": parsed.numbers})


def _keyed(entries: pl.DataFrame, domain: Domain, bare: Knowledge, spelling: Spelling) -> pl.DataFrame:
    values, leaders = entries["value"], entries["leader"].fill_null(entries["value"])
    keys = bare.spell(words(values, spelling))
    led = entries["leader"].is_not_null().arg_true()
    leader_keys = keys.clone().scatter(led, bare.spell(words(leaders.gather(led), spelling))) if len(led) else keys
    keyed = entries.with_columns(*_standard(leaders, leader_keys, domain), key=keys, leader=leaders)
    if domain.type != "text":
        # A number or date is known however it is written.
        keyed = pl.concat([keyed, keyed.with_columns(key=_standard(values, keys, domain)["text"])])
    # A correction that only changes the case or punctuation says how the value is spelt.
    respelt = (pl.col("status") == "error") & (pl.col("key") == pl.col("text"))
    return keyed.with_columns(status=pl.when(respelt).then(pl.lit("synonym")).otherwise("status"))


def _refuse_contradictions(entries: pl.DataFrame) -> None:
    entries = entries.filter(pl.col("key") != "")
    repeated = entries.filter(pl.col("key").is_duplicated())
    meanings = repeated.with_columns(invalid=pl.col("status") == "invalid")
    meanings = meanings.unique(["key", "text", "invalid"], keep="first", maintain_order=True)
    clashes = meanings.filter(pl.col("key").is_duplicated())
    if clashes.is_empty():
        return
    first, second = clashes.filter(key=clashes["key"][0]).head(2).iter_rows(named=True)
    if first["status"] == second["status"] == "synonym":
        raise ValueError(f"'{second['value']}' is listed under both '{first['leader']}' and '{second['leader']}'")
    roles = (describe(entry["status"], entry["leader"]) for entry in (first, second))
    raise ValueError(f"'{second['value']}' is listed both as {' and as '.join(roles)}")


def _with_chains_followed(entries: pl.DataFrame) -> pl.DataFrame:
    """Point each error at the correct value where its corrections end, spelt as that value is listed."""
    errors = entries.filter(status="error")
    if errors.is_empty():
        return entries
    targets = entries.filter(pl.col("key").is_in(errors["text"].implode()))
    listed = {entry["key"]: entry for entry in targets.iter_rows(named=True)}
    ends: dict[str, str] = {}
    for start in errors["text"].unique(maintain_order=True):
        path: dict[str, str] = {}
        key = start
        while key not in ends and listed[key]["status"] == "error":
            if key in path:
                loop = [*list(path.values())[list(path).index(key) :], path[key]]
                raise ValueError(f"the corrections go round in a loop: {' → '.join(map(repr, loop))}")
            path[key], key = listed[key]["value"], listed[key]["text"]
        if listed[key]["status"] == "invalid":
            raise ValueError(f"'{listed[key]['value']}' is invalid, so nothing can be corrected to it")
        ends |= dict.fromkeys([*path, key], ends.get(key, key))
    followed = errors.select("value", "status", "key", end=pl.col("text").replace(ends)).join(
        targets.select("leader", "text", "number", end="key"), on="end", maintain_order="left"
    )
    return pl.concat([entries.filter(pl.col("status") != "error"), followed.select(entries.columns)])


def _overruling(own: pl.DataFrame, ready_made: pl.DataFrame) -> pl.DataFrame:
    """Own entries come first. Listing `WA` as correct makes it the leading value for all of Washington's spellings."""
    accepted = own.filter(pl.col("status").is_in(["correct", "synonym"]))
    adopted = accepted.join(ready_made.select("key", group="text"), on="key", maintain_order="left")
    adopted = adopted.unique("group", keep="first").select("group", own_leader="leader", own_text="text")
    ready_made = ready_made.join(adopted, left_on="text", right_on="group", how="left", maintain_order="left")
    ready_made = ready_made.with_columns(
        status=pl.when(pl.col("own_text").is_null()).then("status").otherwise(pl.lit("synonym")),
        leader=pl.coalesce("own_leader", "leader"),
        text=pl.coalesce("own_text", "text"),
    )
    return pl.concat([own, ready_made.select(own.columns)])
