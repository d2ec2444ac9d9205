"""Countries and US states, from ISO 3166."""

from functools import cache

# What people write that the standard does not list.
_EVERYDAY_COUNTRIES = {
    "AE": ["UAE"],
    "CD": ["Democratic Republic of the Congo", "DR Congo"],
    "CI": ["Ivory Coast"],
    "CV": ["Cape Verde"],
    "DE": ["Deutschland"],
    "GB": ["UK", "U.K.", "Great Britain", "Britain"],
    "KR": ["Republic of Korea"],
    "MM": ["Burma"],
    "NL": ["The Netherlands", "Holland"],
    "RU": ["Russia"],
    "SZ": ["Swaziland"],
    "TR": ["Turkey"],
    "US": ["U.S.", "U.S.A."],
    "VA": ["Vatican City"],
}
_EVERYDAY_STATES = {
    "AL": "Ala", "AZ": "Ariz", "AR": "Ark", "CA": "Calif", "CO": "Colo", "CT": "Conn", "DE": "Del", "FL": "Fla",
    "DC": "Washington DC", "IL": "Ill", "IN": "Ind", "KS": "Kan", "MA": "Mass", "MI": "Mich", "MN": "Minn",
    "MS": "Miss", "MT": "Mont", "NE": "Neb", "NV": "Nev", "OK": "Okla", "OR": "Ore", "PA": "Penn", "TN": "Tenn",
    "TX": "Tex", "WA": "Wash", "WV": "W. Va.", "WI": "Wis", "WY": "Wyo", "VI": "Virgin Islands",
}  # fmt: skip


@cache
def countries() -> dict[str, list[str]]:
    import pycountry

    synonyms = {}
    for country in pycountry.countries:
        names = [country.name, getattr(country, "official_name", country.name), country.alpha_2, country.alpha_3]
        synonyms[getattr(country, "common_name", country.name)] = names + _EVERYDAY_COUNTRIES.get(country.alpha_2, [])
    return synonyms


@cache
def us_states() -> dict[str, list[str]]:
    import pycountry

    synonyms = {}
    for state in pycountry.subdivisions.get(country_code="US") or []:  # type: ignore[no-untyped-call]
        code = state.code.removeprefix("US-")
        synonyms[state.name] = [code, ".".join(code), _EVERYDAY_STATES.get(code, code)]
    return dict(sorted(synonyms.items()))
