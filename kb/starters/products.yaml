format: 1
name: Products
domains:
  - name: Name
    terms: {inch: in, inches: in, ounce: oz, ounces: oz, pound: lb, pounds: lb, lbs: lb, litre: l, liter: l, pk: pack}
  - {name: Brand, kind: organisation, missing: [unknown, n/a, none, unbranded, generic]}
  - {name: Code, kind: code, missing: [unknown, n/a, none, does not apply, "0"]}
  - {name: Price, type: decimal, missing: ["0"]}
rules:
  - name: Same code
    min_score: 50
    elements:
      - {domain: Code, match: prerequisite}
      - {domain: Brand, match: similar, weight: 45}
      - {domain: Name, match: similar, weight: 55}
  - name: Same name
    min_score: 85
    elements:
      - {domain: Name, match: similar, weight: 55}
      - {domain: Brand, match: similar, weight: 20}
      - {domain: Code, match: exact, weight: 20}
      - {domain: Price, match: similar, weight: 5, tolerance: 10%}
