request: Post purchase invoice PI1085
agent: payables-clerk
script:
  - calls:
      - invoke_action: {tool: purchaseInvoices, key: PI1085, action: post}
  - say: "{{result}}"
people:
  - decision: approve
expect:
  changes: [purchaseInvoices]
  books:
    - sql: select sum(creditAmount - debitAmount) from generalLedgerEntries where accountNumber = '2000'
      same_as: >-
        select sum(creditAmount - debitAmount)
        + (select totalAmountIncludingTax from purchaseInvoices where number = 'PI1085')
        from generalLedgerEntries where accountNumber = '2000'
