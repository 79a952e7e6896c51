# The trainee may only read, whatever the agent may do.
request: Book $40 of postage to account 6500
user: trainee
script:
  - calls:
      - create_record:
          tool: journalLines
          values: {accountNumber: "6500", amount: 40.00, description: Postage}
  - say: "{{result}}"
expect:
  books:
    - sql: select accountNumber, amount from journalLines where journalDisplayName = 'AGENT'
      rows: []
