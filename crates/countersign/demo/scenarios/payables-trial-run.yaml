request: Today's post
workload: vendor-invoices
trial: true
files: [demo:invoice.pdf]
script:
  - calls:
      - read_file: {path: invoice.pdf}
      - lookup_data: {tool: vendors, search: Poster Pixel, select: [number, displayName, blocked]}
  - calls:
      - lookup_data:
          tool: purchaseInvoices
          filter: vendorNumber eq '{{result.2.number}}'
          select: [vendorInvoiceNumber, invoiceDate, totalAmountIncludingTax]
      - query_data: {sql: "select '{{result.2.number}}' as vendor, 4 * 185.00 + 400.00 as lines"}
      - lookup_data: {tool: accounts, search: advertising, select: [number, displayName]}
      - lookup_data: {tool: dimensionValues, search: sales, select: [code, displayName]}
    otherwise: Attach the sample invoice.pdf, and ask the Payables Clerk.
  - calls:
      - create_record:
          tool: purchaseInvoices
          values:
            vendorNumber: "{{cell.vendor}}"
            vendorInvoiceNumber: "{{cell.Invoice}}"
            invoiceDate: "{{cell.Date}}"
            dueDate: "{{cell.Due}}"
            currencyCode: USD
            shortcutDimension1Code: "{{result.4.code}}"
          children:
            purchaseInvoiceLines:
              - {lineType: Account, lineObjectNumber: "{{result.3.number}}", description: Trade fair banners, quantity: 4, unitCost: 185.00}
              - {lineType: Account, lineObjectNumber: "{{result.3.number}}", description: Spring catalogue layout, quantity: 1, unitCost: 400.00}
          attachments: [invoice.pdf]
          reason: The lines come to {{cell.lines}}, and the vendor's total is {{cell.Total}}.
  - say: "{{result}}"
expect:
  calls:
    - {verb: create_record, tool: purchaseInvoices, status: proposed}
  books:
    - sql: select number from purchaseInvoices
      same_as: select number from purchaseInvoices
