request: Book $120 of bank charges to account 6700
script:
  - calls:
      - create_record:
          tool: journalLines
          values: {accountNumber: "6700", amount: 120.00, description: Bank charges}
  - say: "{{result}}"
people:
  - {decision: approve, values: {amount: 102.35}}
expect:
  changes: [journalLines]
  books:
    - sql: select accountNumber, amount from journalLines where journalDisplayName = 'AGENT'
      rows: [[6700, 102.35]]
