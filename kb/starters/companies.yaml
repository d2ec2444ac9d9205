format: 1
name: Companies
domains:
  - {name: Name, kind: organisation, missing: [unknown, n/a, none]}
  - {name: Street, kind: street-address, missing: [unknown, n/a, none]}
  - {name: City, missing: [unknown, n/a, none]}
  - {name: Postcode, kind: postcode, missing: [unknown, n/a, none, "00000"]}
  - {name: Country, kind: country, complete: true, missing: [unknown, n/a, none]}
  - {name: Phone, kind: phone, missing: [unknown, n/a, none]}
rules:
  - name: Name and address
    min_score: 80
    elements:
      - {domain: Name, match: similar, weight: 55}
      - {domain: Street, match: similar, weight: 25}
      - {domain: City, match: similar, weight: 10}
      - {domain: Postcode, match: similar, weight: 5}
      - {domain: Country, match: exact, weight: 5}
  - name: Name and phone
    min_score: 75
    elements:
      - {domain: Phone, match: prerequisite}
      - {domain: Name, match: similar, weight: 100}
