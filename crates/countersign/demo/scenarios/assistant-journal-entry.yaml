request: Create a journal entry debiting account 6100 for $500, Office Supplies
also:
  - Create a journal entry debiting account 6100 for $500 with description "Office Supplies"
script:
  - calls:
      - create_record:
          tool: journalLines
          values: {accountNumber: "6100", amount: 500.00, description: Office Supplies}
          reason: You asked for this entry.
  - say: >-
      The line is in the journal: {{cell.amount}} on account {{cell.accountNumber}},
      "{{cell.description}}", dated {{cell.postingDate}}. It is not posted yet.
people:
  - decision: approve
expect:
  changes: [journalLines]
  books:
    - sql: select accountNumber, amount from journalLines where journalDisplayName = 'AGENT'
      rows: [[6100, 500.00]]
