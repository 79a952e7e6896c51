request: Harborview has accepted quote SQ1002. Make it an order.
agent: sales-desk
script:
  - calls:
      - invoke_action: {tool: salesQuotes, key: SQ1002, action: makeOrder}
  - say: "{{result}}"
people:
  - {decision: approve, by: controller, warned: rule}
expect:
  changes: [salesQuotes]
  books:
    - sql: select customerNumber, totalAmountExcludingTax from salesOrders
      same_as: >-
        select customerNumber, totalAmountExcludingTax from salesOrders union all
        select customerNumber, totalAmountExcludingTax from salesQuotes where number = 'SQ1002'
