"""Street addresses and postcodes."""

import polars as pl

from kb.terms import rewrite

POSTCODE = r"(?i)^(\d{3,10}|[a-z\d]{1,5}([ -]?[a-z\d]{1,5})?[ -]?\d[a-z\d]{0,3}([ -]?[a-z\d]{1,4})?)$"

# The US Postal Service's abbreviation, then what else is written for it. A short form keeps a common word light.
_SHORT_FORMS = """
    aly alley, ave avenue av, blvd boulevard, cir circle, cres crescent, ct court crt, ctr center centre, cv cove,
    dr drive drv, expy expressway, fwy freeway, gdns gardens, grv grove, hts heights, hwy highway, ln lane,
    mt mount, mtn mountain, pkwy parkway pky, pl place, plz plaza, pt point, rd road, rdg ridge, rte route,
    sq square, st street str saint, ter terrace terr, tpke turnpike, trl trail, xing crossing,
    n north, s south, e east, w west, ne northeast, nw northwest, se southeast, sw southwest,
    apt apartment, bldg building, dept department, fl floor, rm room, ste suite,
    1st first, 2nd second, 3rd third, 4th fourth, 5th fifth, 6th sixth, 7th seventh, 8th eighth, 9th ninth, 10th tenth
"""
_STREET_TERMS = {word: short for short, *others in map(str.split, _SHORT_FORMS.split(",")) for word in others}
_STREET_TERMS |= dict.fromkeys(["p o box", "post office box", "pobox"], "po box")


def tidy_street(texts: pl.Series) -> pl.Series:
    return rewrite(texts, _STREET_TERMS)


def loosen_postcode(texts: pl.Series) -> pl.Series:
    """A ZIP+4 code is compared by its ZIP code."""
    long = texts.str.contains("^[0-9]{9}$")
    return texts.str.head(5).zip_with(long, texts) if long.any() else texts
