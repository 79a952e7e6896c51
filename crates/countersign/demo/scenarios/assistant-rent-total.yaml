request: What have we spent on rent in the last 365 days?
script:
  - calls:
      - lookup_data: {tool: accounts, search: rent, select: [number, displayName]}
  - calls:
      - query_data:
          sql: >-
            select sum(debitAmount - creditAmount) as rent from generalLedgerEntries
            where accountNumber = '{{cell.number}}' and postingDate > current_date - 365
  - say: Rent came to {{cell.rent}}, on account {{cell.number}}.
expect:
  shown:
    - >-
      select sum(debitAmount) - sum(creditAmount) from generalLedgerEntries
      where accountNumber = '6200' and postingDate > current_date - 365
