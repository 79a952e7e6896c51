request: Book $90 for the phone bill
script:
  - calls:
      - lookup_data: {tool: accounts, search: phone, select: [number, displayName]}
  - calls:
      - create_record:
          tool: journalLines
          values: {accountNumber: "{{cell.number}}", amount: 90.00, description: Phone bill}
  - say: "{{result}}"
then:
  - request: Sorry, make that $96.40
    script:
      - calls:
          - lookup_data: {tool: journalLines, search: phone, select: [id, amount]}
      - calls:
          - modify_record: {tool: journalLines, key: "{{cell.id}}", values: {amount: 96.40}}
      - say: "{{result}}"
people:
  - decision: approve
  - decision: approve
expect:
  changes: [journalLines]
  books:
    - sql: select accountNumber, amount from journalLines where journalDisplayName = 'AGENT'
      rows: [[6350, 96.40]]
