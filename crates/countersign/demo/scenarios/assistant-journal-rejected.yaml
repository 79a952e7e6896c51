request: Book $75 of travel to account 6800
script:
  - calls:
      - create_record:
          tool: journalLines
          values: {accountNumber: "6800", amount: 75.00, description: Travel}
  - say: "{{result}}"
people:
  - {decision: reject, reason: It was booked last week.}
expect:
  calls:
    - {verb: create_record, status: rejected}
  books:
    - sql: select accountNumber, amount from journalLines where journalDisplayName = 'AGENT'
      rows: []
