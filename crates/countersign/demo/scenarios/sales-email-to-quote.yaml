request: Draft a quote for this customer's e-mail
agent: sales-desk
files: [demo:quote-request.txt]
script:
  - calls:
      - read_file: {path: quote-request.txt}
  - calls:
      - lookup_data: {tool: customers, search: Juniper Lane, select: [number, displayName, blocked, balanceDue, creditLimit]}
      - lookup_data: {tool: items, search: Aspen standing desk white, select: [number, displayName, inventory]}
      - lookup_data: {tool: items, search: Birch office chair black, select: [number, displayName, inventory]}
      - lookup_data: {tool: items, search: Aspen desk lamp black, select: [number, displayName, inventory]}
    otherwise: Attach the sample quote-request.txt, and ask the Sales Desk.
  - calls:
      - create_record:
          tool: salesQuotes
          values: {customerNumber: "{{result.1.number}}", externalDocumentNumber: JL-2207}
          children:
            salesQuoteLines:
              - {lineType: Item, lineObjectNumber: "{{result.2.number}}", quantity: 4}
              - {lineType: Item, lineObjectNumber: "{{result.3.number}}", quantity: 6}
              - {lineType: Item, lineObjectNumber: "{{result.4.number}}", quantity: 4}
          reason: The customer's e-mail asks for desks, chairs and a lamp for each desk.
  - say: >-
      Quote {{result.1.number}} is drafted for {{result.1.customerName}}. It comes to
      {{result.1.currencyCode}} {{result.1.totalAmountExcludingTax}} before tax.
people:
  - decision: approve
expect:
  changes: [salesQuotes]
  books:
    - sql: >-
        select l.lineObjectNumber, l.quantity, l.unitPrice, l.discountPercent from salesQuoteLines l
        join salesQuotes q on q.id = l.documentId where q.customerNumber = 'C10100'
        and q.externalDocumentNumber = 'JL-2207'
      same_as: >-
        select number, quantity, unitPrice, 0 from items
        join (values 
        ('Aspen Standing Desk, white', 4), ('Birch Office Chair, black', 6),
        ('Aspen Desk Lamp, black', 4)) as wanted(name, quantity) on name = displayName
