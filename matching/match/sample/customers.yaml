format: 1
name: Sample customers
domains:
  - name: Name
    terms: {Ltd: Limited, Co: Company, Bros: Brothers}
  - name: Street
    terms: {St: Street, Rd: Road, Ave: Avenue, Ln: Lane}
  - name: Town
  - name: Phone
    missing: [000-0000, unknown]
  - name: Email
rules:
  - name: Name and address
    min_score: 78
    elements:
      - {domain: Name, match: similar, weight: 55}
      - {domain: Street, match: similar, weight: 30}
      - {domain: Town, match: similar, weight: 15}
  - name: Contact details
    min_score: 75
    elements:
      - {domain: Email, match: exact, weight: 40}
      - {domain: Phone, match: similar, weight: 30}
      - {domain: Name, match: similar, weight: 30}
