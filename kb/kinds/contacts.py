"""Email addresses and phone numbers."""

import polars as pl

EMAIL = r"^[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*@([\w-]+\.)+[\w-]{2,}$"
_EXTENSION = r"(?i) ?(x|ext|extn|extension)\.? ?[0-9]{1,6}$"
PHONE = rf"^\(?\+?([ ()./-]*[0-9]){{7,17}}\)?({_EXTENSION}|$)"


def loosen_email(texts: pl.Series) -> pl.Series:
    """`ann+news@` reaches `ann@`, and Gmail ignores the points in a name."""
    special = texts.str.contains_any(["+", "@gmail.com", "@googlemail.com", "mailto "]).arg_true()
    if special.is_empty():
        return texts
    text = pl.first().str.strip_prefix("mailto ").str.replace(r"\b\+[^@ ]*@", "@")
    name = text.str.extract(r"^([^@ ]+)@g(?:oogle)?mail\.com$").str.replace_all(".", "", literal=True)
    loose = texts.gather(special).to_frame().select(pl.coalesce(name + "@gmail.com", text)).to_series()
    return texts.clone().scatter(special, loose)


def tidy_phone(texts: pl.Series) -> pl.Series:
    """The national number's digits: no country code, trunk prefix or extension. One digit repeated is no number."""
    if texts.str.contains_any(["x", "X"]).any():
        texts = texts.str.replace(rf"([0-9]){_EXTENSION}", "${1}")
    digits = texts.str.replace_all(" ", "", literal=True)
    unusual = (~digits.str.contains("^[2-9][0-9]*$")).arg_true()
    if len(unusual):
        digits = digits.scatter(unusual, _national(digits.gather(unusual)))
    repeated = "|".join(f"{digit}{{5,}}" for digit in range(10))
    return digits.set(digits.str.contains(f"^({repeated})$"), "")


def _national(numbers: pl.Series) -> pl.Series:
    numbers = numbers.str.replace_all(r"([0-9])[-+#.]+", "${1}")
    # An international prefix is told from a mistyped national number by the length of what follows.
    abroad = numbers.str.replace(r"^(?:00|011)([1-9][0-9]{9,})$", "+${1}")
    if abroad.str.starts_with("+").any():
        from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

        numbers = abroad.str.replace(rf"^\+({'|'.join(map(str, COUNTRY_CODE_TO_REGION_CODE))})", "")
    return numbers.str.replace(r"^0([1-9][0-9]{5,})$|^1([2-9][0-9]{9})$", "${1}${2}")
