request: Book $12,500 of new equipment to account 1500
script:
  - calls:
      - create_record:
          tool: journalLines
          values: {accountNumber: "1500", amount: 12500.00, description: New equipment}
  - say: "{{result}}"
people:
  - {decision: approve, by: controller, warned: rule}
expect:
  changes: [journalLines]
  books:
    - sql: select accountNumber, amount from journalLines where journalDisplayName = 'AGENT'
      rows: [[1500, 12500.00]]
