"""Ready-made kinds of domain. Each works on texts that are reduced to words, and loads its facts when first used."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from kb.kinds import addresses, contacts, names, places

Step = Callable[[pl.Series], pl.Series]


def _unchanged(texts: pl.Series) -> pl.Series:
    return texts


def _unspaced(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(" -?", "")


@dataclass(frozen=True)
class Kind:
    # Gives spellings of the very same value one spelling. It comes before the domain's lists.
    tidy: Step = _unchanged
    # Drops differences that matter little to a match. It comes last, and cleansing ignores it: Bill is no mistake.
    loosen: Step = _unchanged
    # Leading values and their synonyms, which the domain's own lists overrule.
    synonyms: Callable[[], dict[str, list[str]]] = dict
    # A regular expression that a well-formed cell matches, and what to say of one that does not.
    shape: str = ""
    misshapen: str = ""


KINDS = {
    None: Kind(),
    "person-name": Kind(loosen=names.loosen_person),
    "organisation": Kind(tidy=names.tidy_organisation, loosen=names.loosen_organisation),
    "street-address": Kind(tidy=addresses.tidy_street),
    "email": Kind(loosen=contacts.loosen_email, shape=contacts.EMAIL, misshapen="Not an email address"),
    "phone": Kind(tidy=contacts.tidy_phone, shape=contacts.PHONE, misshapen="Not a phone number"),
    "postcode": Kind(_unspaced, addresses.loosen_postcode, shape=addresses.POSTCODE, misshapen="Not a postcode"),
    "code": Kind(tidy=_unspaced),
    "country": Kind(synonyms=places.countries),
    "us-state": Kind(synonyms=places.us_states),
}
