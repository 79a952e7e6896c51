request: Enter this invoice from Bellwether
agent: payables-clerk
files: [demo:invoice-duplicate.pdf]
script:
  - calls:
      - read_file: {path: invoice-duplicate.pdf}
  - calls:
      - query_data:
          sql: >-
            select number, vendorInvoiceNumber, totalAmountIncludingTax from purchaseInvoices
            where vendorName ilike 'Bellwether%'
            and replace(vendorInvoiceNumber, '-', '') = replace('{{cell.Invoice}}', ' ', '')
    otherwise: Attach the sample invoice-duplicate.pdf, and ask the Payables Clerk.
  - say: >-
      I entered nothing: {{cell.Invoice}} is already there as {{cell.number}}. The table shows each
      time that it has been entered.
expect:
  calls:
    - verb: read_file
  never:
    - verb: create_record
