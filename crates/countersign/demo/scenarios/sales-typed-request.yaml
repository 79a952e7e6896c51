request: Quote 20 black Aspen conference tables to Yarrow Biolabs
agent: sales-desk
script:
  - calls:
      - lookup_data: {tool: customers, search: Yarrow, select: [number]}
      - lookup_data: {tool: items, search: Aspen conference table black, select: [number]}
  - calls:
      - create_record:
          tool: salesQuotes
          values: {customerNumber: "{{result.1.number}}"}
          children:
            salesQuoteLines: [{lineType: Item, lineObjectNumber: "{{result.2.number}}", quantity: 20}]
  - say: "{{result}}"
people:
  - decision: approve
expect:
  changes: [salesQuotes]
  books:
    - sql: >-
        select l.lineObjectNumber, l.quantity, l.unitPrice, l.discountPercent from salesQuoteLines l
        join salesQuotes q on q.id = l.documentId where q.customerNumber = 'C10290'
      same_as: >-
        select number, quantity, unitPrice, 0 from items
        join (values ('Aspen Conference Table, black', 20)) as wanted(name, quantity) on name = displayName
