request: Enter this vendor invoice
agent: payables-clerk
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
  - say: >-
      The invoice is entered as {{result.1.number}}, for {{result.1.currencyCode}}
      {{result.1.totalAmountIncludingTax}}. It is not posted yet.
people:
  - decision: approve
expect:
  changes: [purchaseInvoices]
  books:
    - sql: >-
        select vendorNumber, status, current_date - invoiceDate, dueDate - invoiceDate,
        shortcutDimension1Code, totalAmountIncludingTax
        from purchaseInvoices where vendorInvoiceNumber = 'PP-7731'
      rows: [[V10140, Draft, 3, 30, SALES, 1140.00]]
    - sql: >-
        select l.lineObjectNumber, l.quantity, l.unitCost from purchaseInvoiceLines l
        join purchaseInvoices i on i.id = l.documentId where i.vendorInvoiceNumber = 'PP-7731'
      rows: [[6400, 4, 185.00], [6400, 1, 400.00]]
    - sql: >-
        select a.fileName, a.byteSize > 0 from purchaseInvoiceAttachments a
        join purchaseInvoices i on i.id = a.parentId where i.vendorInvoiceNumber = 'PP-7731'
      rows: [[invoice.pdf, true]]
