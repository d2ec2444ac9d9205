"""A first guess at the domain that each of a table's columns holds."""

import re
from dataclasses import dataclass

import polars as pl

from kb.document import Document, Domain, DomainType, KindName
from kb.kinds.contacts import EMAIL, PHONE
from kb.recognise import recognise
from tabular.columns import find_column
from tabular.errors import InputError
from tabular.options import Notation
from tabular.values import as_text, parse_dates, parse_numbers

SAMPLE_ROWS = 5000
MOSTLY = 0.9  # The share of cells that must parse. The rest are the slips and placeholders of any real column.

_KEY_NAME = re.compile(r"\b(id|key|uuid|guid|row)\b")
_CODE_NAME = re.compile(
    r"\b(id|key|no|nr|num|number|ref|zip|ssn|sku|ean|upc|isbn|fax|tel|mobile|account)\b|code|phone|postal"
)
_KIND_NAMES: dict[KindName, str] = {
    "phone": r"phone|\b(tel|mobile|cell|fax)\b",
    "postcode": r"\bzip|post(al)? ?code",
    "country": r"country",
    "us-state": r"\bstate\b",
    "person-name": r"\b(first|given|middle|full|contact|person|fore) ?name$",
    "organisation": r"\b(company|organi[sz]ation|business|employer|vendor|supplier|manufacturer)( name)?$",
    "street-address": r"\b(street( address| name)?|(?<!mail )(?<!ip )(?<!web )addr(ess)?)( line)? ?[0-9]?$",
    "code": r"\b(sku|ean|upc|isbn|ssn|vat|iban)\b",
}


@dataclass(frozen=True)
class Guess:
    name: str
    type: DomainType
    kind: KindName | None
    examples: list[str]
    left_out: str | None  # Why the column is better left without a domain.


def guess_domains(table: pl.DataFrame, document: Document) -> list[Guess]:
    sample = table.sample(SAMPLE_ROWS, seed=0) if len(table) > SAMPLE_ROWS else table
    taken = document.names()
    return [_guess(column, taken) for column in sample]


def name_words(name: str) -> str:
    """`CustomerID` and `customer_id` alike as `customer id`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name))).lower()


def _guess(column: pl.Series, taken: list[str]) -> Guess:
    texts = as_text(column).str.strip_chars()
    texts = texts.filter(texts != "")
    left_out = None
    if any(find_column([name], column.name) for name in taken):
        left_out = "Already a domain"
    elif texts.is_empty():
        left_out = "Empty"
    elif _KEY_NAME.search(name_words(column.name)) and texts.n_unique() == len(column):
        left_out = "Looks like a key"
    examples = texts.unique(maintain_order=True).head(3).to_list()
    type = _type_of(texts) if len(texts) else "text"
    kind = _kind_of(texts) if len(texts) and type == "text" else None
    return Guess(column.name[:200], type, kind, examples, left_out)


def _kind_of(texts: pl.Series) -> KindName | None:
    if texts.str.contains(EMAIL).sum() >= 0.7 * len(texts):
        return "email"
    name = name_words(texts.name)
    kind = next((kind for kind, pattern in _KIND_NAMES.items() if re.search(pattern, name)), None)
    if kind in ("country", "us-state"):
        fitting = recognise(texts, Domain(name="Guess", kind=kind)).listed("status").count()
    else:
        fitting = int(texts.str.contains(PHONE if kind == "phone" else "").sum())
    return kind if fitting >= 0.7 * len(texts) else None


def _type_of(texts: pl.Series) -> DomainType:
    if parse_dates(texts, Notation()).dates.is_not_null().sum() >= MOSTLY * len(texts):
        return "date"
    try:
        numbers = parse_numbers(texts, Notation()).drop_nulls()
    except InputError:  # They are numbers; only their decimal mark is open.
        return "decimal"
    if len(numbers) < MOSTLY * len(texts) or _are_codes(texts):
        return "text"
    return "integer" if (numbers == numbers.floor()).all() else "decimal"


def _are_codes(texts: pl.Series) -> bool:
    """Digits that name something. As numbers they would lose their zeros, and their nearness would mean nothing."""
    same_length = texts.str.len_bytes().n_unique() == 1 and texts.str.contains(r"^[0-9]{5,}$").all()
    return bool(_CODE_NAME.search(name_words(texts.name)) or same_length or texts.str.contains(r"^(0[0-9]|\+)").any())
