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
