import polars as pl

from kb.document import check
from kb.standardise import standardise
from tabular.options import Notation

CUSTOMERS = """
format: 1
name: Customers
domains:
  - name: Customer name
    missing: [unknown, n/a]
    terms: {Inc: Incorporated}
  - name: City
  - name: State
    synonyms: {Washington: [WA, Wash.]}
  - name: Founded
    type: date
composites:
  - {name: Location, domains: [City, State], delimiter: ","}
rules:
  - name: By name
    min_score: 80
    elements:
      - {domain: Customer name, match: similar, weight: 70}
      - {domain: Founded, match: similar, weight: 30, tolerance: 1 year, if_missing: mismatch}
      - {domain: State, match: prerequisite}
  - name: By location
    elements:
      - {domain: City, match: similar, weight: 50}
      - {domain: State, match: similar, weight: 50}
must_agree: [State]
"""


def domain(**keys):
    return check({"name": "Test", "domains": [{"name": "Test", **keys}]}).domains[0]


def compared(cells, notation=None, **keys):
    """The values that the engine would compare for these cells, in a domain with these keys."""
    return standardise(pl.Series(cells, dtype=pl.String), domain(**keys), notation or Notation()).values().to_list()
