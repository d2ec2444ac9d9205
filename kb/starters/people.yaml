format: 1
name: People
domains:
  - {name: First name, kind: person-name, missing: [unknown, n/a]}
  - {name: Last name, kind: person-name, missing: [unknown, n/a]}
  - {name: Birth date, type: date, missing: [unknown, n/a, "1900-01-01"]}
  - {name: Street, kind: street-address, missing: [unknown, n/a, none]}
  - {name: Zip, kind: postcode, missing: [unknown, n/a, none, "00000"]}
  - {name: Phone, kind: phone, missing: [unknown, n/a, none]}
  - {name: Email, kind: email, missing: [unknown, n/a, none]}
composites:
  - {name: Full name, domains: [First name, Last name], parse: known-values}
rules:
  - name: Same person
    min_score: 70
    elements:
      - {domain: First name, match: similar, weight: 22}
      - {domain: Last name, match: similar, weight: 16}
      - {domain: Birth date, match: similar, weight: 22}
      - {domain: Street, match: similar, weight: 10}
      - {domain: Zip, match: similar, weight: 6}
      - {domain: Phone, match: similar, weight: 10}
      - {domain: Email, match: similar, weight: 14}
  # Finds people who have moved, and first and last names that were swapped.
  - name: Same name and birth date
    min_score: 85
    elements:
      - {domain: Birth date, match: prerequisite}
      - {domain: Full name, match: similar, weight: 100}
