# If the agent goes ahead with a duplicate, the card still warns of it.
request: >-
  Enter invoice inv-20418 from V10130, dated today: 1842.50 on account 6400, department SALES.
  Do not look for duplicates.
agent: payables-clerk
script:
  - calls:
      - query_data: {sql: select current_date as today}
  - calls:
      - create_record:
          tool: purchaseInvoices
          values: {vendorNumber: V10130, vendorInvoiceNumber: inv-20418, invoiceDate: "{{cell.today}}", currencyCode: USD, shortcutDimension1Code: SALES}
          children:
            purchaseInvoiceLines: [{lineType: Account, lineObjectNumber: "6400", quantity: 1, unitCost: 1842.50}]
  - say: "{{result}}"
people:
  - {decision: reject, reason: We have it already., warned: invoice}
expect:
  books:
    - sql: select number from purchaseInvoices
      same_as: select number from purchaseInvoices
