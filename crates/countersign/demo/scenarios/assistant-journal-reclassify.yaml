request: Move $250 from account 6100 to account 6400
script:
  - calls:
      - write_many:
          tool: journalLines
          operation: create
          rows:
            - {accountNumber: "6400", amount: 250.00, description: Moved from 6100}
            - {accountNumber: "6100", amount: -250.00, description: Moved to 6400}
  - say: "{{result}}"
people:
  - decision: approve
expect:
  changes: [journalLines]
  books:
    - sql: select accountNumber, amount from journalLines where journalDisplayName = 'AGENT'
      rows: [[6400, 250.00], [6100, -250.00]]
