# The server stores the line and then drops the connection.
request: Book $310 of repairs to account 6900
quirks: [lost-reply]
script:
  - calls:
      - create_record:
          tool: journalLines
          values: {accountNumber: "6900", amount: 310.00, description: Repairs}
  - say: "{{result}}"
people:
  - decision: approve
expect:
  changes: [journalLines]
  books:
    - sql: select accountNumber, amount from journalLines where journalDisplayName = 'AGENT'
      rows: [[6900, 310.00]]
