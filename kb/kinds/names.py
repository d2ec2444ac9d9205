"""The names of people and of organisations."""

from functools import cache

import polars as pl

from kb.terms import rewrite
from kb.words import words

# A name, then the English nicknames that point to it alone. Published lists relate many names to many (Erin to Aaron,
# Peter to Patrick), so they cannot give each a single form. A name's mere start, as in Sam, is left to the comparer.
_NICKNAMES = """
    abigail abby abbie, alexander alec, alfred alfie, amanda mandy, andrew andy, anthony tony, archibald archie,
    barbara babs barbie, beatrice trixie, benjamin benny benjy, bernard bernie barney, bridget biddy,
    charles chuck chas charlie, charlotte lottie, christopher topher, cynthia cindy, daniel danny, david dave davy,
    deborah debbie debby, donald donnie, dorothy dot dottie dolly, edward eddie eddy ned,
    elizabeth liz lizzie lizzy beth betty betsy bess bessie libby, eugene gene, florence flossie,
    frederick freddie freddy, gertrude gertie trudy, henry hank, jacob jake, jacqueline jackie jacqui,
    james jim jimmy jimmie, jennifer jenny jennie, john johnny johnnie, joseph joe joey, josephine josie, judith judy,
    katherine kate katie kathy, catherine cathy, kenneth kenny, lawrence larry, leonard lenny,
    margaret peg peggy maggie madge marge margie, matthew matty, melissa missy, michael mike mikey mick mickey,
    nicholas nick, oliver ollie, patricia patty patsy trish tricia trisha, patrick paddy,
    rebecca becky becca, reginald reggie, richard dick rick ricky richie, robert bob bobby robbie,
    ronald ronnie, susan sue susie suzy, thomas tom tommy, timothy timmy, victoria vicky vicki, virginia ginny,
    walter wally, william bill billy willie willy wm, zachary zack
"""
_FULL_NAMES = {nickname: name for name, *nicknames in map(str.split, _NICKNAMES.split(",")) for nickname in nicknames}
_PERSON_TERMS = _FULL_NAMES | {"junior": "jr", "senior": "sr"}
_TITLES = r"^((mr|mrs|ms|miss|mx|dr|prof|professor|rev|sir|dame) )+"

_ORGANISATION_TERMS = {
    "and": "",
    "company": "co",
    "corporation": "corp",
    "incorporated": "inc",
    "limited": "ltd",
    "limited liability company": "llc",
    "limited liability partnership": "llp",
    "limited partnership": "lp",
    "public limited company": "plc",
    "proprietary": "pty",
    "pvt": "private",
    "aktiengesellschaft": "ag",
    "gesellschaft mit beschrankter haftung": "gmbh",
}
# Most legal forms this short are also words or initials, so only the commonest count.
_SHORT_FORMS = "ab ag bhd bv co inc kg llc llp lp ltd nv oy plc pte pty sa sas srl"


def loosen_person(texts: pl.Series) -> pl.Series:
    return rewrite(texts.str.replace(_TITLES, ""), _PERSON_TERMS)


def tidy_organisation(texts: pl.Series) -> pl.Series:
    return rewrite(texts, _ORGANISATION_TERMS)


def loosen_organisation(texts: pl.Series) -> pl.Series:
    """Without a leading `the` or closing legal forms, as long as a word is left."""
    return texts.str.strip_prefix("the ").str.replace(f"( ({_legal_forms()}))+$", "")


@cache
def _legal_forms() -> str:
    from cleanco.termdata import terms_by_country, terms_by_type

    listed = [form for forms in (*terms_by_type.values(), *terms_by_country.values()) for form in forms]
    joined = {form.replace(" ", "") for form in tidy_organisation(words(pl.Series(listed)))}
    forms = {form for form in joined if len(form) > 3 and form.isalpha()} | set(_SHORT_FORMS.split())
    return "|".join([*(" ?".join(form) for form in sorted(forms)), "s p a", "a s"])
