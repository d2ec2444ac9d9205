"""What each column holds, judged by its values. Its header is only a hint."""

from dataclasses import dataclass

import polars as pl

from kb.document import Comparer, Document, Domain, KindName
from kb.guesses import Guess, guess_domains
from kb.kinds import KINDS
from kb.kinds.contacts import PHONE
from kb.recognise import recognise
from kb.words import words
from matching.engine.cleansing.profile import profile
from tabular.values import as_text

SAMPLE_ROWS = 3000
LONG, LONG_NAME = 1.8, 5  # Words in an average value. People and streets have names of several.

_STREET = (
    r"^[0-9]+[a-z]? .*\b(st|ave|rd|dr|ln|blvd|ct|pl|way|hwy|pkwy|cir|ter|sq)\b|\S (st|ave|rd|dr|ln|blvd|pl|cres)$"
    r"|(strasse|weg|straat|gatan|vej) [0-9]|^([0-9]+ )?(rue|calle|rua|via|avenida) |^po box"
)
_POSTCODE = r"^([0-9]{5}( [0-9]{4})?|[a-z]{1,2}[0-9][0-9a-z]? [0-9][a-z]{2}|[a-z][0-9][a-z] ?[0-9][a-z][0-9])$"
_GROUPED_DIGITS = r"^[+(]|^[0-9]{2,5}[ /.-]+[0-9]{3}[ .-]?[0-9]{3}"
_GIVEN_NAMES = r"^(james|john|robert|michael|william|david|thomas|mary|elizabeth|sarah|maria|anna|emma|daniel|peter)\b"
_LEGAL_FORMS = r" (inc|llc|ltd|corp|gmbh|plc|co)$"


@dataclass(frozen=True)
class Judged:
    column: str
    domain: Domain
    variety: int = 0  # Distinct values in the sample.
    left_out: str | None = None  # Why it is no evidence of a match.


def judge_columns(table: pl.DataFrame) -> list[Judged]:
    sample = table.sample(SAMPLE_ROWS, seed=0) if len(table) > SAMPLE_ROWS else table
    guesses = guess_domains(sample, Document(name="None"))
    return [_judge(cells, sample[cells.name], guess, table.width) for cells, guess in zip(table, guesses, strict=True)]


def comparer_for(domain: Domain, values: pl.Series, *, alone: bool) -> Comparer:
    """Codes are compared letter by letter, names word by word, and longer text by its rare fragments."""
    texts = values.head(SAMPLE_ROWS)
    if domain.kind in ("email", "phone", "postcode", "code") or domain.type != "text" or _are_codes(texts, texts):
        return "edit-distance"
    is_name = not alone and domain.kind not in (None, "organisation")
    is_long = (texts.str.count_matches(" ") + 1).sum() > (LONG_NAME if is_name else LONG) * len(texts)
    return "rare-fragments" if is_long or _share(texts, r"\p{Han}{4}") > 0.5 else "words"


def _judge(whole: pl.Series, sample: pl.Series, guess: Guess, width: int) -> Judged:
    name = whole.name.strip()[:200] or "Column"
    cells = as_text(sample if sample.count() > SAMPLE_ROWS // 10 else whole.drop_nulls().head(SAMPLE_ROWS))
    cells = cells.str.strip_chars().drop_nulls()
    texts = words(cells)
    cells, texts = cells.filter(texts != ""), texts.filter(texts != "")
    if texts.is_empty():
        return Judged(whole.name, Domain(name=name), left_out="it is empty")
    kind = None if guess.type == "date" else guess.kind or _kind_of(cells, texts)
    # Row counters pass for serial dates, and times of entry are no facts about the entity.
    is_fact = kind in ("email", "phone") or (guess.type == "date" and _share(cells, "^[0-9]{1,7}$|:") < 0.5)
    if width > 1 and not is_fact and _are_codes(cells, texts) and _is_unique(sample) and _is_unique(whole):
        return Judged(whole.name, Domain(name=name), left_out="it differs in every row, like a key or a row counter")
    missing = [placeholder.value for placeholder in profile(cells).placeholders]
    if width <= 2:
        # With nothing else to go by, a very common value may well be the largest cluster.
        missing = [placeholder.value for placeholder in profile(pl.Series(missing * 2, dtype=pl.String)).placeholders]
    domain = Domain(name=name, type="date" if guess.type == "date" else "text", kind=kind, missing=missing)
    return Judged(whole.name, domain, texts.n_unique())


def _are_codes(cells: pl.Series, texts: pl.Series) -> bool:
    return _share(texts, "[0-9]") > 0.9 and (_share(cells, r"^\S+$") > 0.9 or _share(texts, r"\p{L}{4}") < 0.1)


def _is_unique(cells: pl.Series) -> bool:
    return not cells.has_nulls() and (cells if cells.dtype.is_numeric() else as_text(cells)).n_unique() == len(cells)


def _kind_of(cells: pl.Series, texts: pl.Series) -> KindName | None:
    if _share(cells, PHONE) > 0.7 and _share(cells, _GROUPED_DIGITS) > 0.5:
        return "phone"
    if _share(texts, _POSTCODE) > 0.7:
        return "postcode"
    if _share(KINDS["street-address"].tidy(texts), _STREET) > 0.4 and _share(texts, r"(\S+ ){8}") < 0.2:
        return "street-address"
    if _share(KINDS["organisation"].tidy(texts), _LEGAL_FORMS) > 0.2:
        return "organisation"
    if _share(texts, _GIVEN_NAMES) > 0.02 and _share(texts, r"(\S+ ){4}") < 0.1:
        return "person-name"
    if 5 < texts.n_unique() < len(texts) / 5:
        for kind in ("us-state", "country"):
            if recognise(cells, Domain(name="Guess", kind=kind)).listed("status").count() > 0.8 * len(cells):
                return kind
    return None


def _share(texts: pl.Series, pattern: str) -> float:
    return int(texts.str.contains(pattern).sum()) / max(len(texts), 1)
